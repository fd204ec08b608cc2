#include "compiler/device_tool_line.hpp"

namespace cuship::compiler {
namespace {

/// cicc's options whose value names a file or seeds a name. What they change in the code shows in the IR.
const Strings& naming_options() {
  static const Strings options = {"--orig_src_file_name", "--orig_src_path_name",   "--frandom-seed",
                                  "--include_file_name",  "--module_id_file_name",  "--gen_c_file_name",
                                  "--stub_file_name",     "--gen_device_file_name", "-o"};
  return options;
}

}  // namespace

std::string lasting_name(const std::string& word) {
  const std::size_t name = word.rfind(nvcc_temporary_prefix);
  const std::size_t number = name == std::string::npos ? name : word.find('-', name);
  return number == std::string::npos ? word : std::string(nvcc_temporary_prefix) + word.substr(number);
}

std::string DeviceToolLine::value_of(std::string_view option) const {
  const auto last = std::find(words.rbegin(), words.rend(), option);
  return last == words.rend() || last == words.rbegin() ? "" : *std::prev(last);
}

std::string DeviceToolLine::input(std::string_view extension) const {
  const Strings rest = without(naming_options()).words;
  const auto found =
      std::ranges::find_if(rest, [&](const std::string& word) { return word.ends_with(extension); });
  return found == rest.end() ? "" : *found;
}

DeviceToolLine DeviceToolLine::without(const Strings& options) const {
  DeviceToolLine rest;
  for (std::size_t i = 0; i < words.size(); ++i) {
    if (has(options, words[i])) {
      ++i;
    } else {
      rest.words.push_back(words[i]);
    }
  }
  return rest;
}

DeviceToolLine DeviceToolLine::replaced(const std::string& word, const std::string& by) const {
  DeviceToolLine line = *this;
  std::ranges::replace(line.words, word, by);
  return line;
}

bool DeviceToolLine::has_random_names() const {
  return std::ranges::any_of(words,
                             [](const std::string& word) { return contains(word, nvcc_temporary_prefix); });
}

DeviceToolLine DeviceToolLine::with_lasting_names() const {
  DeviceToolLine line = *this;
  std::ranges::transform(words, line.words.begin(), lasting_name);
  return line;
}

bool DeviceToolLine::records_source_lines() const {
  return has(words, "-g") || has(words, "-generate-line-info") || has(words, "--generate-line-info");
}

std::string DeviceToolLine::source_path() const {
  constexpr std::string_view lead = "--orig_src_path_name=";
  const auto given =
      std::ranges::find_if(words, [&](const std::string& word) { return word.starts_with(lead); });
  return given == words.end() ? value_of("--orig_src_path_name") : given->substr(lead.size());
}

Strings DeviceToolLine::without_overridden_path() const {
  const auto overrides = [](const std::string& word) { return word.starts_with("--orig_src_path_name="); };
  return std::ranges::any_of(words, overrides) ? without({"--orig_src_path_name"}).words : words;
}

Strings DeviceToolLine::optimiser_options() const {
  Strings options = without(naming_options()).words;
  std::erase_if(options, [&, text = input(".ii")](const std::string& word) {
    return word == text || word.starts_with("--orig_src_path_name=");
  });
  return options;
}

DeviceToolLine DeviceToolLine::writing_ir(const std::string& file) const {
  DeviceToolLine line = without({"-o"});
  line.words.insert(line.words.end(), {"-lto", "-o", file});
  return line;
}

Strings DeviceToolLine::fatbin_images() const {
  constexpr std::string_view lead = "file=";
  Strings files;
  for (const std::string& word : words) {
    if (contains(word, lead)) files.push_back(word.substr(word.find(lead) + lead.size()));
  }
  return files;
}

Strings DeviceToolLine::fatbin_outputs() const {
  Strings files;
  for (const std::string& word : words) {
    if (word.starts_with("--create=") || word.starts_with("--embedded-fatbin="))
      files.push_back(word.substr(word.find('=') + 1));
  }
  return files;
}

}  // namespace cuship::compiler
