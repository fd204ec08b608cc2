#include "monitor/compile_names.hpp"

namespace cuship::monitor {

fs::path object_path(const launcher::CompileRecord& record) {
  return (record.folder / to_path(record.output)).lexically_normal();
}

std::string source_name(const plan::CompilePlan& plan, const launcher::CompileRecord& record) {
  const fs::path file =
      (record.folder / to_path(record.source.empty() ? record.output : record.source)).lexically_normal();
  if (is_within(file, plan.workspace.tree())) return to_text(file.lexically_relative(plan.workspace.build()));
  return to_text(is_within(file, plan.source) ? file.lexically_relative(plan.source) : file);
}

std::string object_name(const plan::CompilePlan& plan, const launcher::CompileRecord& record) {
  const fs::path file = object_path(record);
  const fs::path folder =
      is_within(file, plan.workspace.wheel_build()) ? plan.workspace.wheel_build() : plan::build_folder(plan);
  return to_text(is_within(file, folder) ? file.lexically_relative(folder) : file.filename());
}

fs::path real_path(const std::vector<compiler::PathAlias>& aliases, const fs::path& folder,
                   const std::string& printed) {
  fs::path path = (folder / to_path(printed)).lexically_normal();
  for (const auto& [real, alias] : aliases) {
    if (is_within(path, to_path(alias))) return to_path(real) / path.lexically_relative(to_path(alias));
  }
  return path;
}

}  // namespace cuship::monitor
