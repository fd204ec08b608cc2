#include "package/wheel_repair.hpp"

#include <fmt/format.h>

#include "audit/acceptance.hpp"
#include "audit/loader/dependencies.hpp"
#include "audit/loader/library_search.hpp"
#include "audit/loader/loadability.hpp"
#include "audit/scan/scan.hpp"
#include "cuda/libraries.hpp"
#include "package/search_path.hpp"
#include "package/wheel_file.hpp"
#include "package/wheel_label.hpp"
#include "plan/commands.hpp"

namespace cuship::package {
namespace {

/// The glibc 2.x for which auditwheel has a policy.
constexpr int manylinux_minors[] = {39, 38, 37, 36, 35, 34, 31, 28, 27, 26, 24, 17, 12, 5};

class WheelFinisher {
 public:
  WheelFinisher(const plan::Plan& plan, fs::path wheel, const host::Python* python, Log& log)
      : plan_(plan), python_(python), log_(log), wheel_(std::move(wheel)) {}

  FinishedWheel run() {
    audit::Inventory inventory = scan();
    const TorchHold hold = torch_hold_for(inventory, python_, findings_);
    // The repair must know that torch brings its own libraries.
    if (auto& package = inventory.trees.front().package; package && !hold.versions.empty())
      package->requirements.push_back({"torch", {}, hold.versions});
    if (plan_.variant.repair && plan_.variant.os == Os::linux_os) repair(std::move(inventory));
    if (!hold.versions.empty()) unpacked().require("torch", hold.versions);
    if (const auto version = labelled_version(plan_, python_, name_of_wheel(wheel_)))
      unpacked().set_version(*version);
    if (!plan_.variant.wheel_name.empty())
      unpacked().rename(name_by_template(plan_, python_, unpacked().name()));
    if (unpacked_) pack();
    return {wheel_, hold.use, audit::apply_acceptances(findings_, plan_.variant.accept)};
  }

 private:
  /// Unpacks the wheel on first use. run() packs an unpacked wheel again, whether or not it has changed.
  UnpackedWheel& unpacked() {
    return unpacked_ ? *unpacked_ : unpacked_.emplace(wheel_, scratch_.path() / random_token());
  }

  void pack() {
    wheel_ = unpacked().pack(plan_);
    unpacked_.reset();
  }

  audit::Inventory scan() const { return audit::scan({wheel_}, {.depth = binary::Depth::headers}); }

  bool is_native(const audit::InventoryFile& file) const {
    return file.tree == 0 && file.binary && audit::is_loadable(*file.binary) &&
           file.binary->os == Os::linux_os && file.binary->cpu == to_string(plan_.variant.cpu);
  }

  void repair(audit::Inventory inventory) {
    if (std::ranges::none_of(inventory.files,
                             [&](const audit::InventoryFile& file) { return is_native(file); }))
      return;
    // setuptools calls a wheel pure if it has not compiled the libraries in it itself.
    const auto is_native_or_data = [&](const audit::InventoryFile& file) {
      return !file.binary || file.binary->role != binary::Role::shared_library || is_native(file);
    };
    if (name_of_wheel(wheel_).platform == "any" && std::ranges::all_of(inventory.files, is_native_or_data)) {
      unpacked().set_platform(std::string("linux_") + machine_of(plan_.variant.cpu));
      pack();
    }
    if (name_of_wheel(wheel_).platform.starts_with("linux_") && run_auditwheel(inventory)) {
      inventory = scan();
      unpacked();
    }
    // This machine's folders leave the search paths last, since auditwheel finds libraries through them.
    for (const audit::InventoryFile& file : inventory.files) {
      if (is_native(file) && !file.binary->nvidia && has_foreign_search_entry(*file.binary))
        SearchPathEditor(plan_.facts.patchelf)
            .drop_foreign_entries(unpacked().folder() / to_path(file.inner_path), *file.binary);
    }
  }

  /// The driver, what is declared external, and what the wheel's requirements bring. NVIDIA's other libraries
  /// are large and have a licence, so they are bundled only on request.
  Strings unbundled_libraries(const audit::Inventory& inventory) const {
    Strings names = cuda::library_globs(plan_.variant.bundle_runtime == config::Bundling::none);
    names.insert(names.end(), plan_.variant.external.begin(), plan_.variant.external.end());
    const auto& package = inventory.trees.front().package;
    for (const audit::InventoryFile& file : inventory.files) {
      if (!package || !file.binary) continue;
      for (const binary::Import& import : file.binary->imports) {
        const auto supply = audit::supply_of(*package, import.name, audit::search_path_entries(*file.binary));
        if (supply.kind != audit::Supply::Kind::none && !has(names, import.name))
          names.push_back(import.name);
      }
    }
    return names;
  }

  Command auditwheel_command(const fs::path& auditwheel, const audit::Inventory& inventory,
                             const fs::path& out) const {
    // cuship packs the result again, so auditwheel need not compress it.
    plan::Step step{.argv = {to_text(auditwheel), "repair", to_text(wheel_), "--wheel-dir", to_text(out),
                             "-z", "0", "--only-plat"},
                    .folder = plan_.workspace.root};
    std::string platform = "auto";
    const auto* minor = std::ranges::find_if(manylinux_minors, [&](int m) {
      return Version{{2, m}} <= plan_.variant.glibc;
    });
    if (minor != std::end(manylinux_minors))
      platform = fmt::format("manylinux_2_{}_{}", *minor, machine_of(plan_.variant.cpu));
    step.argv.push_back("--plat=" + platform);
    for (const std::string& name : unbundled_libraries(inventory)) step.argv.push_back("--exclude=" + name);

    Strings folders = split(plan::build_variable(plan_, "LD_LIBRARY_PATH"), ":");
    if (const auto& sysroot = plan_.facts.sysroot; sysroot && plan_.facts.has_sysroot())
      folders.push_back(to_text(sysroot->compiler_libraries()));
    if (const auto& toolkit = plan_.facts.toolkit; toolkit && toolkit->layout != host::Layout::distribution)
      std::ranges::transform(toolkit->library_folders, std::back_inserter(folders), to_text);
    step.env = {{"PATH", to_text(auditwheel.parent_path()) + ":" + plan::build_variable(plan_, "PATH")},
                {"LD_LIBRARY_PATH", join(folders, ":")}};
    Command command = plan::command_for(plan_, step);
    // These are for the Python that built the wheel.
    for (const char* name : {"PYTHONPATH", "PYTHONHOME"}) {
      command.env.erase(name);
      command.unset.emplace_back(name);
    }
    return command;
  }

  /// Returns whether the wheel has been replaced.
  bool run_auditwheel(const audit::Inventory& inventory) {
    const std::string name = to_text(wheel_.filename());
    const auto& auditwheel = plan_.facts.auditwheel;
    const auto fail = [&](Severity severity, const std::string& message, const std::string& fix) {
      findings_.push_back({Rule("repair-failed", severity), message, fix, {name}, name});
      return false;
    };
    if (!auditwheel) {
      return fail(
          Severity::warning,
          "it keeps a tag that PyPI refuses, since auditwheel 6.4 or later and patchelf were not found",
          "build with --install-toolkit, or write `repair: false`");
    }
    // The audit will say which file and symbol are too new, and auditwheel would not.
    const audit::Loadability load = audit::check_loadability(inventory, {.glibc = plan_.variant.glibc});
    if (std::ranges::any_of(audit::apply_acceptances(load.findings, plan_.variant.accept),
                            [](const Finding& finding) {
                              return finding.rule.ends_with("-floor") && finding.severity == Severity::error;
                            }))
      return false;

    const fs::path out = scratch_.path() / "repaired";
    const Command command = auditwheel_command(auditwheel->path, inventory, out);
    std::string last_line;
    const int status = log_.run(command, [&](std::string_view line) {
      if (!trim(line).empty()) last_line = line;
    });
    const std::vector<fs::path> repaired = wheels_in(out);
    if (status != 0 || repaired.size() != 1) {
      return fail(Severity::error, "auditwheel could not repair it:\n  " + last_line,
                  "put a library to bundle on LD_LIBRARY_PATH in `env`, list one that users have under "
                  "`external`, or "
                  "write `repair: false`; the full log is " +
                      to_text(plan_.workspace.log()));
    }
    wheel_ = replace_wheel(wheel_, repaired[0], repaired[0].filename());
    return true;
  }

  const plan::Plan& plan_;
  const host::Python* python_;
  Log& log_;
  fs::path wheel_;
  const TempFolder scratch_{plan_.workspace.root};
  std::optional<UnpackedWheel> unpacked_;
  Findings findings_;
};

}  // namespace

FinishedWheel finish_wheel(const plan::Plan& plan, const fs::path& wheel, const host::Python* python,
                           Log& log) {
  return WheelFinisher(plan, wheel, python, log).run();
}

}  // namespace cuship::package
