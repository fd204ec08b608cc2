// Makes up releases with faults, and requires that the audit fails exactly those that the real loader
// refuses.

#include <fmt/format.h>

#include <random>

#include "audit/loader/loadability.hpp"
#include "audit/scan/scan.hpp"
#include "support/support.hpp"

namespace cuship::test {
namespace {

/// A program uses liba, which uses libb, which uses libd. Each library X has the function X_f in its version
/// X_1, and the function X_g and the variable X_v in X_2.
class RandomRelease {
 public:
  explicit RandomRelease(std::int64_t seed) : random_(static_cast<unsigned>(seed)) {
    Strings compile = {"cc", "-c", "-fPIC"};
    const auto add_source = [&](const std::string& name, const std::string& text) {
      scratch_.write(name, text);
      compile.push_back(name);
    };
    for (const std::string x : {"a", "b", "d"}) {
      add_source(x + "_f.c", fmt::format("int {}_f(void) {{ return 0; }}", x));
      add_source(x + "_g.c", fmt::format("int {0}_v; int {0}_g(void) {{ return 0; }}", x));
      add_source(
          x + "_use.c",
          fmt::format("int {0}_f(void), {0}_g(void); int use_{0}(void) {{ return {0}_f() + {0}_g(); }}", x));
      scratch_.write(x + "_whole.map", fmt::format("{0}_1 {{ {0}_f; }}; {0}_2 {{ {0}_g; {0}_v; }};", x));
      scratch_.write(x + "_old.map", fmt::format("{0}_1 {{ {0}_*; }};", x));
      scratch_.write(x + "_moved.map", fmt::format("{0}_1 {{ {0}_*; }}; {0}_2 {{ }};", x));
    }
    add_source("libc_use.c", "int puts(const char*); int use_libc(void) { return puts(\"\"); }");
    scratch_.must_run(compile);
    scratch_.write("calls.c", "int a_f(void), a_g(void); int main(void) { return a_f() + a_g(); }");
    scratch_.write("reads.c", "extern int a_v; int main(void) { return a_v; }");
    make("cc -c calls.c reads.c");
    libc_ = trim(scratch_.must_run({"cc", "-print-file-name=libc.so.6"}));
    fs::copy_file("/bin/true", scratch_ / "program");
  }

  /// Fills the tree anew.
  void draw() {
    story.clear();
    for (const char* folder : {"tree", "tree/bin", "tree/lib", "tree/store"}) scratch_.make_empty(folder);
    ship_library("d", "");
    ship_library("b", "d_use.o " + (once_in(8) ? "" : std::string("libd.so")));
    ship_library("a", "b_use.o " + (once_in(8) ? "" : std::string("libb.so")) + pick({"", "", " libd.so"}));
    make("cc " + pick({"calls.o", "reads.o"}) + " -Wl,--no-as-needed,--allow-shlib-undefined liba.so " +
         pick({"", "", "libb.so", "libd.so"}) + " -Wl," + replace_all(search_path(), " ", ",") +
         " -o tree/bin/tool");
  }

  bool loads() const {
    return run({.argv = {to_text(tree() / "bin/tool")}, .env = {{"LD_BIND_NOW", "1"}}, .inherit_env = false})
        .ok();
  }
  fs::path tree() const { return scratch_ / "tree"; }

  std::string story;  ///< What was done to make the tree.

 private:
  std::string pick(const Strings& choices) { return choices[random_() % choices.size()]; }
  bool once_in(unsigned times) { return random_() % times == 0; }

  void make(const std::string& line) {
    story += line + "\n";
    scratch_.must_run(split(line, " "));
  }

  std::string search_path() {
    const std::string good =
        pick({"$ORIGIN:$ORIGIN/../lib:$ORIGIN/../bin", "${ORIGIN}/../bin:$ORIGIN/../lib/"});
    const std::string entries =
        once_in(3) ? pick({"", "$ORIGIN", "$ORIGIN/../lib", "$ORIGIN/../none/../lib"}) : good;
    return pick({"--enable-new-dtags", "--disable-new-dtags"}) +
           (entries.empty() ? "" : " -rpath " + entries);
  }

  /// Links libX.so for the others to be linked against, and ships that or something else in its place.
  void ship_library(const std::string& x, const std::string& uses) {
    const std::string name = "lib" + x + ".so";
    const std::string start =
        fmt::format("ld -shared -soname {} {} {}_f.o {} ", name, search_path(), x, uses);
    const std::string whole = x + "_g.o --version-script " + x + "_whole.map";
    make(start + (once_in(5) ? x + "_g.o" : whole) + " -o " + name);
    const std::string folder = pick({"tree/bin/", "tree/lib/", "tree/lib/"});
    const std::string fault = once_in(4) ? pick({"absent", "text", "program", "folder", "old", "moved",
                                                 "lacking", "plain", "plain with libc"})
                                         : "";
    const bool is_linked = once_in(4) && fault != "absent";
    const std::string place = (is_linked ? "tree/store/" : folder) + name;
    story += place + " for " + folder + ": " + fault + "\n";
    if (is_linked) fs::create_symlink("../store/" + name, scratch_ / (folder + name));
    if (fault == "folder")
      fs::create_directory(scratch_ / ((folder == "tree/bin/" ? "tree/lib/" : "tree/bin/") + name));
    if (fault.empty() || fault == "folder" || fault == "program")
      fs::copy_file(scratch_ / (fault == "program" ? fault : name), scratch_ / place);
    if (fault == "text") scratch_.write(place, name + ".1");
    const Environment inputs = {{"old", x + "_g.o --version-script " + x + "_old.map"},
                                {"moved", x + "_g.o --version-script " + x + "_moved.map"},
                                {"lacking", "--undefined-version --version-script " + x + "_whole.map"},
                                {"plain", x + "_g.o"},
                                {"plain with libc", x + "_g.o libc_use.o " + libc_}};
    if (inputs.contains(fault)) make(start + inputs.at(fault) + " -o " + place);
  }

  const Scratch scratch_;
  std::mt19937 random_;
  std::string libc_;
};

}  // namespace

TEST(Loadability, AgreesWithTheRealLoader) {
  RandomRelease release(number_in("CUSHIP_TEST_SEED", 5));
  const std::int64_t rounds = number_in("CUSHIP_TEST_ROUNDS", 60);
  std::int64_t loaded = 0;
  for (int round = 0; round < rounds; ++round) {
    release.draw();
    const bool loads = release.loads();
    const audit::Inventory inventory = audit::scan({release.tree()});
    Findings errors = errors_in(audit::check_loadability(inventory).findings);
    append(errors, inventory.findings);
    ASSERT_EQ(errors.empty(), loads) << "round " << round << "\n"
                                     << release.story << (errors.empty() ? "" : to_string(errors.front()));
    loaded += loads ? 1 : 0;
  }
  EXPECT_GT(loaded, rounds / 10);
  EXPECT_LT(loaded, rounds - rounds / 10);
}

}  // namespace cuship::test
