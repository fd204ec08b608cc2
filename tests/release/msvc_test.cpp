#include "base/quoting.hpp"
#include "release/msvc_line.hpp"
#include "support/support.hpp"

namespace cuship::test {
namespace {

release::CompileLine msvc_line_with(const std::string& options) {
  return release::read_compile_line(windows_words(
      R"("C:\Program Files\VC\cl.exe" /nologo /TP -DNAME=a.cpp -IC:\src\include -external:I C:\cuda\include /EHsc -MD )" +
      options + R"( /FoCMakeFiles\a.dir\a.cpp.obj /FdCMakeFiles\a.dir\ /FS -c "C:\my src\a.cpp")"));
}

}  // namespace

TEST(MsvcLine, ReadsWhatCMakeWrites) {
  const release::CompileLine line = msvc_line_with("/showIncludes");
  EXPECT_EQ(line.driver, release::Driver::msvc);
  EXPECT_EQ(line.source, R"(C:\my src\a.cpp)");
  EXPECT_EQ(line.output, R"(CMakeFiles\a.dir\a.cpp.obj)");
  EXPECT_EQ(line.obstacle, "");
  EXPECT_THAT(release::include_folders(line.argv), ElementsAre(R"(C:\src\include)", R"(C:\cuda\include)"));
}

TEST(MsvcLine, CachesOnlyWhatDependModeSees) {
  EXPECT_THAT(msvc_line_with("").obstacle, HasSubstr("/showIncludes"));
  for (const std::string option :
       {"/Zi", "/Z7 -ZI", "/Yupch.h", "/FAs", "@more.rsp", "b.cpp", "/showIncludes:user"}) {
    EXPECT_NE(msvc_line_with("/showIncludes " + option).obstacle, "") << option;
  }
  for (const std::string option : {"/Z7", "/Zi /Z7", "/Zc:inline", "/FI forced.h", "/analyze-", "/GL"}) {
    EXPECT_EQ(msvc_line_with("/showIncludes " + option).obstacle, "") << option;
  }
}

TEST(MsvcLine, SeesASharedPdbBehindNvcc) {
  const auto obstacle = [](const std::string& options) {
    return release::msvc_obstacle_in_nvcc_line(
        windows_words("nvcc " + options + R"( -c a.cu -Xcompiler=-Fdobj\,-FS)"));
  };
  EXPECT_EQ(obstacle(R"(-Xcompiler="-O2 -Ob2" -Xcompiler=-Z7)"), "");
  for (const char* options : {R"(-Xcompiler="-MD -Zi -O2")", "--compiler-options /O2,/Zi", "/Zi", "-g"}) {
    EXPECT_THAT(obstacle(options), HasSubstr("PDB")) << options;
  }
}

}  // namespace cuship::test
