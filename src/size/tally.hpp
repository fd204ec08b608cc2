#pragma once

// Adds modules to a survey. The result does not depend on their order.

#include <unordered_map>

#include "size/module_contents.hpp"
#include "size/survey.hpp"

namespace cuship::size {

class Tally {
 public:
  explicit Tally(Survey& survey) : survey_(survey) {}

  /// `source` names the module's CUDA file.
  void add(const audit::InventoryFile& file, const binary::Module& module, const ModuleContents& contents,
           const std::string& source);
  /// Adds what only all modules together show.
  void finish();

 private:
  /// The copies of one piece of machine code.
  struct Copies {
    const std::string* kernel = nullptr;
    std::uint64_t bytes = 0;
    std::uint32_t largest = 0;
    std::uint32_t count = 0;
  };

  ImageSurvey& row_of(const binary::Image& image);
  void add_sizes(const binary::Module& module, const ModuleContents& contents, const std::string& source);
  void add_copies(std::size_t tree, const binary::Module& module, const ModuleContents& contents);
  void add_likenesses(const binary::Module& module, const ModuleContents& contents);
  void add_choices(const binary::Binary& file, const binary::Module& module, const ModuleContents& contents);
  void add_parts(const binary::Binary& file, const binary::Module& module);

  Survey& survey_;
  std::unordered_map<std::size_t, Copies> copies_;
};

}  // namespace cuship::size
