// The cache's remote storage, when it works and when it does not.

#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include "e2e/in_place.hpp"
#include "e2e/project.hpp"
#include "support/servers.hpp"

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

/// Compiles a kernel that stores `value`, with host code and a local cache that are `machine`'s own.
Executed compile_kernel_on(const Scratch& scratch, const std::string& machine, const std::string& value) {
  scratch.write("k.cu", "int " + machine + "();\n__global__ void k(int* p) { *p = " + value + "; }\n");
  return must_exec(scratch, "nvcc -c k.cu", {},
                   {*every_fingerprint.begin(),
                    {"CUSHIP_CACHE_DIR", to_text(scratch / machine)},
                    {"CUSHIP_REMOTE_CACHE", "file://" + to_text(scratch / "remote")}});
}

}  // namespace

TEST(RemoteCache, GivesAnotherMachineKernelsAndCauses) {
  const Scratch scratch;
  compile_kernel_on(scratch, "one", "1");
  EXPECT_THAT(compile_kernel_on(scratch, "two", "1").recompiled(),
              ElementsAre("k.cu: k.cu changed; kernels reused"));
}

TEST(RemoteCache, IsAskedOnceForAllTheStepsOfANewSource) {
  const Scratch scratch;
  const WebServer web;
  int machines = 0;
  const auto compile = [&](const std::string& line) {
    return must_exec(scratch, line, {},
                     {{"CUSHIP_CACHE_DIR", to_text(scratch / std::to_string(++machines))},
                      {"CUSHIP_REMOTE_CACHE", "http://" + web.address()}});
  };
  const auto questions_of = [&](const std::string& line) {
    const auto is_question = [](const std::string& request) { return contains(request, " GET "); };
    const auto before = std::ranges::count_if(web.requests(), is_question);
    compile(line);
    return std::ranges::count_if(web.requests(), is_question) - before;
  };
  scratch.write("a.c", "int a;\n");
  scratch.write("k.cu", "__global__ void k(int* p) { *p = 1; }\n");
  const std::string two_archs =
      "nvcc -c k.cu -gencode arch=compute_80,code=sm_80 -gencode arch=compute_90,code=sm_90";
  const auto of_c = questions_of("gcc -c a.c");
  EXPECT_EQ(questions_of(two_archs), of_c + 1);
  // The steps were uploaded all the same, and a command that is new finds them.
  EXPECT_EQ(compile(two_archs + " -gencode arch=compute_86,code=sm_86").kernels(), "2 reused, 1 compiled");
}

TEST(RemoteCache, ThatExpiresOldEntriesStillGivesTheNewerKernels) {
  const Scratch scratch;
  compile_kernel_on(scratch, "one", "1");
  scratch.must_run({"find", "remote", "-type", "f", "-exec", "touch", "-d", "40 days ago", "{}", "+"});
  compile_kernel_on(scratch, "two", "2");
  scratch.must_run({"find", "remote", "-type", "f", "-mtime", "+30", "-delete"});
  EXPECT_THAT(compile_kernel_on(scratch, "three", "2").recompiled(),
              ElementsAre("k.cu: k.cu changed; kernels reused"));
}

TEST(RemoteCache, ABucketIsFilledOnlyByTrustedBuildsAndReadByAnyone) {
  const Scratch scratch;
  const Project project(scratch);
  project.small_program();
  const S3Server s3;
  int machines = 0;
  const auto build_with = [&](Environment env, const Environment& more = {}) {
    env.insert(more.begin(), more.end());
    env.insert({{"CUSHIP_CACHE_DIR", to_text(scratch / std::to_string(++machines))},
                {"CUSHIP_REMOTE_CACHE", "s3://public/project"}});
    return project.must_build({"-v"}, env);
  };
  const Environment session = s3.session();
  EXPECT_THAT(build_with(session, {{"CUSHIP_REMOTE_CACHE_MODE", "read"}}).rules(), IsEmpty());
  build_with(session, {{"GITHUB_EVENT_NAME", "pull_request"}});
  const Built writer = build_with(session);
  EXPECT_EQ(writer.hits("cpp_cache"), 0);
  const Built reader = build_with(s3.stranger());
  EXPECT_EQ(reader.hits("cpp_cache"), 1);
  EXPECT_THAT(reader.rules(), IsEmpty());
  EXPECT_EQ(reader.sha256(), writer.sha256());

  Environment wrong = session;
  wrong["AWS_SECRET_ACCESS_KEY"] += "x";
  const Built refused = build_with(wrong);
  EXPECT_THAT(refused.rules(), ElementsAre("remote-cache"));
  for (const char* name : {"AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY", "AWS_SESSION_TOKEN"}) {
    EXPECT_THAT(writer.messages + refused.messages + refused.variant.dump(),
                Not(HasSubstr(session.at(name))));
    EXPECT_FALSE(capture({"grep", "-rqFe", session.at(name), "."}, scratch.path())) << name;
  }
  EXPECT_THAT(project.build({}, {{"CUSHIP_REMOTE_CACHE_MODE", "readonly"}}).messages,
              HasSubstr("read or write"));
}

TEST(RemoteCache, WhatTheLastBuildUsedArrivesBeforeItIsAskedFor) {
  const Scratch scratch;
  scratch.write("a.c", "int a;\n");
  // The second machine's command waits until the entries of the compile are there.
  const std::string line =
      "timeout 60 sh -c 'until [ $(find \"$CUSHIP_CACHE_DIR\" -path \"*/entries/*\" -type f | wc -l) -ge "
      "$AWAITED ]; "
      "do sleep 0.1; done' && gcc -c a.c";
  const auto compile_on = [&](const std::string& machine, const std::string& awaited) {
    return must_exec(scratch, line, {},
                     {{"AWAITED", awaited},
                      {"CUSHIP_CACHE_DIR", to_text(scratch / machine)},
                      {"CUSHIP_REMOTE_CACHE", "file://" + to_text(scratch / "remote")}});
  };
  compile_on("one", "0");
  EXPECT_EQ(compile_on("two", "5").count("cpp_cache", "hits"), 1);
}

TEST(RemoteCache, CcacheReachesItThroughTheRelay) {
  const Scratch scratch;
  scratch.write("a.c", "int a;\n");
  const auto hits_on = [&](const std::string& machine, const std::string& mode) {
    return must_exec(scratch, "gcc -fstack-usage -c a.c", {},
                     {{"CUSHIP_CACHE_DIR", to_text(scratch / machine)},
                      {"CUSHIP_REMOTE_CACHE_MODE", mode},
                      {"CUSHIP_REMOTE_CACHE", "file://" + to_text(scratch / "remote")}})
        .count("cpp_cache", "hits");
  };
  EXPECT_EQ(hits_on("one", "read"), 0);
  EXPECT_EQ(hits_on("two", "write"), 0);
  EXPECT_EQ(hits_on("three", "read"), 1);
}

TEST(RemoteCache, ABuildThatFailsStillUploadsWhatItCompiled) {
  const Scratch scratch;
  const Project project(scratch);
  project.small_program("target_link_libraries(app absent)");
  Environment env = {{"CUSHIP_REMOTE_CACHE", "file://" + to_text(scratch / "remote")}};
  EXPECT_EQ(project.build({}, env).status, 3);
  env["CUSHIP_CACHE_DIR"] = to_text(scratch / "other");
  EXPECT_EQ(project.build({}, env).hits("cpp_cache"), 1);
}

TEST(RemoteCache, OneThatHangsCostsOneTimeOut) {
  const Scratch scratch;
  const Project project(scratch);
  project.small_program("target_sources(app PRIVATE a.cpp b.cpp)");
  project.write("a.cpp", "int a;\n");
  project.write("b.cpp", "int b;\n");
  const SilentServer server(scratch / "socket");
  const Environment env = {
      {"CUSHIP_REMOTE_CACHE", "redis+unix:" + to_text(scratch / "socket") + "|operation-timeout=300"}};
  // The first requests wait side by side, and none is made after them.
  EXPECT_THAT(project.must_build({"-j", "1"}, env).rules(), ElementsAre("remote-cache"));
  EXPECT_LE(server.connections(), 12);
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
