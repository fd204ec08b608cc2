// The readers of text. An input's first byte chooses among them.

#include <cstddef>
#include <cstdint>

#include "audit/gates/unit_text.hpp"
#include "audit/scan/config_paths.hpp"
#include "audit/scan/package.hpp"
#include "audit/scan/wheel_name.hpp"
#include "base/redaction.hpp"
#include "compiler/diagnosis.hpp"
#include "compiler/inspection.hpp"
#include "config/matrix.hpp"
#include "fuzz/exercise.hpp"
#include "launcher/largest_includes.hpp"
#include "launcher/preprocessed_text.hpp"

namespace cuship::test {
namespace {

void read_package_texts(const std::string& text) {
  const std::string name = text.substr(0, text.find('\n'));
  for (const auto& package :
       {audit::read_package(name, {{"a.dist-info/WHEEL", text}, {"a.dist-info/METADATA", text}}),
        audit::read_package(name, {{"info/index.json", text}})}) {
    for (const audit::Requirement& requirement : package.value_or(audit::Package{}).requirements)
      requirement.admits({{13}});
  }
  if (const auto wheel = audit::WheelName::parse(name)) wheel->local_version();
  for (const char* file : {"aTargets.cmake", "a.pc"}) audit::absolute_paths_in_config(file, text);
}

void read_preprocessed(const std::string& text) {
  launcher::files_named_in(text);
  launcher::hidden_input_in(text);
  launcher::largest_includes(text);
  launcher::asks_for_positions(text);
  launcher::with_padded_files(text);
  launcher::with_normalised_positions(text);
  const audit::UnitText unit(text, "/absent");
  for (const audit::TextLine& text_line : unit.text_lines()) unit.next_live_line(text_line.from);
}

void read_tool_output(const std::string& text) {
  for (const Strings& command : compiler::read_dry_run(compiler::Driver::nvcc, text).commands) {
    if (command.empty()) continue;
    compiler::read_compile_line(command);
    without_secrets(command);
  }
  compiler::Diagnosis diagnosis;
  for (const std::string& line : split_exactly(text, '\n')) diagnosis.read(line);
  diagnosis.location();
}

}  // namespace
}  // namespace cuship::test

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace cuship;
  if (size == 0) return 0;
  const std::string text(data + 1, data + size);
  try {
    if (data[0] == 'p') test::read_package_texts(text);
    if (data[0] == 'i') test::read_preprocessed(text);
    if (data[0] == 't') test::read_tool_output(text);
    if (data[0] == 'm') config::parse_matrix("/absent/matrix.yaml", text);
  } catch (const Error& error) {
    test::require(error.failure() == Failure::input, "bad input was blamed on the system");
  }
  return 0;
}
