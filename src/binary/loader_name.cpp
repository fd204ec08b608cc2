#include "binary/loader_name.hpp"

#include "base/error.hpp"
#include "base/mapped_file.hpp"
#include "binary/binary.hpp"

namespace cuship::binary {

std::string loader_name_of(const fs::path& file) {
  try {
    const auto binary = read_binary(MappedFile(file).bytes(), {.depth = Depth::headers});
    return binary ? binary->soname : "";
  } catch (const Error& error) {
    if (error.failure() != Failure::input) throw;
    return {};
  }
}

}  // namespace cuship::binary
