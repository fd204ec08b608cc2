// The cache's remote storage, when it works and when it does not.

#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include "e2e/in_place.hpp"
#include "e2e/project.hpp"

namespace cuship::test {
namespace {

/// A socket that takes connections and never answers.
class SilentServer {
 public:
  explicit SilentServer(const fs::path& path)
      : socket_(socket(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0)) {
    sockaddr_un address{AF_UNIX, {}};
    to_text(path).copy(address.sun_path, sizeof address.sun_path - 1);
    if (bind(socket_, reinterpret_cast<sockaddr*>(&address), sizeof address) != 0 || listen(socket_, 64) != 0)
      throw std::runtime_error("cannot listen on " + to_text(path));
  }
  ~SilentServer() { close(socket_); }
  SilentServer(const SilentServer&) = delete;
  SilentServer& operator=(const SilentServer&) = delete;

  int connections() const {
    int count = 0;
    for (int client = 0; (client = accept(socket_, nullptr, nullptr)) >= 0; close(client)) ++count;
    return count;
  }

 private:
  int socket_;
};

}  // namespace

TEST(RemoteCache, GivesAnotherMachineKernelsAndCauses) {
  const Scratch scratch;
  const auto compile_on = [&](const std::string& machine) {
    scratch.write("k.cu", "int " + machine + "();\n__global__ void k(int* p) { *p = 1; }\n");
    return must_exec(scratch, "nvcc -c k.cu", {},
                     {*every_fingerprint.begin(),
                      {"CUSHIP_CACHE_DIR", to_text(scratch / machine)},
                      {"CUSHIP_REMOTE_CACHE", "file://" + to_text(scratch / "remote")}});
  };
  compile_on("one");
  EXPECT_THAT(compile_on("two").recompiled(), ElementsAre("k.cu: k.cu changed; kernels reused"));
}

TEST(RemoteCache, OneThatHangsCostsOneTimeOut) {
  const Scratch scratch;
  const Project project(scratch);
  project.small_program("target_sources(app PRIVATE a.cpp b.cpp)");
  project.write("a.cpp", "int a;\n");
  project.write("b.cpp", "int b;\n");
  const SilentServer server(scratch / "socket");
  const Environment env = {
      {"CUSHIP_REMOTE_CACHE", "redis+unix:" + to_text(scratch / "socket") + "|operation-timeout=200"}};
  // Compiles that start together would each wait, at the same time.
  EXPECT_THAT(project.must_build({"-j", "1"}, env).rules(), ElementsAre("remote-cache"));
  EXPECT_EQ(server.connections(), 1);
  EXPECT_EQ(project.must_build().hits("cpp_cache"), 3);
}

TEST(RemoteCache, AnUnusableOneCostsOnlyTime) {
  const Scratch scratch;
  const Project project(scratch);
  project.small_program();
  for (const std::string& url :
       {"redis+unix:" + to_text(scratch / "no.socket"), std::string("unknown://user:hunter2@localhost")}) {
    fs::remove_all(scratch / "cache");
    const Built built = project.must_build({}, {{"CUSHIP_REMOTE_CACHE", url}});
    EXPECT_THAT(built.rules(), Contains("remote-cache")) << url;
    EXPECT_THAT(built.messages + read_file(built.workspace() / "build.log"), Not(HasSubstr("hunter2")));
  }
}

}  // namespace cuship::test
