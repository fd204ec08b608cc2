// An HTTP server that takes GET, HEAD and PUT, such as nginx with WebDAV or bazel-remote.

#include <fmt/format.h>

#include <boost/asio/io_context.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <boost/beast/core/detail/base64.hpp>
#include <boost/beast/core/flat_buffer.hpp>
#include <boost/beast/core/tcp_stream.hpp>
#include <boost/beast/http/read.hpp>
#include <boost/beast/http/string_body.hpp>
#include <boost/beast/http/write.hpp>

#include "base/error.hpp"
#include "cache/remote.hpp"

namespace cuship::cache {
namespace {

namespace beast = boost::beast;
namespace http = beast::http;
using Request = http::request<http::string_body>;
using Response = http::response<http::string_body>;

constexpr std::uint64_t largest_entry = 2ULL << 30;

std::string base64(const std::string& text) {
  std::string encoded(beast::detail::base64::encoded_size(text.size()), '\0');
  beast::detail::base64::encode(encoded.data(), text.data(), text.size());
  return encoded;
}

class HttpRemote : public Remote {
 public:
  explicit HttpRemote(RemoteUrl url) : url_(std::move(url)) {
    if (url_.host.empty()) throw Error(Failure::input, "an http: URL needs a host");
    if (!url_.path.ends_with('/')) url_.path += '/';
  }

  std::optional<std::string> get(const std::string& name) override {
    Response response = exchange(request_for(http::verb::get, name));
    return is_found(response) ? std::optional(std::move(response.body())) : std::nullopt;
  }

  bool has(const std::string& name) override {
    return is_found(exchange(request_for(http::verb::head, name)));
  }

  void put(const std::string& name, std::string_view bytes) override {
    Request request = request_for(http::verb::put, name);
    request.set(http::field::content_type, "application/octet-stream");
    request.body() = bytes;
    request.prepare_payload();
    require_success(exchange(request));
  }

 private:
  static void require_success(const Response& response) {
    if (response.result_int() / 100 != 2)
      throw Error(Failure::system, fmt::format("the server answered with status {}", response.result_int()));
  }

  /// A bucket that may be read but not listed answers 403 for what it lacks.
  static bool is_found(const Response& response) {
    if (response.result_int() == 404 || response.result_int() == 403) return false;
    require_success(response);
    return true;
  }

  Request request_for(http::verb verb, const std::string& name) const {
    Request request(verb, url_.path + url_.path_of(name), 11);
    const std::string host = contains(url_.host, ":") ? "[" + url_.host + "]" : url_.host;
    request.set(http::field::host, url_.port.empty() ? host : host + ":" + url_.port);
    request.keep_alive(url_.attribute("keep-alive") != "false");
    if (!url_.login.empty()) request.set(http::field::authorization, "Basic " + base64(url_.login));
    for (const auto& [attribute, value] : url_.attributes) {
      const std::size_t equals = value.find('=');
      if (attribute == "bearer-token") request.set(http::field::authorization, "Bearer " + value);
      if (attribute == "header" && equals != std::string::npos)
        request.set(value.substr(0, equals), value.substr(equals + 1));
    }
    return request;
  }

  /// Runs one asynchronous operation to its end. Only those heed the stream's time limit.
  void complete(const auto& start) {
    beast::error_code outcome;
    start([&](beast::error_code error, const auto& /*result*/) { outcome = error; });
    context_.restart();
    context_.run();
    if (!outcome) return;
    stream_.close();
    throw beast::system_error(outcome);
  }

  void connect() {
    const auto addresses =
        boost::asio::ip::tcp::resolver(context_).resolve(url_.host, url_.port.empty() ? "80" : url_.port);
    stream_.expires_after(url_.connect_timeout());
    complete([&](auto done) { stream_.async_connect(addresses, done); });
    stream_.socket().set_option(boost::asio::ip::tcp::no_delay(true));
  }

  Response exchange(const Request& request) {
    // A server may close an idle connection at any time, so a failure on one earns a second try.
    for (bool was_open = stream_.socket().is_open();; was_open = false) {
      try {
        if (!was_open) connect();
        http::response_parser<http::string_body> parser;
        parser.body_limit(largest_entry);
        parser.skip(request.method() == http::verb::head);
        beast::flat_buffer buffer;
        buffer.reserve(1 << 16);
        stream_.expires_after(url_.operation_timeout());
        complete([&](auto done) { http::async_write(stream_, request, done); });
        complete([&](auto done) { http::async_read(stream_, buffer, parser, done); });
        if (!request.keep_alive() || !parser.keep_alive()) stream_.close();
        return parser.release();
      } catch (const beast::system_error& problem) {
        if (!was_open || problem.code() == beast::error::timeout)
          throw Error(Failure::system, problem.code().message());
      }
    }
  }

  RemoteUrl url_;
  boost::asio::io_context context_;
  beast::tcp_stream stream_{context_};
};

}  // namespace

std::unique_ptr<Remote> http_remote(const RemoteUrl& url) { return std::make_unique<HttpRemote>(url); }

}  // namespace cuship::cache
