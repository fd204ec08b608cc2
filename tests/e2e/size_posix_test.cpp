// `cuship size` and `cuship pack --gpus` on a folder that cuship did not build.

#include "base/json.hpp"
#include "support/support.hpp"

namespace cuship::test {
namespace {

std::string folder_state(const Scratch& scratch) {
  return scratch.must_run(
      {"sh", "-c",
       "find in -printf '%p %T@ %m %l\\n' | sort; find in -type f | sort | xargs -d '\\n' sha256sum"});
}

TEST(AnyonesFolder, IsThinnedAndMeasured) {
  const Scratch scratch;
  scratch.write("scale.cu",
                "template <class T> __global__ void scale(T* p) { *p *= 3; }\n"
                "void launch(float* f, double* d) { scale<<<1, 1>>>(f); scale<<<1, 1>>>(d); }\n");
  scratch.write("in/<b>notes.7z", "7z\xBC\xAF\x27\x1C" + std::string(30000, 'x'));
  scratch.must_run({"nvcc", "-c", "-Xcompiler=-fPIC", "scale.cu", "-gencode",
                    "arch=compute_80,code=[sm_80,sm_86,sm_89,sm_90]"});
  scratch.must_run({"gcc", "-shared", "scale.o", "-o", "in/libs.so.1"});
  fs::create_symlink("libs.so.1", scratch / "in/libs.so");
  const std::string before = folder_state(scratch);
  const auto size_of = [&](Strings arguments) {
    arguments.insert(arguments.begin(), {"size", "--json"});
    return Json::parse(scratch.cuship(arguments).output);
  };

  ASSERT_TRUE(scratch.cuship({"pack", "in", "-o", "whole.tar.gz"}).ok());
  const ProcessResult packed = scratch.cuship({"pack", "in", "-o", "ada.tar.gz", "--gpus", "RTX 4090"});
  ASSERT_TRUE(packed.ok()) << packed.errors;
  EXPECT_EQ(folder_state(scratch), before);
  EXPECT_THAT(scratch.must_run({"tar", "-tvf", "ada.tar.gz"}),
              AllOf(HasSubstr("libs.so -> libs.so.1"), HasSubstr("-rwxr-xr-x")));
  scratch.cuship({"pack", "in", "-o", "again.tar.gz", "--gpus", "8.9", "--threads", "1"});
  EXPECT_EQ(read_file(scratch / "again.tar.gz"), read_file(scratch / "ada.tar.gz"));

  const Json part = size_of({"ada.tar.gz"});
  ASSERT_EQ(part["images"].size(), 1);
  EXPECT_EQ(part["images"][0]["image"], "sm_89");
  const Json whole = size_of({"whole.tar.gz", "--against", "ada.tar.gz", "--html", "size.html"});
  EXPECT_EQ(whole["archive_bytes"], fs::file_size(scratch / "whole.tar.gz"));
  EXPECT_EQ(whole["host_bytes"], part["host_bytes"]);
  EXPECT_EQ(whole["other_bytes"], 30006);
  EXPECT_EQ(whole["sources"].at(0)["name"], "scale.cu");
  EXPECT_EQ(whole["against"]["images"].size(), 3);
  EXPECT_EQ(whole["against"]["kinds"].at(0)["growth"], part["padding_bytes"]);
  EXPECT_THAT(scratch.cuship({"size", "in"}).output,
              AllOf(HasSubstr("scale (2 instances)"), HasSubstr("drop 89-real")));
  EXPECT_THAT(scratch.cuship({"size", "in", "--gates", "890"}).output, Not(HasSubstr("drop 89-real")));
  EXPECT_THAT(read_file(scratch / "size.html"),
              AllOf(HasSubstr("&lt;b&gt;notes.7z"), Not(HasSubstr("<b>notes")), Not(HasSubstr("http"))));

  const ProcessResult large = scratch.cuship({"pack", "in", "-o", "large.tar", "--max-size", "1K"});
  EXPECT_THAT(large.errors, AllOf(HasSubstr("the largest saving"), HasSubstr("`cuship size large.tar`")));

  const auto expect_refusal = [&](const Strings& arguments, int status, const std::string& words) {
    const ProcessResult result = scratch.cuship(arguments);
    EXPECT_EQ(result.exit_code, status);
    EXPECT_THAT(result.errors, HasSubstr(words));
    EXPECT_FALSE(fs::exists(scratch / "no.tar") || fs::exists(scratch / "no.html"));
  };
  expect_refusal({"pack", "in", "-o", "no.tar", "--gpus", "T4,8.9"}, 1, "[gpu-uncovered]");
  expect_refusal({"pack", "in", "-o", "no.tar", "--gpus", ""}, 2, "--gpus is empty");
  expect_refusal({"size", "whole.tar.gz", "--max-unpacked", "1K", "--html", "no.html"}, 2, "limit");
  scratch.write("in/libcut.so", read_file(scratch / "in/libs.so.1").substr(0, 9000));
  expect_refusal({"pack", "in", "-o", "no.tar", "--gpus", "8.9"}, 2, "in/libcut.so");
  expect_refusal({"size", "in", "--html", "no.html"}, 2, "in/libcut.so");
}

}  // namespace
}  // namespace cuship::test
