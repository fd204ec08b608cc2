#include "host/cgroups.hpp"
#include "host/checkup.hpp"
#include "host/windows_limits.hpp"
#include "support/support.hpp"

namespace cuship::test {
namespace {

constexpr std::uint64_t gib = 1ULL << 30;

/// The kernel's files on a machine with 32 GiB, half of it available.
class Kernel : public ::testing::Test {
 protected:
  void mount(const std::string& mounts, const std::string& groups) const {
    scratch.write("proc/meminfo",
                  "MemTotal:       33554432 kB\nMemFree: 1 kB\nMemAvailable:   16777216 kB\n");
    scratch.write("proc/self/mountinfo", "21 1 8:1 / / rw - ext4 /dev/sda1 rw\n" + mounts);
    scratch.write("proc/self/cgroup", groups);
  }
  void mount_unified(const std::string& group) const {
    mount("30 21 0:26 / /sys/fs/cgroup rw shared:4 - cgroup2 cgroup2 rw,nsdelegate\n", "0::" + group + "\n");
  }
  void set(const std::string& file, const std::string& value) const {
    scratch.write("sys/fs/cgroup/" + file, value + "\n");
  }
  host::Resources probe(int processors = 16) const {
    return host::linux_resources(scratch.path(), processors);
  }

  Scratch scratch;
};

}  // namespace

TEST_F(Kernel, WithoutLimitsTheMachineDecides) {
  mount_unified("/a");
  set("a/cpu.max", "max 100000");
  set("a/memory.max", "max");
  EXPECT_EQ(probe().cores, 16);
  EXPECT_EQ(probe().memory, 16 * gib);
}

TEST_F(Kernel, TheTightestAncestorHolds) {
  mount_unified("/a/b/c");
  set("a/cpu.max", "800000 100000");
  set("a/b/cpu.max", "250000 100000");
  set("a/b/c/cpu.max", "600000 100000");
  set("a/memory.max", std::to_string(8 * gib));
  set("a/memory.current", std::to_string(5 * gib));
  set("a/b/c/memory.max", std::to_string(4 * gib));
  EXPECT_EQ(probe().cores, 3);
  EXPECT_THAT(probe().cores_reason, HasSubstr("2.5 CPUs"));
  EXPECT_EQ(probe().memory, 3 * gib);
  EXPECT_EQ(probe(2).cores, 2);
}

TEST_F(Kernel, CachedFilesCountAsFree) {
  mount_unified("/");
  set("memory.high", std::to_string(4 * gib));
  set("memory.current", std::to_string(4 * gib));
  set("memory.stat",
      "anon 1\ninactive_file " + std::to_string(2 * gib) + "\nactive_file " + std::to_string(gib));
  EXPECT_EQ(probe().memory, 3 * gib);
}

TEST_F(Kernel, AFullGroupIsNotMistakenForUnknown) {
  mount_unified("/");
  set("memory.max", std::to_string(gib));
  set("memory.current", std::to_string(2 * gib));
  set("cpu.max", "10000 100000");
  EXPECT_EQ(probe().memory, 1U);
  EXPECT_EQ(probe().cores, 1);
}

TEST_F(Kernel, Version1InAContainerThatMountsOnlyItsSubtree) {
  mount(
      "31 21 0:27 /docker/x /sys/fs/cgroup/cpu,cpuacct rw - cgroup cgroup rw,cpu,cpuacct\n"
      "32 21 0:28 /docker/x /sys/fs/cgroup/cpuset rw - cgroup cgroup rw,cpuset\n"
      "33 21 0:29 /docker/x /sys/fs/cgroup/memory rw - cgroup cgroup rw,memory\n",
      "3:cpuset:/other\n2:cpu,cpuacct:/docker/x\n1:memory:/docker/x/job\n");
  set("cpu,cpuacct/cpu.cfs_quota_us", "400000");
  set("cpu,cpuacct/cpu.cfs_period_us", "100000");
  set("memory/memory.limit_in_bytes", "9223372036854771712");
  set("memory/job/memory.limit_in_bytes", std::to_string(6 * gib));
  set("memory/job/memory.usage_in_bytes", std::to_string(3 * gib));
  set("memory/job/memory.stat", "inactive_file 5\ntotal_inactive_file " + std::to_string(gib));
  EXPECT_EQ(probe().cores, 4);
  EXPECT_EQ(probe().memory, 4 * gib);
  set("cpu,cpuacct/cpu.cfs_quota_us", "-1");
  EXPECT_EQ(probe().cores, 16);
}

TEST(WindowsLimits, EveryProcessorGroupCountsUnlessAJobCapsIt) {
  host::WindowsLimits limits{.processors = 96, .available_memory = 64 * gib, .available_commit = 80 * gib};
  EXPECT_EQ(host::windows_resources(limits).cores, 96);
  EXPECT_EQ(host::windows_resources(limits).memory, 64 * gib);
  limits.cpu_rate = 1000;
  limits.job_memory = 8 * gib;
  EXPECT_EQ(host::windows_resources(limits).cores, 10);
  EXPECT_EQ(host::windows_resources(limits).memory, 8 * gib);
  limits.affinity = 4;
  limits.available_commit = 2 * gib;
  EXPECT_EQ(host::windows_resources(limits).cores, 4);
  EXPECT_EQ(host::windows_resources(limits).memory, 2 * gib);
}

TEST(Machine, HasCoresMemoryAndDiskForAFolderNotYetMade) {
  const Scratch scratch;
  EXPECT_GE(host::probe_resources().cores, 1);
  EXPECT_GT(host::probe_resources().memory, 1'000'000U);
  EXPECT_GT(host::free_disk(scratch / "not/yet").value_or(0), 0U);
}

TEST(Checkup, NamesOldAndMissingPrograms) {
  host::Programs programs{.cmake = host::Program{"cmake", {{3, 24, 1}}},
                          .ccache = host::Program{"ccache", {{3, 7}}},
                          .compiler = host::Compiler{}};
  const Findings findings = host::check_programs(programs, true);
  ASSERT_THAT(rules_of(findings), ElementsAre("tool-missing", "cmake-version", "ccache-version"));
  EXPECT_EQ(findings[1].severity, Severity::warning);
  EXPECT_THAT(rules_of(host::check_programs(programs, false)), ElementsAre("ccache-version"));
  programs.ccache->version = {{4, 14}};
  EXPECT_THAT(host::check_programs(programs, false), IsEmpty());
}

TEST(Checkup, WeighsDiskMemoryAndTheCacheFolder) {
  const Scratch scratch;
  EXPECT_THAT(host::check_disk("c", 50 * gib), IsEmpty());
  EXPECT_EQ(host::check_disk("c", 5 * gib).at(0).severity, Severity::warning);
  EXPECT_TRUE(has_errors(host::check_disk("c", gib / 2)));
  EXPECT_THAT(rules_of(host::check_memory({.cores = 16, .memory = 4 * gib})), ElementsAre("low-memory"));
  EXPECT_THAT(host::check_writable(scratch / "new/cache"), IsEmpty());
  EXPECT_TRUE(fs::is_empty(scratch.path()));
  EXPECT_TRUE(has_errors(host::check_writable(scratch.write("file", "") / "cache")));
}

}  // namespace cuship::test
