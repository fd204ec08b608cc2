// A program under `cuship exec` has the streams, signals and loader that it has without it.

#include "base/quoting.hpp"
#include "e2e/in_place.hpp"

namespace cuship::test {
namespace {

class SameProcess : public ::testing::Test {
 protected:
  /// What bash prints for `script`, in which $W is nothing, or else `cuship exec --`.
  std::string printed_by(const std::string& script, bool with_cuship) const {
    Command command = scratch.cuship_command(
        {}, {{"W", with_cuship ? to_text(program()) + " exec --" : ""}, {"TERM", "xterm"}});
    command.argv = {"bash", "-c", script};
    command.timeout_seconds = 120;
    return run(command).output;
  }

  /// The second run with cuship meets what the first has stored.
  void expect_everywhere(const std::string& script, const ::testing::Matcher<std::string>& right) const {
    const std::string plain = printed_by(script, false);
    EXPECT_THAT(plain, right) << script;
    for (const char* cache : {"cold", "warm"})
      EXPECT_EQ(printed_by(script, true), plain) << cache << ": " << script;
  }

  const Scratch scratch{};
};

/// Runs a line of bash on a terminal, and presses Ctrl-C once the file `ready` exists.
constexpr const char* pressing_ctrl_c = R"(import os, pty, sys, time
child, terminal = pty.fork()
if not child:
    os.execvp("bash", ["bash", "-c", sys.argv[1]])
while not os.path.exists("ready"):
    time.sleep(0.02)
time.sleep(0.3)
os.remove("ready")
os.write(terminal, b"\x03")
try:
    while os.read(terminal, 999):
        pass
except OSError:
    pass
os.waitpid(child, 0)
)";

}  // namespace

TEST_F(SameProcess, ReadsTheSameInput) {
  scratch.write("a.c", "int main(void) { return VALUE; }\n");
  scratch.write("r.cu", "#include <cstdio>\nint main() { putchar(getchar()); }\n");
  expect_everywhere("$W cat <(echo 5)", "5\n");
  expect_everywhere(
      "for v in 6 7; do echo \"#define VALUE $v\" | $W gcc -include /dev/stdin -c a.c; gcc a.o; ./a.out; "
      "echo $?; done",
      "6\n7\n");
  expect_everywhere(
      "for v in 6 7; do $W gcc @<(echo -DVALUE=$v) -DVALUE=8 -w -c a.c; gcc a.o; ./a.out; echo $?; done",
      Not(IsEmpty()));
  expect_everywhere(
      "for v in 6 7; do $W gcc -DVALUE=$v -xc -c - -o a.o <a.c; gcc a.o; ./a.out; echo $?; done", "6\n7\n");
  expect_everywhere("echo 7 | $W nvcc -arch=compute_80 --run r.cu", "7");
}

TEST_F(SameProcess, EndsWithTheSameStatus) {
  scratch.write("no-first-line", "exit 3\n");
  expect_everywhere("$W no-such-program; echo $?", "127\n");
  expect_everywhere("chmod -x no-first-line; $W ./no-first-line; echo $?", "126\n");
  expect_everywhere("chmod +x no-first-line; $W ./no-first-line; echo $?", "3\n");
  expect_everywhere(
      R"(python3 -c 'import subprocess, sys; print(subprocess.call(sys.argv[1:]))' $W sh -c 'kill -USR1 $$')",
      "-10\n");
  expect_everywhere("mkdir gone; cd gone; $W rmdir ../gone; echo $?", "0\n");
  expect_everywhere("TMPDIR=/no/such/folder $W true; echo $?", "0\n");
}

TEST_F(SameProcess, CleansUpAfterCtrlCAndStopsAShellsLoop) {
  scratch.write("press.py", pressing_ctrl_c);
  scratch.write("job.sh", "trap 'sleep 1; echo cleaned >log; exit 5' INT; touch ready; sleep 20\n");
  expect_everywhere(R"(python3 press.py "$W sh job.sh; echo \$? >>log"; cat log; rm log)", "cleaned\n5\n");
  expect_everywhere(
      R"(python3 press.py "for i in 1; do $W sh -c 'touch ready; sleep 20'; touch log; done"; rm log || echo stopped)",
      "stopped\n");
}

TEST_F(SameProcess, GetsASignalThatWasSentToItAlone) {
  scratch.write("job.sh", "trap 'echo cleaned; exit 5' TERM; touch ready; while :; do sleep .1; done\n");
  expect_everywhere("$W sh job.sh & until rm ready; do sleep .1; done; kill $!; wait $!; echo $?",
                    "cleaned\n5\n");
}

TEST_F(SameProcess, ColoursACompilersMessagesOnlyOnATerminal) {
  scratch.write("a.c", "int main(void) { int unused; }\n");
  scratch.write("k.cu", "__global__ void k() { int unused; }\n");
  for (const std::string compile : {"gcc -Wall -c a.c", "clang -Wall -c a.c", "nvcc -c k.cu"}) {
    expect_everywhere("script -qec \"$W sh -c '" + compile + "' | cat\" /dev/null | sed '/^cuship:/,$d'",
                      AllOf(HasSubstr("unused"), HasSubstr("\033[")));
    expect_everywhere("$W sh -c '" + compile + " 2>&1'", AllOf(HasSubstr("unused"), Not(HasSubstr("\033["))));
  }
}

TEST_F(SameProcess, RunsASanitizersProgramWithItsOwnOptions) {
  scratch.write("own.c", R"(const char* __asan_default_options(void) { return "exitcode=9"; }
int main(int count, char** words) { int few[1] = {0}; return few[count]; })");
  scratch.write("usual.c", "int main(void) { return 4; }");
  scratch.must_run(
      {"sh", "-c", "gcc -fsanitize=address own.c -o own && gcc -fsanitize=address usual.c -o usual"});
  expect_everywhere("$W ./own; echo $?; ASAN_OPTIONS=detect_leaks=0 $W ./usual 2>&1; echo $?", "9\n4\n");
}

TEST_F(SameProcess, HasNoLineFromTheLoader) {
  expect_everywhere("$W ldd /bin/true | cut -d '(' -f 1", HasSubstr("libc.so"));
#ifdef __x86_64__
  expect_everywhere("$W /lib32/libc.so.6 2>&1", ::testing::StartsWith("GNU C Library"));
#endif
  // Only root can become another user. For the others, the libraries' permissions stand for that.
  expect_everywhere(
      "if ((UID == 0)); then $W setpriv --reuid 65534 --regid 65534 --clear-groups echo ran 2>&1; else "
      R"($W sh -c 'find ${LD_PRELOAD%%/\$*} -maxdepth 1 -name "*.so" ! -perm -o+r; echo ran'; fi)",
      "ran\n");
}

TEST_F(SameProcess, MayOutliveTheCommand) {
  scratch.write("k.cu", "__global__ void k() {}\n");
  scratch.write("late.sh",
                "until rm go 2>/dev/null; do sleep .1; done; nvcc -c k.cu; echo $?; touch ended\n");
  expect_everywhere(
      "$W sh -c 'sh late.sh >log 2>&1 &'; touch go; until rm ended; do sleep .1; done; cat log; rm -v k.o",
      "0\nremoved 'k.o'\n");
}

}  // namespace cuship::test
