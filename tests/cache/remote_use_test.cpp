// When a store asks its remote storage. A stand-in plays the back end.

#include "cache/store.hpp"
#include "support/support.hpp"

namespace cuship::cache {
namespace {

/// It has no entry, and notes each request with its host. The host `down` fails.
class CountingRemote : public Remote {
 public:
  CountingRemote(std::string host, Strings& requests) : host_(std::move(host)), requests_(requests) {}

  std::optional<std::string> get(const std::string& /*name*/) override {
    note("get");
    return std::nullopt;
  }
  bool has(const std::string& /*name*/) override {
    note("has");
    return false;
  }
  void put(const std::string& /*name*/, std::string_view /*bytes*/) override { note("put"); }

 private:
  void note(const std::string& request) {
    requests_.push_back(request + " " + host_);
    if (host_ == "down") throw std::runtime_error("no answer");
  }

  std::string host_;
  Strings& requests_;
};

class RemoteUse : public ::testing::Test {
 protected:
  Store store_with(const std::string& urls) {
    return Store(settings, urls, [this](const RemoteUrl& url) {
      return std::make_unique<CountingRemote>(url.host, requests);
    });
  }

  const test::Scratch scratch;
  const StoreSettings settings{scratch / "store", 1'000'000, scratch.path()};
  Strings requests;
};

TEST_F(RemoteUse, OneFailureEndsItForEveryProcessOfTheBuild) {
  for (int process = 0; process < 3; ++process) {
    Store store = store_with("redis://down");
    EXPECT_FALSE(store.get<Blob>("absent"));
    store.put("key", Blob{"text"});
  }
  EXPECT_THAT(requests, test::ElementsAre("get down"));
  EXPECT_EQ(noted_fault(settings, Fault::remote_failed), "no answer");
  EXPECT_TRUE(Store(settings).get<Blob>("key"));
}

TEST_F(RemoteUse, ReadsGoThroughTheListAndWritesLeaveOutWhatIsReadOnly) {
  Store store = store_with("redis://first|read-only redis://second");
  EXPECT_FALSE(store.get<Blob>("key"));
  store.put("key", Blob{"text"});
  EXPECT_THAT(requests, test::ElementsAre("get first", "get second", "put second"));
}

}  // namespace
}  // namespace cuship::cache
