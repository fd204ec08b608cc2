#include "support/servers.hpp"

#include <fmt/format.h>
#include <unistd.h>

namespace cuship::test {
namespace {

std::string free_port(const Scratch& scratch) {
  return std::string(trim(scratch.must_run(
      {"python3", "-c", "import socket; print(socket.create_server(('127.0.0.1', 0)).getsockname()[1])"})));
}

void stop_server(const Scratch& scratch) { capture({"sh", "-c", "kill $(cat pid)"}, scratch.path()); }

}  // namespace

RedisServer::RedisServer(const Strings& options) : port_(free_port(scratch_)) {
  Strings argv = {"redis-server",
                  "--bind",
                  "127.0.0.1",
                  "--port",
                  port_,
                  "--save",
                  "",
                  "--daemonize",
                  "yes",
                  "--pidfile",
                  to_text(scratch_ / "pid")};
  argv.insert(argv.end(), options.begin(), options.end());
  scratch_.must_run(argv);
  scratch_.must_run({"timeout", "60", "sh", "-c", "until redis-cli -p $0 ping; do sleep 0.1; done", port_});
}

RedisServer::~RedisServer() { stop_server(scratch_); }

WebServer::WebServer(const std::string& directives) : port_(free_port(scratch_)) {
  std::string temporary_folders;
  for (const char* name : {"client_body", "proxy", "fastcgi", "uwsgi", "scgi"})
    temporary_folders += fmt::format("{0}_temp_path {0}; ", name);
  scratch_.write("nginx.conf",
                 fmt::format(R"({} pid pid; events {{}}
http {{ access_log off; client_max_body_size 0; {}
  server {{ listen {}; location / {{ root served; dav_methods PUT; create_full_put_path on; {} }} }} }})",
                             geteuid() == 0 ? "user root;" : "", temporary_folders, address(), directives));
  fs::create_directory(folder());
  scratch_.must_run(
      {"sh", "-c", R"(/usr/sbin/nginx -p "$PWD" -e log -c nginx.conf >>log 2>&1 || { cat log; exit 1; }
until [ -s pid ]; do sleep 0.1; done)"});
}

WebServer::~WebServer() { stop_server(scratch_); }

}  // namespace cuship::test
