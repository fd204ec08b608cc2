#include "release/smoke.hpp"

#include <fmt/core.h>

#include "archive/extract.hpp"
#include "base/quoting.hpp"
#include "release/diagnosis.hpp"

namespace cuship::release {
namespace {

constexpr double smoke_time_limit = 600;

void move_into(const fs::path& from, const fs::path& to) {
  for (const auto& entry : fs::directory_iterator(from)) {
    const fs::path target = to / entry.path().filename();
    if (fs::is_directory(target) && entry.is_directory()) {
      move_into(entry.path(), target);
    } else {
      fs::rename(entry.path(), target);
    }
  }
}

Environment clean_environment(Os os, const fs::path& home) {
  if (os != Os::windows) return {{"PATH", "/usr/bin:/bin"}, {"HOME", to_text(home)}};
  const std::string windows = get_env("SYSTEMROOT").value_or("C:\\Windows");
  return {{"SYSTEMROOT", windows}, {"PATH", windows + "\\System32"}, {"TEMP", to_text(home)}};
}

}  // namespace

void run_smoke_command(Session& session, const Package& package) {
  const plan::Plan& plan = session.plan();
  const config::Variant& variant = plan.variant;
  if (variant.cpu != plan.facts.cpu) {
    return session.check(
        {{"smoke-failed", Severity::warning, "the smoke command did not run: the release is for another CPU",
          "", variant.place("smoke")}});
  }
  const TempFolder place;
  const fs::path root = place.path() / "release";
  archive::extract_archive(package.archives.front().written.path, root);
  const auto companion = std::find_if(package.archives.begin(), package.archives.end(),
                                      [](const PackedArchive& packed) { return packed.companion; });
  if (companion != package.archives.end()) {
    archive::extract_archive(companion->written.path, place.path() / "runtime");
    move_into(place.path() / "runtime", root);
  }

  Command command{.argv = variant.smoke,
                  .folder = root / to_path(variant.prefix),
                  .env = clean_environment(variant.os, place.path()),
                  .inherit_env = false,
                  .timeout_seconds = smoke_time_limit};
  if (const auto own = find_program(to_text(command.folder / to_path(command.argv.at(0)))))
    command.argv[0] = to_text(*own);
  std::string problem;
  try {
    Diagnosis diagnosis;
    const int status = session.run(command, [&](std::string_view line) { diagnosis.read(line); });
    if (status == 0) return;
    problem = fmt::format("exited with status {}:\n  {}", status, join(diagnosis.excerpt(), "\n  "));
  } catch (const Error& error) {
    if (error.failure() == Failure::interrupted) throw;
    problem = "did not start: " + error.findings().front().message;
  }
  session.check(
      {{"smoke-failed", Severity::error, "the smoke command `" + native_line(variant.smoke) + "` " + problem,
        "it runs at the top of the unpacked archive, with a clean environment, for up to ten minutes; the "
        "files are in " +
            to_text(plan.workspace.stage()),
        variant.place("smoke")}});
}

}  // namespace cuship::release
