#include "cache/remote_url.hpp"

#include "cache/entry.hpp"
#include "support/support.hpp"

namespace cuship::cache {
namespace {

using namespace test;

TEST(RemoteUrls, AreReadAsCcacheReadsThem) {
  const auto list = read_remote_storage(
      " http://me:p%40ss@[::1]:8080/a%20b|read-only|layout=flat\r\nredis://host/2 operation-timeout=250\n");
  ASSERT_EQ(list.size(), 2U);
  const RemoteUrl& http = list[0].shards.at(0);
  EXPECT_THAT((Strings{http.scheme, http.login, http.host, http.port, http.path, http.path_of("abcd")}),
              ElementsAre("http", "me:p@ss", "::1", "8080", "/a%20b", "abcd"));
  EXPECT_TRUE(http.is_read_only());
  const RemoteUrl& redis = list[1].shards.at(0);
  EXPECT_FALSE(redis.is_read_only());
  EXPECT_EQ(redis.operation_timeout().count(), 250);
}

TEST(RemoteUrls, ShardsShareTheEntriesByTheirWeights) {
  const RemoteStorage storage = read_remote_storage("redis://cache-*|shards=a,b(3)").at(0);
  ASSERT_EQ(storage.shards.at(1).host, "cache-b");
  std::size_t in_second = 0;
  for (int i = 0; i < 1000; ++i) in_second += storage.shard_of(key_of({std::to_string(i)}));
  EXPECT_NEAR(static_cast<double>(in_second), 750, 50);
}

TEST(RemoteUrls, AnErrorQuotesNoPassword) {
  for (const char* text : {"hunter2", "redis://me:hunter2", "http://me:hunter2@host:99999"})
    EXPECT_THAT(error_from([&] { read_remote_storage(text); }).what(), Not(HasSubstr("hunter2"))) << text;
}

}  // namespace
}  // namespace cuship::cache
