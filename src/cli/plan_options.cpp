#include "cli/plan_options.hpp"

#include "config/names.hpp"

namespace cuship::cli {

std::vector<Option> with_plan_options(std::vector<Option> before, const std::vector<Option>& after) {
  before.insert(
      before.end(),
      {matrix_option(),
       {"-o,--out", "DIR", "Where archives and manifests go (default: dist)"},
       {"--version", "VERSION", "The release's version, in place of the matrix's or git's"},
       jobs_option(),
       no_cache_option(),
       {"--work-dir", "DIR", "Where the build folders go (default: in the cache folder)"},
       {"--only-missing", "", "Keep the wheels that the output folder has, and build only the others"},
       {"--shard", "I/N", "Compile only the Ith of N shares, and write them to a shard file"}});
  before.insert(before.end(), after.begin(), after.end());
  return before;
}

config::Matrix matrix_to_plan(const Arguments& arguments) {
  config::Matrix matrix = config::load_matrix(to_path(matrix_path(arguments)));
  if (const auto version = arguments.value("--version")) {
    config::check_name_part(*version, {"--version"});
    matrix.project.version = *version;
  }
  for (config::Variant& variant : matrix.variants) {
    if (const auto jobs = job_count(arguments)) variant.jobs = jobs;
    if (arguments.flag("--no-cache")) variant.cache = false;
  }
  return matrix;
}

plan::Options read_plan_options(const Arguments& arguments) {
  plan::Options options{to_path(arguments.value("--out").value_or("dist"))};
  if (const auto folder = arguments.value("--work-dir")) options.work_parent = resolved(to_path(*folder));
  if (const auto shard = arguments.value("--shard")) options.shard = plan::parse_shard(*shard);
  return options;
}

release::MissingWork work_to_do(const Arguments& arguments, probe::Prober& prober,
                                const config::Variant& variant) {
  if (!arguments.flag("--only-missing")) return {variant};
  plan::Options options = read_plan_options(arguments);
  options.shard.reset();
  return release::find_missing_work(variant, probe::quick_plan(prober, variant, options));
}

}  // namespace cuship::cli
