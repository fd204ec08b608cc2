// A Redis server, by redis://[[USER:]PASSWORD@]HOST[:PORT][/DATABASE] or redis+unix:PATH[?db=DATABASE].

#ifdef _WIN32
#include <winsock2.h>
#endif
#include <hiredis/hiredis.h>

#include "base/error.hpp"
#include "base/system.hpp"
#include "cache/remote.hpp"

namespace cuship::cache {
namespace {

using Reply = std::unique_ptr<redisReply, decltype(&freeReplyObject)>;

timeval as_timeval(std::chrono::milliseconds time) {
  return {static_cast<long>(time.count() / 1000), static_cast<long>(time.count() % 1000 * 1000)};
}

class RedisRemote : public Remote {
 public:
  explicit RedisRemote(RemoteUrl url) : url_(std::move(url)) {}

  std::optional<std::string> get(const std::string& name) override {
    const Reply reply = exchange({"GET", "cuship:" + name});
    if (reply->type != REDIS_REPLY_STRING) return std::nullopt;
    return std::string(reply->str, reply->len);
  }

  bool has(const std::string& name) override { return exchange({"EXISTS", "cuship:" + name})->integer > 0; }

  void put(const std::string& name, std::string_view bytes) override {
    exchange({"SET", "cuship:" + name, bytes});
  }

 private:
  using Words = std::vector<std::string_view>;

  Error failure() const { return {Failure::system, context_ ? context_->errstr : "out of memory"}; }

  void connect() {
    const timeval limit = as_timeval(url_.connect_timeout());
    const bool is_local = url_.scheme == "redis+unix";
    const auto port = static_cast<int>(parse_integer(url_.port).value_or(6379));
    context_.reset(
        is_local ? redisConnectUnixWithTimeout(percent_decoded(url_.path).c_str(), limit)
                 : redisConnectWithTimeout(url_.host.empty() ? "localhost" : url_.host.c_str(), port, limit));
    if (!context_ || context_->err != 0 ||
        redisSetTimeout(context_.get(), as_timeval(url_.operation_timeout())) != REDIS_OK)
      throw failure();
    const std::string_view login = url_.login;
    if (const std::size_t colon = login.find(':'); colon != std::string::npos && colon > 0) {
      send({"AUTH", login.substr(0, colon), login.substr(colon + 1)});
    } else if (!login.empty()) {
      send({"AUTH", login.substr(colon == 0 ? 1 : 0)});
    }
    const std::string database =
        is_local ? replace_all(url_.query, "db=", "") : replace_all(url_.path, "/", "");
    if (!database.empty()) send({"SELECT", database});
  }

  Reply send(const Words& words) {
    std::vector<const char*> starts;
    std::vector<std::size_t> sizes;
    for (const std::string_view word : words) {
      starts.push_back(word.data());
      sizes.push_back(word.size());
    }
    Reply reply(static_cast<redisReply*>(redisCommandArgv(context_.get(), static_cast<int>(words.size()),
                                                          starts.data(), sizes.data())),
                freeReplyObject);
    if (!reply) throw failure();
    if (reply->type == REDIS_REPLY_ERROR) throw Error(Failure::system, {reply->str, reply->len});
    return reply;
  }

  Reply exchange(const Words& words) {
    survive_broken_pipes();
    if (context_) {
      try {
        return send(words);
      } catch (const Error&) {
        // A server may close an idle connection at any time, so that earns a second try.
        if (context_->err != REDIS_ERR_EOF && errno != EPIPE && errno != ECONNRESET) throw;
      }
    }
    connect();
    return send(words);
  }

  RemoteUrl url_;
  std::unique_ptr<redisContext, decltype(&redisFree)> context_{nullptr, redisFree};
};

}  // namespace

std::unique_ptr<Remote> redis_remote(const RemoteUrl& url) { return std::make_unique<RedisRemote>(url); }

}  // namespace cuship::cache
