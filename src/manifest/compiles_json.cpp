#include "manifest/compiles_json.hpp"

namespace cuship::manifest {
namespace {

/// A gate's sides start at the architecture 0, which is no real one.
cuda::Arch read_arch(const std::string& text) {
  const auto arch = text == "0" ? cuda::Arch{} : cuda::parse_arch(text);
  if (!arch) throw Error(Failure::input, "'" + text + "' is not an architecture");
  return *arch;
}

Json source_gate_json(const audit::Gate& gate) {
  Json sides = Json::object();
  for (const auto& [arch, side] : gate.sides) sides[to_string(arch)] = side;
  return {{"file", gate.location.file},  {"line", gate.location.line},
          {"condition", gate.condition}, {"sides", sides},
          {"suspected", gate.suspected}, {"reaches", gate.reaches}};
}

audit::Gate read_source_gate(const Json& json) {
  audit::Gate gate{.location = {json.at("file"), json.at("line")},
                   .condition = json.at("condition"),
                   .suspected = json.at("suspected")};
  json.at("reaches").get_to(gate.reaches);
  for (const auto& [arch, side] : json.at("sides").items()) gate.sides[read_arch(arch)] = side;
  return gate;
}

Json comparison_json(const audit::Comparisons::value_type& entry) {
  const auto& [substitution, comparison] = entry;
  return {{"gpu", substitution.gpu},
          {"runs", to_string(substitution.source)},
          {"files", comparison.files},
          {"failures", comparison.failures},
          {"gates", json_list(comparison.gates, source_gate_json)}};
}

}  // namespace

Json compiles_json(const Compiles& compiles) {
  return {{"modules", compiles.provenance.origins},
          {"nvidia_modules", compiles.provenance.nvidia_marks},
          {"searched_gpus", compiles.provenance.searched_gpus},
          {"gates_searched", compiles.gates.searched},
          {"gates", json_list(compiles.gates.list, source_gate_json)},
          {"comparisons", json_list(compiles.gates.compared, comparison_json)}};
}

Compiles read_compiles(const Json& json) {
  Compiles compiles{.gates = {read_list(json.at("gates"), read_source_gate), json.at("gates_searched")}};
  json.at("modules").get_to(compiles.provenance.origins);
  json.at("nvidia_modules").get_to(compiles.provenance.nvidia_marks);
  json.at("searched_gpus").get_to(compiles.provenance.searched_gpus);
  for (const Json& row : json.at("comparisons")) {
    audit::Comparison& comparison = compiles.gates.compared[{read_arch(row.at("runs")), row.at("gpu")}];
    row.at("files").get_to(comparison.files);
    row.at("failures").get_to(comparison.failures);
    comparison.gates = read_list(row.at("gates"), read_source_gate);
  }
  return compiles;
}

}  // namespace cuship::manifest
