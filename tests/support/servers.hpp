#pragma once

// Real servers on free loopback ports, each for as long as its object lives.

#include "support/support.hpp"

namespace cuship::test {

class RedisServer {
 public:
  /// `options` are redis-server's.
  explicit RedisServer(const Strings& options = {});
  ~RedisServer();
  RedisServer(const RedisServer&) = delete;
  RedisServer& operator=(const RedisServer&) = delete;

  /// HOST:PORT
  std::string address() const { return "127.0.0.1:" + port_; }

 private:
  Scratch scratch_;
  std::string port_;
};

/// nginx, which serves a folder and takes PUT.
class WebServer {
 public:
  /// `directives` go in nginx's one location.
  explicit WebServer(const std::string& directives = {});
  ~WebServer();
  WebServer(const WebServer&) = delete;
  WebServer& operator=(const WebServer&) = delete;

  std::string address() const { return "127.0.0.1:" + port_; }
  fs::path folder() const { return scratch_ / "served"; }

 private:
  Scratch scratch_;
  std::string port_;
};

}  // namespace cuship::test
