#include "launcher/python_packages.hpp"

#include "support/support.hpp"

namespace cuship::test {
namespace {

TEST(PythonPackages, HaveOneNameWhicheverPythonHoldsThem) {
  const Scratch scratch;
  const launcher::LauncherSettings settings{scratch / "work"};
  const auto includes_with = [&](const std::string& prefix) {
    Strings argv = {"nvcc", "-c", "k.cu", "-I/usr/include/python3.11"};
    for (const char* folder : {"/lib/site-packages/torch/include", "/include/c10", "/include/python3.12"}) {
      argv.push_back("-I" + to_text(scratch / (prefix + folder)));
      fs::create_directories(scratch / (prefix + folder));
    }
    argv =
        compiler::with_aliases(argv, launcher::package_aliases(settings, compiler::read_compile_line(argv)));
    return replace_all(join({argv.begin() + 3, argv.end()}, " "), to_text(settings.package_links()), "LINKS");
  };
  const std::string aliased =
      "-I/usr/include/python3.11 -ILINKS/torch/include -ILINKS/include/c10 -ILINKS/include/python3.12";
  EXPECT_EQ(includes_with("first"), aliased);
  // While the first is there, a compile may be reading through the links.
  EXPECT_THAT(includes_with("second"), Not(HasSubstr("LINKS")));
  fs::remove_all(scratch / "first");
  EXPECT_EQ(includes_with("second"), aliased);
  EXPECT_EQ(fs::read_symlink(settings.package_links() / "torch"), scratch / "second/lib/site-packages/torch");
}

}  // namespace
}  // namespace cuship::test
