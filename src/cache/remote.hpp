#pragma once

// A store that several machines share. Each kind of URL has a back end behind this one interface.

#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "cache/remote_url.hpp"

namespace cuship::cache {

/// Its methods throw if the store fails or does not answer in time. It connects at the first request.
class Remote {
 public:
  virtual ~Remote() = default;

  virtual std::optional<std::string> get(const std::string& name) = 0;
  virtual bool has(const std::string& name) = 0;
  virtual void put(const std::string& name, std::string_view bytes) = 0;
};

/// Throws an input error if no back end has the URL's scheme.
std::unique_ptr<Remote> open_remote(const RemoteUrl& url);

/// open_remote(), or a test's stand-in for it.
using RemoteOpener = std::function<std::unique_ptr<Remote>(const RemoteUrl&)>;

std::unique_ptr<Remote> file_remote(const RemoteUrl& url);
std::unique_ptr<Remote> http_remote(const RemoteUrl& url);
std::unique_ptr<Remote> redis_remote(const RemoteUrl& url);

}  // namespace cuship::cache
