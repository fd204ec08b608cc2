// Releases that load, or seem to, and whose runtimes then fail them.

#include "e2e/audit_command.hpp"

namespace cuship::test {
namespace {

class AuditOfRuntimes : public AuditCommand {
 protected:
  /// A library of functions that do nothing. NVIDIA's have one version, which is named like the library.
  void make_stand_in(const std::string& path, const std::string& symbols,
                     const std::string& more = "") const {
    const std::string name = to_text(to_path(path).filename());
    std::string text;
    for (const std::string& symbol : split(symbols, " \n")) text += "void " + symbol + "(void) {}\n";
    scratch.write("stand_in.c", text);
    scratch.write("stand_in.map", name + " { global: *; };");
    make("gcc -shared -fPIC stand_in.c -Wl,--version-script=stand_in.map,-soname," + name + " -o " + path +
         " " + more);
  }

  void make_caller(const std::string& path, const std::string& function, const std::string& library) const {
    scratch.write("caller.c", "void " + function + "(void);\nvoid go(void) { " + function + "(); }\n");
    make("gcc -shared -fPIC caller.c -Wl,-rpath,$ORIGIN -o " + path + " " + library);
  }

  /// A DLL that exports `exported`, and calls `imported` of the DLL `from`.
  void make_dll(const std::string& name, const std::string& exported, const std::string& from,
                const std::string& imported) const {
    scratch.write("from.def", "LIBRARY " + from + "\nEXPORTS\n" + imported + "\n");
    scratch.write("dll.s",
                  ".text\n.globl " + exported + "\n" + exported + ": jmp *__imp_" + imported + "(%rip)\n");
    make("x86_64-w64-mingw32-dlltool -d from.def -l from.lib");
    make("x86_64-w64-mingw32-as dll.s -o dll.obj");
    make("x86_64-w64-mingw32-ld -s -shared -e " + exported + " dll.obj from.lib -o rel/" + name);
  }
};

TEST_F(AuditOfRuntimes, CodeNeedsTheRuntimeOfItsOwnMajorVersion) {
  write_kernel("k");
  make("nvcc -arch=compute_80 -Xcompiler=-fPIC -c k.cu");
  const std::string symbols = scratch.must_run({"sh", "-c", R"(nm -u k.o | grep -oE '(__)?cuda\w+')"});
  for (const std::string major : {"12", "13"}) {
    scratch.make_empty("rel");
    make_stand_in("rel/libcudart.so." + major, symbols);
    make("g++ -shared k.o rel/libcudart.so." + major + " -Wl,-rpath,$ORIGIN -o rel/libk.so");
    EXPECT_EQ(verdicts(audit({"rel"}, major == "12" ? 1 : 0)),
              major == "12" ? Strings{"error runtime-mismatch"} : Strings{});
  }
}

TEST_F(AuditOfRuntimes, TwoStaticRuntimesMayNotShareAKernel) {
  scratch.write("k.cu", "__global__ void fill(int* p) { *p = 1; }\nvoid go() { fill<<<1, 1>>>(0); }\n");
  make("nvcc -arch=compute_80 -Xcompiler=-fPIC --device-entity-has-hidden-visibility=false -c k.cu");
  const auto link = [&](const std::string& options) {
    for (const std::string name : {"liba.so", "libb.so"})
      make("g++ -shared k.o -L" + to_text(cuda_root() / "lib64") + " -L" + to_text(cuda_root() / "lib") +
           " -lcudart_static -Wl,-soname," + name + options + " -o rel/" + name);
  };
  link("");
  EXPECT_THAT(verdicts(audit({"rel"}, 0)), ElementsAre("warning shared-kernel"));
  scratch.write("main.c", "int main(void) { return 0; }");
  make("gcc main.c -Wl,--no-as-needed,-rpath,$ORIGIN rel/liba.so rel/libb.so -o rel/app");
  EXPECT_THAT(said(audit({"rel"}, 1), "shared-kernel"), ElementsAre(HasSubstr("both export fill")));
  link(",-Bsymbolic-functions");
  EXPECT_THAT(verdicts(audit({"rel"}, 0)), IsEmpty());
}

TEST_F(AuditOfRuntimes, ABundledLibraryMustHaveEachSymbolThatIsTakenFromIt) {
  make_stand_in("libnvJitLink.so.12", "older newer");
  scratch.write("use.c", "void newer(void);\nvoid use(void) { newer(); }\n");
  make_stand_in("rel/libcusparse.so.12", "cusparseNew", "use.c libnvJitLink.so.12 -Wl,-rpath,$ORIGIN");
  make_stand_in("rel/libnvJitLink.so.12", "older");
  EXPECT_THAT(said(audit({"rel"}, 1), "undefined-symbol"),
              ElementsAre(HasSubstr("libcusparse.so.12 needs newer from libnvJitLink.so.12")));

  fs::create_directory(scratch / "own");
  make_caller("own/libown.so", "newer", "libnvJitLink.so.12");
  EXPECT_THAT(said(audit({"own", "--companion", "rel"}, 1), "undefined-symbol"),
              ElementsAre(HasSubstr("libown.so needs newer")));

  scratch.make_empty("rel");
  make_dll("own.dll", "go", "cublas64_13.dll", "newer");
  make_dll("cublas64_13.dll", "older", "KERNEL32.dll", "Sleep");
  EXPECT_THAT(said(audit({"rel"}, 1), "undefined-symbol"),
              ElementsAre(HasSubstr("own.dll needs newer from cublas64_13.dll")));
  make_dll("cublas64_13.dll", "newer", "KERNEL32.dll", "Sleep");
  audit({"rel"}, 0);
}

TEST_F(AuditOfRuntimes, OnlyAProgramThatBuildsEnginesNeedsTensorRtsBuilderResource) {
  make_stand_in("rel/libnvinfer.so.10", "createInferBuilder_INTERNAL createInferRuntime_INTERNAL");
  make_caller("rel/librun.so", "createInferRuntime_INTERNAL", "rel/libnvinfer.so.10");
  audit({"rel"}, 0);
  make_caller("rel/libbuild.so", "createInferBuilder_INTERNAL", "rel/libnvinfer.so.10");
  EXPECT_THAT(said(audit({"rel"}, 1), "missing-part"), ElementsAre(HasSubstr("nvinfer_builder_resource")));
  make_stand_in("rel/libnvinfer_builder_resource.so.10.7.0", "resource");
  audit({"rel"}, 0);
}

TEST_F(AuditOfRuntimes, VisualCppsDebugRuntimeFailsEvenIfItIsShipped) {
  make_dll("own.dll", "go", "VCRUNTIME140D.dll", "memset");
  EXPECT_THAT(verdicts(audit({"rel"}, 1)), ElementsAre("warning no-device-code", "error debug-runtime"));
  make_dll("vcruntime140d.dll", "memset", "KERNEL32.dll", "Sleep");
  EXPECT_THAT(verdicts(audit({"rel"}, 1)), Contains("error debug-runtime"));
}

}  // namespace
}  // namespace cuship::test
