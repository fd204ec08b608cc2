#include "base/sha256.hpp"

#include <cerrno>
#include <fstream>

#include "base/interrupt.hpp"

namespace cuship {

std::string sha256(std::string_view bytes) {
  Sha256 hash;
  hash.update(bytes);
  return hash.finish();
}

std::string sha256_file(const fs::path& path) {
  std::ifstream stream(path, std::ios::binary);
  Sha256 hash;
  std::string block(1 << 18, '\0');
  while (stream.read(block.data(), static_cast<std::streamsize>(block.size())) || stream.gcount() > 0) {
    throw_if_interrupted();
    hash.update({block.data(), static_cast<std::size_t>(stream.gcount())});
  }
  if (!stream.eof()) {
    throw Error(Failure::system, "cannot read the file: " + std::generic_category().message(errno),
                "check the path and its permissions", {to_text(path)});
  }
  return hash.finish();
}

}  // namespace cuship
