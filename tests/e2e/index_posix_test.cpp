// `cuship index`, with the real pip and uv and a real web server.

#include "e2e/small_wheels.hpp"
#include "support/servers.hpp"

namespace cuship::test {
namespace {

class Index : public ::testing::Test {
 protected:
  /// A wheel in `folder` whose module holds `content`, or else its version.
  void make_wheel(const std::string& folder, const std::string& version,
                  const std::string& content = "") const {
    scratch.write("files/my_toy.py", content.empty() ? version : content);
    pack_small_wheel(scratch, "files", folder, name, version, "py3-none-any");
  }

  ProcessResult index(Strings words) const {
    words.insert(words.begin(), {"index", "-o", to_text(site())});
    return scratch.cuship(words);
  }

  /// The module that pip installs, which must be the one that uv installs.
  std::string installed(const std::string& requirement, const std::string& local) const {
    scratch.make_empty("by");
    const std::string url = "http://" + server.address() + "/whl/" + local + "/";
    pip_said = scratch.must_run({"/usr/bin/python3", "-m", "pip", "install", "--no-cache-dir",
                                 "--target=by/pip", "--index-url", url, requirement});
    scratch.must_run({"uv", "pip", "install", "--no-cache", "--no-config", "--python=/usr/bin/python3",
                      "--target=by/uv", "--index-url", url, requirement});
    EXPECT_EQ(read_file(scratch / "by/pip/my_toy.py"), read_file(scratch / "by/uv/my_toy.py"));
    return read_file(scratch / "by/pip/my_toy.py");
  }

  fs::path site() const { return server.folder() / "whl"; }
  std::string page(const std::string& folder) const { return read_file(site() / folder / "index.html"); }

  std::string name = "My_Toy";
  Scratch scratch;
  WebServer server;
  mutable std::string pip_said;
};

TEST_F(Index, PipAndUvGetTheWheelOfTheirLabelAndOlderReleasesStay) {
  for (const char* version : {"1.0+cu130torch2.9", "1.0+cu130torch2.10", "1.0"}) make_wheel("first", version);
  scratch.write("first/SHA256SUMS", "");
  scratch.must_run({"tar", "-czf", "first/p-1.0-v.tar.gz", "files"});
  ASSERT_EQ(index({"first"}).exit_code, 0);
  fs::remove_all(scratch / "first");
  make_wheel("second", "1.10+cu130torch2.9");
  make_wheel("second", "2.0rc1+cu130torch2.9");
  ASSERT_EQ(index({"second"}).exit_code, 0);

  EXPECT_EQ(installed("my-toy", "cu130torch2.9"), "1.10+cu130torch2.9");
  EXPECT_EQ(installed("my-toy==1.0", "cu130torch2.9"), "1.0+cu130torch2.9");
  EXPECT_EQ(installed("my.toy", "cu130torch2.10"), "1.0+cu130torch2.10");
  EXPECT_THAT(page("cu130torch2.10/my-toy"), HasSubstr("data-core-metadata"));
  EXPECT_EQ(installed("my-toy", "simple"), "1.0");
  EXPECT_THAT(page("simple/my-toy"), HasSubstr("data-requires-python=\"&gt;=3.9\""));
  EXPECT_THAT(
      page("."),
      HasSubstr("pip install my-toy==1.10+cu130torch2.9 --extra-index-url <var>URL/</var>cu130torch2.9/"));

  scratch.write(to_text(site() / "simple/my-toy/My_Toy-1.0-py3-none-any.whl"),
                read_file(scratch / "second/My_Toy-1.10+cu130torch2.9-py3-none-any.whl"));
  EXPECT_THAT([&] { installed("my-toy", "simple"); },
              ::testing::ThrowsMessage<std::runtime_error>(HasSubstr("DO NOT MATCH THE HASHES")));
}

TEST_F(Index, LinksToAnotherPlacePromiseMetadataOnlyIfItIsThere) {
  name = "toy";
  const std::string releases = to_text(server.folder() / "releases");
  const std::string url = "http://" + server.address() + "/releases/";
  make_wheel(releases + "/v1", "1.0+cu130");
  make_wheel(releases + "/v2", "2.0+cu130");
  ASSERT_EQ(index({releases + "/v1", "--base-url", url + "v1"}).exit_code, 0);
  EXPECT_THAT(page("cu130/toy"), Not(HasSubstr("metadata")));
  ASSERT_EQ(index({releases + "/v2", "--base-url", url + "v2/", "--write-metadata"}).exit_code, 0);
  EXPECT_EQ(installed("toy==1.0", "cu130"), "1.0+cu130");
  EXPECT_EQ(installed("toy", "cu130"), "2.0+cu130");
  EXPECT_THAT(pip_said, HasSubstr(".whl.metadata"));
  EXPECT_EQ(scratch.must_run({"find", to_text(site()), "-name", "*.whl"}), "");
}

TEST_F(Index, OtherPeoplesPagesLoseNothingAndARefusalWritesNothing) {
  const std::string theirs =
      R"(<A data-requires-python='>=3.8' HREF="/old.whl" data-yanked>my_toy-0.1-py3-none-any.whl</A>)";
  scratch.write(to_text(site() / "simple/my-toy/index.html"), "<html>\r\n" + theirs);
  scratch.write(to_text(site() / "index.html"), "Our manual");
  make_wheel("dist", "1.0");
  EXPECT_THAT(index({"dist"}).errors, HasSubstr("[foreign-file]"));
  EXPECT_EQ(page("."), "Our manual");
  const std::string before = page("simple/my-toy");
  EXPECT_THAT(
      before,
      HasSubstr(
          R"(<a data-requires-python='>=3.8' HREF="/old.whl" data-yanked>my_toy-0.1-py3-none-any.whl</a>)"));
  EXPECT_EQ(index({"dist"}).exit_code, 0);
  EXPECT_EQ(page("simple/my-toy"), before);

  make_wheel("dist", "1.0", "changed");
  make_wheel("dist", "1.0+cu130");
  EXPECT_THAT(index({"dist"}).errors, HasSubstr("another file of this name"));
  EXPECT_EQ(page("simple/my-toy"), before);
  EXPECT_FALSE(fs::exists(site() / "cu130"));
  EXPECT_EQ(index({"dist", "--replace"}).exit_code, 0);
  EXPECT_EQ(installed("my-toy", "simple"), "changed");

  fs::rename(scratch / "dist/My_Toy-1.0-py3-none-any.whl", scratch / "dist/My_Toy-1.0+cu12-py3-none-any.whl");
  EXPECT_THAT(index({"dist"}).errors, HasSubstr("its name has the version 1.0+cu12, and its metadata 1.0"));
  EXPECT_THAT(index({"files"}).errors, HasSubstr("no wheel and no sdist"));
}

}  // namespace
}  // namespace cuship::test
