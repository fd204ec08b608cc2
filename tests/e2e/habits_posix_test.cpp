// What people expect of any command-line tool: help, a man page, explanations and completion.

#include "e2e/project.hpp"

namespace cuship::test {
namespace {

TEST(Help, IsThereForEachCommandAndAsAManPage) {
  const Scratch scratch;
  EXPECT_THAT(scratch.cuship({"help", "github", "publish"}).output, HasSubstr("--dry-run"));
  EXPECT_EQ(scratch.cuship({"help", "build"}).output, scratch.cuship({"build", "--help"}).output);
  EXPECT_THAT(scratch.cuship({"help"}).output, HasSubstr("explain"));
  EXPECT_THAT(scratch.cuship({"help", "biuld"}).errors, HasSubstr("did you mean 'build'?"));
  EXPECT_THAT(scratch.cuship({"help", "gate-crossed"}).errors, HasSubstr("cuship explain gate-crossed"));
  EXPECT_THAT(scratch.cuship({"-V"}).output, StartsWith("cuship 0."));
  EXPECT_THAT(
      scratch.cuship({"help", "--man"}).output,
      AllOf(StartsWith(".TH CUSHIP 1"), HasSubstr("cuship github publish"), HasSubstr("\\-\\-trace FILE")));
}

TEST(Explain, KnowsEveryRuleAndWhetherItCanBeAccepted) {
  const Scratch scratch;
  for (const rule_table::Row& row : rule_table::rows) {
    if (row.name.empty()) continue;
    const std::string text = scratch.cuship({"explain", std::string(row.name)}).output;
    EXPECT_THAT(text, AllOf(::testing::ContainsRegex("What to do\n  [A-Z]"), Not(HasSubstr("]("))))
        << row.name;
    EXPECT_EQ(contains(text, "- {rule: " + std::string(row.name)), (row.traits & rule_table::acceptable) != 0)
        << row.name;
  }
  EXPECT_THAT(scratch.cuship({"explain", "[Gate-Crossed]"}).output,
              AllOf(HasSubstr("other side of a gate"), HasSubstr("docs/gates.md")));
  EXPECT_THAT(scratch.cuship({"explain", "gate-crosed"}).errors, HasSubstr("did you mean 'gate-crossed'?"));
  EXPECT_THAT(scratch.cuship({"explain"}).output, HasSubstr("wheel-size"));
}

TEST(Verify, TakesAnArchiveBesideItsManifestOrAFolder) {
  const Scratch scratch;
  const Project project(scratch);
  project.small_program();
  project.matrix("formats: [tar, zip]");
  const fs::path out = to_path(project.must_build().variant["manifest"].get<std::string>()).parent_path();
  const std::string zip = to_text(out / "p-1-v.zip");
  EXPECT_EQ(scratch.cuship({"verify", to_text(out)}).output, "p-1-v.tar: OK\np-1-v.zip: OK\n");
  fs::remove(scratch.path() / out / "p-1-v.tar");
  EXPECT_EQ(scratch.cuship({"verify", zip}).output, "p-1-v.zip: OK\n");
  EXPECT_THAT(scratch.cuship({"verify", to_text(out)}).errors, HasSubstr("[asset-missing]"));
  append_to_file(scratch / zip, "x");
  EXPECT_THAT(scratch.cuship({"verify", zip}).errors, HasSubstr("[asset-differs]"));
  fs::rename(scratch / zip, scratch / "alone.zip");
  const ProcessResult alone = scratch.cuship({"verify", "alone.zip"});
  EXPECT_EQ(alone.exit_code, 2);
  EXPECT_THAT(alone.errors, HasSubstr("no manifest beside this file"));
}

TEST(Completions, BashCompletesCommandsOptionsAndTheirValues) {
  const Scratch scratch;
  scratch.write("m.yaml", "project: {name: p}\nvariants: [{name: linux-a}, {name: linux-b}, {name: other}]");
  const auto complete = [&](const Strings& words) {
    Strings argv = {"bash", "-c",
                    R"sh(source <("$0" completions bash); COMP_WORDS=("$0" "$@"); COMP_CWORD=$#
                         _cuship "$0" "${!#}"; echo "${COMPREPLY[*]}")sh",
                    to_text(program())};
    argv.insert(argv.end(), words.begin(), words.end());
    return std::string(trim(scratch.must_run(argv)));
  };
  EXPECT_EQ(complete({"gi"}), "github");
  EXPECT_EQ(complete({"github", ""}), "workflow matrix job publish");
  EXPECT_EQ(complete({"github", "workflow", "--ch"}), "--check");
  EXPECT_EQ(complete({"github", "matrix", "-m", "m.yaml", "lin"}), "linux-a linux-b");
  EXPECT_EQ(complete({"github", "matrix", "-m", ""}), "");
  scratch.write("arch-profiles/datum.yaml", "");
  EXPECT_EQ(complete({"init", "--profile", "dat"}), "datum datacenter");
  EXPECT_EQ(complete({"audit", "--gpus", "T4,h10"}), "T4,H100");
  EXPECT_EQ(complete({"explain", "gate-c"}), "gate-crossed");
  EXPECT_EQ(complete({"audit", "--accept", "=", "un"}), "unreachable-library undefined-symbol");
  EXPECT_EQ(complete({"help", "github", "pu"}), "publish");
  EXPECT_EQ(scratch
                .cuship({"audit", "--archs", "80", "--cuda", "13.0", "--gpus",
                         replace_all(complete({"audit", "--gpus", ""}), " ", ",")})
                .exit_code,
            1);
  EXPECT_EQ(scratch.cuship({"completions", "csh"}).exit_code, 2);
}

}  // namespace
}  // namespace cuship::test
