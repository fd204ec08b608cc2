// The store behind each kind of remote storage, with the real servers.

#include <thread>

#include "cache/store.hpp"
#include "support/servers.hpp"

namespace cuship::cache {
namespace {

using namespace test;

/// A machine with an empty store of its own.
struct Machine {
  explicit Machine(const std::string& url) : store(settings, url) {}

  std::string text_of(const std::string& key) { return store.get<Blob>(key).value_or(Blob{"a miss"}).bytes; }
  std::string fault(Fault kind) const { return noted_fault(settings, kind).value_or(""); }

  Scratch scratch;
  StoreSettings settings{scratch / "store", 1'000'000, scratch.path()};
  Store store;
};

void expect_shared(const std::string& url) {
  const std::string bytes = std::string(3'000'000, '\0') + "\r\n" + url;
  Machine writer(url);
  writer.store.put(url, Blob{bytes});
  Machine reader(url);
  EXPECT_EQ(reader.text_of("absent"), "a miss");
  EXPECT_TRUE(reader.text_of(url) == bytes) << url << writer.fault(Fault::remote_failed);
  EXPECT_FALSE(remote_is_given_up(reader.settings));
  EXPECT_TRUE(Store(reader.settings).get<Blob>(url)) << "The local store keeps what the remote gave.";

  Machine(url + "|read-only").store.put("kept back", Blob{"text"});
  EXPECT_EQ(reader.text_of("kept back"), "a miss");
}

TEST(Remotes, AFolder) {
  const Scratch scratch;
  expect_shared("file://" + to_text(scratch / "a%20b"));
  EXPECT_TRUE(fs::exists(scratch / "a b"));
}

TEST(Remotes, RedisWithAPasswordAndADatabase) {
  const RedisServer redis({"--requirepass", "p@ss"});
  expect_shared("redis://p%40ss@" + redis.address() + "/3");
  expect_shared("redis://default:p%40ss@" + redis.address());
  Machine stranger("redis://wrong@" + redis.address());
  EXPECT_EQ(stranger.text_of("key"), "a miss");
  EXPECT_THAT(stranger.fault(Fault::remote_failed), HasSubstr("WRONGPASS"));
}

TEST(Remotes, HttpWithAPasswordOrAToken) {
  const WebServer web(
      R"re(if ($http_authorization !~ "^(Basic bWU6cGFzcw==|Bearer token)$") { return 401; })re");
  expect_shared("http://me:pass@" + web.address() + "/cache");
  expect_shared("http://" + web.address() + "|bearer-token=token|layout=bazel|keep-alive=false");
  EXPECT_TRUE(fs::exists(web.folder() / "ac"));
  Machine stranger("http://" + web.address());
  EXPECT_EQ(stranger.text_of("key"), "a miss");
  EXPECT_THAT(stranger.fault(Fault::remote_failed), HasSubstr("status 401"));
}

TEST(Remotes, AConnectionThatTheServerClosedWhileACompileRanIsOpenedAgain) {
  const WebServer web("keepalive_timeout 100ms;");
  const RedisServer redis({"--timeout", "1"});
  Machine machine("http://" + web.address() + " redis://" + redis.address());
  EXPECT_EQ(machine.text_of("key"), "a miss");
  std::this_thread::sleep_for(std::chrono::seconds(3));
  machine.store.put("key", Blob{"text"});
  EXPECT_EQ(Machine("http://" + web.address()).text_of("key"), "text");
  EXPECT_EQ(Machine("redis://" + redis.address()).text_of("key"), "text");
}

TEST(Remotes, ALocalHitFillsARemoteThatLacksIt) {
  const WebServer web;
  const Machine machine("");
  Store(machine.settings).put("key", Blob{"text"});
  ASSERT_TRUE(Store(machine.settings, "http://" + web.address()).get<Blob>("key"));
  EXPECT_EQ(Machine("http://" + web.address()).text_of("key"), "text");
}

TEST(Remotes, AWrongAnswerIsAMissAndIsNotKept) {
  const WebServer web("try_files /only =404;");
  const std::string name = Store::name_of<Blob>("other");
  for (const std::string& answer :
       {packed_entry(name, to_bytes(Blob{"other"})), std::string("<html>Log in")}) {
    write_file(web.folder() / "only", answer);
    Machine machine("http://" + web.address());
    EXPECT_EQ(machine.text_of("key"), "a miss");
    EXPECT_THAT(machine.fault(Fault::remote_damaged), HasSubstr("not the one that was asked for"));
    EXPECT_EQ(LocalStore(machine.settings.folder).size_on_disk(), 0U);
  }
}

TEST(Remotes, ASlowOneIsGivenUpAtItsThirdSlowAnswer) {
  const WebServer web("try_files /only =404; limit_rate 1000;");
  write_file(web.folder() / "only", std::string(2500, 'x'));
  Machine machine("http://" + web.address());
  for (int request = 0; request < 3; ++request) {
    EXPECT_FALSE(remote_is_given_up(machine.settings));
    EXPECT_EQ(machine.text_of("key"), "a miss");
  }
  EXPECT_THAT(machine.fault(Fault::remote_slow), HasSubstr("a request took"));
}

}  // namespace
}  // namespace cuship::cache
