#include "audit/scan/scan.hpp"
#include "binary/samples.hpp"
#include "size/thin_file.hpp"
#include "size/thin_folder.hpp"

namespace cuship::test {
namespace {

const std::string three_images = " -gencode arch=compute_75,code=[sm_75,sm_90,compute_75]";

class Thinning : public ::testing::Test {
 protected:
  size::Thinned thin(const std::vector<int>& gpus, const audit::Provenance& provenance = {}) const {
    samples.make_empty("out");
    return size::thin_folder(samples / "in", audit::scan({samples / "in"}, {.marks = true}), gpus,
                             samples / "out", provenance, 2);
  }

  void offer(const std::string& name, const std::string& bytes) const { samples.write("in/" + name, bytes); }

  Strings images_in(const std::string& name) const {
    Strings modules;
    for (const binary::Module& module : samples.read(name).modules) {
      Strings names;
      for (const binary::Image& image : module.images) names.push_back(binary::image_name(image));
      std::ranges::sort(names);
      modules.push_back(join(names, " "));
    }
    return modules;
  }

  const Samples samples;
};

TEST_F(Thinning, KeepsTheImagesOfItsGpusAndLeavesAloneWhatMayBeUsedOtherwise) {
  samples.make("nvcc -c -Xcompiler=-fPIC kernel.cu -o kernel.o" + three_images);
  samples.make("ar rc libk.a kernel.o");
  samples.make("objcopy -O binary --only-section=.nv_fatbin kernel.o k.fatbin");
  samples.write(
      "data.s",
      ".section .rodata\n.incbin \"k.fatbin\"\n.section .nv_fatbin,\"a\"\n.balign 8\n.incbin \"k.fatbin\"\n");
  samples.make("gcc -shared kernel.o data.s -Wl,-z,noexecstack -o libk.so");
  samples.make("clang -shared -fuse-ld=lld kernel.o -o liblld.so");
  samples.write("signature", "signed");
  samples.make("objcopy --add-section .signature=signature libk.so libsection.so");
  samples.make("tar -cf inner.tar libk.so");
  for (const char* name : {"libk.a", "libk.so", "liblld.so", "k.fatbin", "libsection.so", "inner.tar"})
    offer(name, samples.bytes(name));
  const std::string whole = samples.bytes("libk.so");
  for (const char* name : {"libcublas.so.13", "libsealed.so", "liblinked.so.1"}) offer(name, whole);
  offer("libsealed.so.asc", "signature");
  offer("liblinked.so.sig", "signature");
  fs::create_symlink("liblinked.so.1", samples / "in/liblinked.so");
  offer("libappended.so", whole + "~Module signature appended~\n");

  const size::Thinned thinned = thin({90});
  EXPECT_THAT(thinned.files, ElementsAre("libk.a", "libk.so", "liblld.so"));
  const std::string all = "compute_75 sm_75 sm_90";
  EXPECT_THAT(images_in("out/libk.so"), ElementsAre(all, "sm_90", all));
  EXPECT_THAT(images_in("out/libk.a"), ElementsAre("sm_90"));
  EXPECT_THAT(rules_of(thinned.findings), AllOf(::testing::SizeIs(4), ::testing::Each("left-whole")));
  samples.make("gcc -shared -Wl,--whole-archive out/libk.a -Wl,--no-whole-archive -o relinked.so");
  EXPECT_THAT(images_in("relinked.so"), ElementsAre("sm_90"));

  // The check that reads a part back notices each kind of change.
  const std::string part = samples.bytes("out/libk.so");
  const binary::Module module = samples.read("out/libk.so").modules.at(1);
  EXPECT_EQ(size::difference_on({90}, whole, part), "");
  EXPECT_THAT(size::difference_on({75}, whole, part), HasSubstr("7.5 (Turing"));
  for (const std::uint64_t at : {std::uint64_t{9}, module.offset - 1,
                                 module.offset + module.stored_bytes() / 2, std::uint64_t{part.size() - 1}}) {
    std::string changed = part;
    changed[at] ^= 1;
    EXPECT_NE(size::difference_on({90}, whole, changed), "") << at;
  }

  const std::string mark = samples.read("libk.so", {.marks = true}).modules.at(1).mark;
  EXPECT_THAT(thin({90}, {.nvidia_marks = {mark}}).files, IsEmpty());
  const audit::Origins origins = thin({120}, {.origins = {{mark, {"kernel.cu"}}}}).origins;
  EXPECT_THAT(images_in("out/libk.a"), ElementsAre("compute_75"));
  EXPECT_THAT(origins.at(samples.read("out/libk.a", {.marks = true}).modules.at(0).mark),
              ElementsAre("kernel.cu"));
}

TEST_F(Thinning, LeavesRelocatableCodeForTheDriverToLink) {
  samples.make("nvcc -shared -rdc=true -Xcompiler=-fPIC kernel.cu -o librdc.so" + three_images);
  offer("librdc.so", samples.bytes("librdc.so"));
  thin({90});
  const std::vector<binary::Module> before = samples.read("librdc.so").modules;
  const std::vector<binary::Module> after = samples.read("out/librdc.so").modules;
  ASSERT_EQ(after.size(), before.size());
  EXPECT_TRUE(has(after, binary::Linkage::relocatable, &binary::Module::linkage));
  for (std::size_t i = 0; i < after.size(); ++i) {
    if (after[i].linkage == binary::Linkage::relocatable) {
      EXPECT_EQ(after[i], before[i]);
    } else {
      EXPECT_THAT(targets_in(after[i]), ElementsAre(HasSubstr("sm_90")));
    }
  }
}

TEST_F(Thinning, WorksOnADllUnlessItIsSigned) {
  samples.make_windows_files();
  std::string dll = samples.bytes("kernel.dll");
  const std::uint64_t checksum = samples.read("kernel.dll").checksum_offset;
  ASSERT_NE(dll.substr(checksum, 4), std::string(4, '\0'));
  offer("kernel.dll", dll);
  offer("dll.obj", samples.bytes("dll.obj"));
  dll[checksum - 64 + 112 + 4 * 8] = 8;  // The fifth of the header's directories holds the certificates.
  offer("signed.dll", dll);
  EXPECT_THAT(thin({86}).files, ElementsAre("kernel.dll"));
  EXPECT_THAT(images_in("out/kernel.dll"), ElementsAre("sm_86", "sm_80"));
  EXPECT_THAT(samples.must_run({"x86_64-w64-mingw32-objdump", "-p", "out/kernel.dll"}),
              AllOf(HasSubstr("CheckSum\t\t00000000"), HasSubstr("cublasCreate_v2")));
}

}  // namespace
}  // namespace cuship::test
