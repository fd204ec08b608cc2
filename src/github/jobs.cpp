#include "github/jobs.hpp"

#include <fmt/format.h>

#include "base/json.hpp"
#include "base/sha256.hpp"
#include "config/events.hpp"
#include "cuda/toolkits.hpp"
#include "github/machines.hpp"
#include "plan/pins.hpp"
#include "plan/shard.hpp"

namespace cuship::github {
namespace {

constexpr int hosted_gcc = 13;  // Of ubuntu-24.04.

void check_unique_names(const config::Matrix& matrix, Findings& findings) {
  Strings taken = {all_builds_check, drift_check, publish_check};
  if (matrix.github.rolling) taken.emplace_back(rolling_check);
  if (!matrix.github.release.pypi.empty()) taken.push_back(lower(pypi_check));
  for (const config::Variant& variant : matrix.variants) {
    taken.push_back(lower(check_name(variant)));
    // These names are reserved whatever the shard count is, so that raising it cannot cause a clash.
    taken.push_back(lower(timings_job_name(variant)));
  }
  for (const config::Variant& variant : matrix.variants) {
    const std::string name = lower(variant.check_name);
    const bool like_a_shard = std::any_of(matrix.variants.begin(), matrix.variants.end(), [&](const auto& v) {
      return name.starts_with(lower(shard_job_name(v, "")));
    });
    if (name.empty() || (!like_a_shard && std::count(taken.begin(), taken.end(), name) == 1)) continue;
    findings.push_back({"check-name-taken",
                        fmt::format("{}: another job is also called '{}'", variant.name, variant.check_name),
                        "give each variant its own check-name", variant.place("check-name")});
  }
  for (const config::OwnJob& job : matrix.github.jobs) {
    const config::YamlNode* given = job.body.child("name");
    const std::string name = given != nullptr ? given->text : job.id;
    if (has(taken, lower(name)))
      findings.push_back({"check-name-taken", "another job is also called '" + name + "'",
                          "give each job its own name", job.location});
    taken.push_back(lower(name));
  }
}

/// What `job` needs, what those jobs need, and so on.
Strings all_needs(const config::Matrix& matrix, const config::OwnJob& job) {
  Strings needs = job.needs;
  for (std::size_t i = 0; i < needs.size(); ++i) {
    const auto other = std::ranges::find(matrix.github.jobs, needs[i], &config::OwnJob::id);
    for (const std::string& name : other == matrix.github.jobs.end() ? Strings{} : other->needs) {
      if (!has(needs, name)) needs.push_back(name);
    }
  }
  return needs;
}

void check_own_jobs(const config::Matrix& matrix, Findings& findings) {
  Strings known = {config::after_publishing};
  Strings taken = {"drift", "gate", "publish", "publish-rolling", "pypi"};
  for (const auto& [name, id] : variant_ids(matrix)) {
    known.push_back(name);
    taken.insert(taken.end(), {lower(name), "build-" + id, "shard-" + id, "timings-" + id});
  }
  for (const config::OwnJob& job : matrix.github.jobs) known.push_back(job.id);
  for (const config::OwnJob& job : matrix.github.jobs) {
    const auto refuse = [&](const std::string& why, const std::string& fix) {
      findings.push_back({"job-cannot-run", "the job '" + job.id + "' " + why, fix, job.location});
    };
    if (has(taken, lower(job.id)) || lower(job.id).starts_with("cuship-"))
      refuse("has the id of a variant or of another job", "choose another id; `name` keeps the check's name");
    taken.push_back(lower(job.id));
    for (const std::string& name : job.needs) {
      if (!has(known, name))
        refuse("needs '" + name + "', which is no variant and no job", config::suggestion(name, known));
    }
    if (has(all_needs(matrix, job), job.id))
      refuse("waits for itself", "take one job out of the circle of `needs`");
    if (!job.files.empty() && follows_publishing(matrix, job))
      refuse("runs after the release, so its files cannot be in it",
             "remove `files`, or `publish` from `needs`");
  }
}

void check_pypi(const config::Matrix& matrix, Findings& findings) {
  for (const std::string& name : matrix.github.release.pypi) {
    const auto variant = std::ranges::find(matrix.variants, name, &config::Variant::name);
    const Location& place = matrix.github.release.places.at("pypi");
    if (variant == matrix.variants.end() || !(variant->releases_wheels() || variant->releases_sdist())) {
      findings.push_back({"job-cannot-run", "'" + name + "' is no variant that releases wheels or an sdist",
                          "list the variants whose wheels go to PyPI, as in 'pypi: [wheels-cu130]'", place});
    } else if (!variant->runs_on(config::tag_event)) {
      findings.push_back(
          {"job-cannot-run", name + " is not built for a tag", "add tag to its `when`", place});
    }
  }
  const auto sends_files = [&](const config::Variant& variant) {
    return !pypi_files(matrix, variant).empty();
  };
  if (matrix.github.release.pypi.empty() || has_errors(findings) ||
      std::ranges::any_of(matrix.variants, sends_files))
    return;
  findings.push_back(
      {"job-cannot-run", matrix.github.release.pypi[0] + ": PyPI refuses a version with a local part",
       "send it a variant that has `local-version: false`, or one with sdist among its formats",
       matrix.github.release.places.at("pypi")});
}

void check_shards(const config::Variant& variant, Findings& findings) {
  if (variant.shards == 1) return;
  if (const auto finding = plan::check_shardable(variant, variant.cache)) findings.push_back(*finding);
}

void check_platform(const config::Variant& variant, Findings& findings) {
  if (variant.os == Os::windows && !variant.container.empty()) {
    findings.push_back({"container-on-windows",
                        variant.name + ": GitHub runs jobs in containers on Linux only",
                        "set 'container' on the Linux variants alone", variant.place("container")});
  }
  const bool hosted_linux = variant.os == Os::linux_os && variant.runner.empty() && variant.container.empty();
  const cuda::ToolkitFacts* toolkit = variant.cuda ? cuda::find_toolkit_facts(*variant.cuda) : nullptr;
  if (hosted_linux && toolkit != nullptr && toolkit->max_gcc < hosted_gcc && variant.host_compiler.empty() &&
      !uses_nvidia_repository(variant)) {
    findings.push_back(
        {Rule("host-compiler", Severity::warning),
         fmt::format("{}: CUDA {} refuses the runner's GCC {}", variant.name, to_string(*variant.cuda),
                     hosted_gcc),
         fmt::format("add 'host-compiler: g++-{0}' and 'packages: [g++-{0}]'", toolkit->max_gcc),
         variant.place("cuda")});
  }
}

}  // namespace

std::string check_name(const config::Variant& variant) {
  return variant.check_name.empty() ? variant.name : variant.check_name;
}

std::string timings_job_name(const config::Variant& variant) { return variant.name + " / timings"; }

std::string shard_job_name(const config::Variant& variant, const std::string& shard) {
  return variant.name + " / shard " + shard;
}

Environment variant_ids(const config::Matrix& matrix) {
  Environment ids;
  Strings taken;
  for (const config::Variant& variant : matrix.variants) {
    const std::string id = replace_all(replace_all(lower(variant.name), ".", "_"), "+", "_");
    ids[variant.name] = has(taken, id) ? id + "-" + sha256(variant.name).substr(0, 8) : id;
    taken.push_back(id);
  }
  return ids;
}

Strings needed_ids(const config::Matrix& matrix, const config::OwnJob& job) {
  const Environment ids = variant_ids(matrix);
  Strings needed;
  for (const std::string& name : job.needs)
    needed.push_back(ids.contains(name) ? "build-" + ids.at(name) : name);
  return needed;
}

Strings pypi_files(const config::Matrix& matrix, const config::Variant& variant) {
  Strings patterns;
  if (!has(matrix.github.release.pypi, variant.name)) return patterns;
  if (variant.releases_wheels() && variant.local_version.empty() && !contains(variant.wheel_name, "+"))
    patterns.emplace_back("*.whl");
  if (variant.releases_sdist()) patterns.emplace_back("*.tar.gz");
  return patterns;
}

bool follows_publishing(const config::Matrix& matrix, const config::OwnJob& job) {
  return has(all_needs(matrix, job), config::after_publishing);
}

bool is_left_out(const config::Matrix& matrix, const config::OwnJob& job, std::string_view event) {
  const Strings needs = all_needs(matrix, job);
  return std::ranges::any_of(matrix.variants, [&](const config::Variant& variant) {
    return !variant.runs_on(event) && has(needs, variant.name);
  });
}

Findings check_jobs(const config::Matrix& matrix) {
  Findings findings;
  check_unique_names(matrix, findings);
  check_own_jobs(matrix, findings);
  check_pypi(matrix, findings);
  for (const config::Variant& variant : matrix.variants) {
    check_shards(variant, findings);
    check_platform(variant, findings);
    append(findings, errors_in(plan::pin_variant(variant).findings));
  }
  return findings;
}

std::string job_matrix_json(const std::vector<config::Variant>& variants) {
  Json jobs = Json::array();
  for (const config::Variant& variant : variants) {
    const std::string toolkit = variant.cuda ? to_string(*variant.cuda) : "host";
    jobs.push_back({{"variant", variant.name},
                    {"name", check_name(variant)},
                    {"runner", runner_labels(variant)},
                    {"container", variant.container},
                    {"os", to_string(variant.os)},
                    {"cpu", to_string(variant.cpu)},
                    {"cuda", variant.uses_cuda ? toolkit : ""},
                    {"shards", variant.shards},
                    {"when", variant.when}});
  }
  return Json{{"include", jobs}}.dump();
}

}  // namespace cuship::github
