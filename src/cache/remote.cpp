#include "cache/remote.hpp"

#include "base/error.hpp"

namespace cuship::cache {

std::unique_ptr<Remote> open_remote(const RemoteUrl& url) {
  if (url.scheme == "file") return file_remote(url);
  if (url.scheme == "http") return http_remote(url);
  if (url.scheme == "redis" || url.scheme == "redis+unix") return redis_remote(url);
  throw Error(Failure::input, "cuship has no remote storage of the kind '" + url.scheme + "'");
}

}  // namespace cuship::cache
