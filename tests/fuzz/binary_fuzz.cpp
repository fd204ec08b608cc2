// One fuzzer for each format: CUSHIP_FUZZ_FORMAT names it, and inputs in any other are passed over.

#include <cstddef>
#include <cstdint>

#include "fuzz/exercise.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace cuship;
  const std::string_view bytes(reinterpret_cast<const char*>(data), size);
  if (binary::format_of(bytes) == binary::Format::CUSHIP_FUZZ_FORMAT) test::reads_cleanly(bytes);
  return 0;
}
