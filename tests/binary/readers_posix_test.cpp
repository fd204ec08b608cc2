#include "binary/amd_code.hpp"
#include "binary/samples.hpp"

namespace cuship::test {

using binary::Linkage;

TEST(Readers, SeeSuffixesSourcesAndCodecsFromCuda13) {
  const Samples samples;
  samples.make(
      "nvcc -fatbin kernel.cu -o k.fatbin -compress-mode=size -gencode arch=compute_75,code=sm_90 "
      "-gencode arch=compute_120f,code=sm_120 -gencode arch=compute_90a,code=[sm_90a,compute_90a]");
  const binary::Module module = samples.read("k.fatbin").modules.at(0);
  EXPECT_THAT(targets_in(module), ElementsAre("compute_90a", "sm_120f", "sm_90 from compute_75", "sm_90a"));
  EXPECT_EQ(module.name, "demo::fill");
  for (const binary::Image& image : module.images) {
    EXPECT_EQ(image.codec, binary::Codec::zstd);
    EXPECT_EQ(image.unknown_flags, 0U);
    EXPECT_EQ(image.ptx_isa.part(0), image.type == binary::ImageType::ptx ? 9 : 0);
  }
  const binary::Module shallow = samples.read("k.fatbin", {.depth = binary::Depth::headers}).modules.at(0);
  EXPECT_THAT(targets_in(shallow), Contains("sm_90"));
}

TEST(Readers, SeeSourcesThroughLz4FromCuda12) {
  const Samples samples;
  samples.make_with_12_4(
      "-c kernel.cu -Xfatbin=-compress-all -gencode arch=compute_75,code=[sm_90,compute_75]");
  const binary::Module module = samples.read("kernel.o").modules.at(0);
  EXPECT_THAT(targets_in(module), ElementsAre("compute_75", "sm_90 from compute_75"));
  EXPECT_EQ(module.section, ".nv_fatbin");
  for (const binary::Image& image : module.images) {
    EXPECT_EQ(image.codec, binary::Codec::lz4);
    EXPECT_EQ(to_string(image.ptx_isa), image.type == binary::ImageType::ptx ? "8.4" : "");
  }
}

TEST(Readers, FindTheSourceBehindALargeSymbolTable) {
  const Samples samples;
  std::string ptx = ".version 8.0\n.target sm_75\n.address_size 64\n.visible .entry k() { ret; }\n";
  for (int index = 0; index < 3000; ++index) {
    ptx += ".visible .global .u32 v" + std::string(60, 'x') + std::to_string(index * 7919) + ";\n";
  }
  samples.write("many.ptx", ptx);
  samples.make("nvcc -fatbin many.ptx -compress-mode=size -gencode arch=compute_75,code=[sm_80,sm_90]");
  const binary::Module module = samples.read("many.fatbin").modules.at(0);
  EXPECT_GT(module.images.at(0).unpacked_bytes, 256U << 10);
  EXPECT_THAT(targets_in(module), ElementsAre("sm_80 from compute_75", "sm_90 from compute_75"));
}

TEST(Readers, ReadBareCubinsOfBothAbis) {
  const Samples samples;
  samples.make("nvcc -cubin -arch=sm_90a kernel.cu -o new.cubin");
  samples.make_with_12_4("-cubin -arch=sm_90a kernel.cu -o old.cubin");
  samples.make("nvcc -cubin -gencode arch=compute_80,code=sm_120 kernel.cu -o plain.cubin");
  EXPECT_THAT(targets_in(samples.read("new.cubin").modules.at(0)), ElementsAre("sm_90a"));
  EXPECT_THAT(targets_in(samples.read("old.cubin").modules.at(0)), ElementsAre("sm_90a"));
  EXPECT_THAT(targets_in(samples.read("plain.cubin").modules.at(0)), ElementsAre("sm_120 from compute_80"));
}

TEST(Readers, TellWholeLinkedAndRelocatableModulesApart) {
  const Samples samples;
  samples.write("host.cu", "int host_only() { return 1; }\n");
  samples.make("nvcc -Xcompiler=-fPIC -arch=sm_86 -c host.cu");
  samples.make("nvcc -Xcompiler=-fPIC -arch=sm_80 -dc kernel.cu");
  samples.make("nvcc -Xcompiler=-fPIC -arch=sm_80 -dlink kernel.o -o link.o");
  samples.make("c++ -shared host.o kernel.o link.o -o libk.so");
  const binary::Binary library = samples.read("libk.so");
  ASSERT_EQ(library.modules.size(), 3U);
  EXPECT_EQ(library.modules[0].linkage, Linkage::whole);
  EXPECT_FALSE(library.modules[0].has_kernels);
  EXPECT_EQ(library.modules[1].linkage, Linkage::linked);
  EXPECT_THAT(library.modules[1].parts, ElementsAre(2));
  EXPECT_THAT(targets_in(library.modules[1]), ElementsAre("sm_80"));
  EXPECT_THAT(targets_in(library.modules[2]), ElementsAre("compute_80", "sm_80"));

  // An odd-sized first member puts the others off their alignment.
  samples.write("odd.txt", "odd");
  fs::rename(samples / "kernel.o", samples / "an-object-with-a-long-name.o");
  samples.make("nvcc -arch=sm_90 -dc host.cu -o unlinked.o");
  samples.make("ar rcs libk.a odd.txt an-object-with-a-long-name.o link.o unlinked.o");
  const binary::Binary archive = samples.read("libk.a");
  ASSERT_EQ(archive.modules.size(), 3U);
  EXPECT_EQ(archive.modules[0].member, "an-object-with-a-long-name.o");
  EXPECT_THAT(archive.modules[1].parts, ElementsAre(0));

  std::string wiped = samples.bytes("libk.so");
  const std::size_t length = library.modules[1].offset - library.modules[0].offset;
  wiped.replace(library.modules[0].offset, length, length, '\0');
  EXPECT_THAT(binary::read_binary(wiped).value().problems,
              ElementsAre("it registers 3 fatbins, and holds 2"));
}

TEST(Readers, KeepLtoIrAndReportCodeThatHostLtoHides) {
  const Samples samples;
  samples.make("nvcc -dc kernel.cu -gencode arch=compute_80,code=lto_80 -o device.o");
  EXPECT_THAT(targets_in(samples.read("device.o").modules.at(0)), ElementsAre("lto_80"));
  samples.make("nvcc -c kernel.cu -Xcompiler=-flto -o host.o");
  EXPECT_THAT(samples.read("host.o").problems, ElementsAre(HasSubstr("link-time optimisation")));
}

TEST(Readers, FindContainersInDataAndWithoutASectionTable) {
  const Samples samples;
  samples.make("nvcc -fatbin -arch=sm_80 kernel.cu");
  samples.write("data.s", ".section .rodata\n.byte 1\n.incbin \"kernel.fatbin\"\n");
  samples.make("cc -shared -nostdlib data.s -Wl,-soname,libdata.so -o libdata.so");
  const binary::Module module = samples.read("libdata.so").modules.at(0);
  EXPECT_EQ(module.section, ".rodata");
  EXPECT_FALSE(module.registered);

  std::string stripped = samples.bytes("libdata.so");
  stripped.replace(40, 8, 8, '\0');  // The offset of the section table.
  const binary::Binary bare = binary::read_binary(stripped).value();
  EXPECT_TRUE(bare.modules.at(0).registered);
  EXPECT_EQ(bare.soname, "libdata.so");
}

TEST(Readers, SeeAmdTargetsInACompressedBundleWhateverItsWindow) {
  const Scratch scratch;
  for (const std::size_t padding : {0, 1000, 3'000'000}) {
    scratch.write("bundle",
                  "__CLANG_OFFLOAD_BUNDLE__ hipv4-amdgcn-amd-amdhsa--gfx906 " + std::string(padding, '.'));
    // From a pipe, zstd does not know the size, and keeps the window that it was given.
    for (const char* command : {"zstd -qf bundle -o frame", "cat bundle | zstd -q --long=31 >frame"}) {
      scratch.must_run({"sh", "-c", command});
      EXPECT_THAT(binary::amd_targets_in("CCOB and its sizes" + read_file(scratch / "frame")),
                  ElementsAre("gfx906"))
          << padding << command;
    }
  }
}

TEST(Readers, ReadWindowsFiles) {
  const Samples samples;
  samples.make_windows_files();
  const binary::Binary dll = samples.read("kernel.dll");
  EXPECT_EQ(dll.role, binary::Role::shared_library);
  EXPECT_EQ(dll.os, Os::windows);
  EXPECT_EQ(dll.cpu, "x64");
  EXPECT_EQ(dll.soname, "kernel.dll");
  EXPECT_THAT(dll.imports, ElementsAre(binary::Import{"cublas64_13.dll"}));
  EXPECT_EQ(dll.modules.at(0).section, ".nv_fatb");
  EXPECT_EQ(dll.modules.at(0).linkage, Linkage::whole);
  EXPECT_EQ(dll.modules.at(1).linkage, Linkage::linked);

  samples.make("x86_64-w64-mingw32-ar rcs kernel.lib big.obj");
  for (const char* name : {"kernel.dll", "dll.obj", "big.obj", "kernel.lib"}) {
    const binary::Binary file = samples.read(name);
    ASSERT_EQ(file.modules.size(), 2U) << name;
    EXPECT_TRUE(file.modules[0].registered) << name;
    EXPECT_THAT(targets_in(file.modules[0]), ElementsAre("sm_86")) << name;
    EXPECT_THAT(targets_in(file.modules[1]), ElementsAre("compute_80", "sm_80")) << name;
  }
}

TEST(Readers, ReadWhatAnElfFileNeeds) {
  const Samples samples;
  samples.write("a.c", "#include <sys/random.h>\nint main(void) { char c; return getrandom(&c, 1, 0); }\n");
  samples.make(
      "cc -shared -fPIC a.c -o liba.so "
      "-Wl,-soname,liba.so.1,--default-symver,--enable-new-dtags,-rpath,$ORIGIN:/opt");
  samples.make("cc a.c -o program -Wl,--disable-new-dtags,-rpath,/old");
  const binary::Binary library = samples.read("liba.so");
  EXPECT_EQ(library.role, binary::Role::shared_library);
  EXPECT_EQ(library.soname, "liba.so.1");
  EXPECT_EQ(library.runpath, "$ORIGIN:/opt");
  EXPECT_THAT(library.imports, Contains(binary::Import{"libc.so.6"}));
  EXPECT_THAT(library.version_needs, Contains(binary::VersionNeed{"libc.so.6", "GLIBC_2.25", "getrandom"}));
  EXPECT_THAT(library.versions_defined, Contains("liba.so.1"));
  const binary::Binary program = samples.read("program");
  EXPECT_EQ(program.role, binary::Role::executable);
  EXPECT_EQ(program.rpath, "/old");
  EXPECT_FALSE(program.runpath);

  samples.make("objcopy --only-keep-debug liba.so liba.debug");
  EXPECT_THAT(samples.read("liba.debug").imports, IsEmpty());
  samples.make("ar rcT thin.a liba.so");
  EXPECT_THAT(error_from([&] { samples.read("thin.a"); }).what(), HasSubstr("thin archive"));
}

TEST(Readers, NoticeThatA32BitDllHasLostItsFatbin) {
  const Samples samples;
  samples.write("lost.s", ".section .nvFatBinSegment, \"dw\"\n.long 0x466243B1, 1, 0, 0\n.text\nret\n");
  samples.make("x86_64-w64-mingw32-as --32 lost.s -o lost.obj");
  samples.make("lld-link /dll /noentry /machine:x86 /safeseh:no /out:lost.dll lost.obj");
  EXPECT_THAT(samples.read("lost.dll").problems, ElementsAre("it registers 1 fatbin, and holds 0"));
}

}  // namespace cuship::test
