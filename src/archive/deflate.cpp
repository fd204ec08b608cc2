#include "archive/deflate.hpp"

#include <libdeflate.h>
#include <zlib.h>

#include <algorithm>

#include "archive/deflate_blocks.hpp"
#include "archive/dense.hpp"

namespace cuship::archive {
namespace {

int deflate_level(Effort effort) {
  if (effort == Effort::fast) return 1;
  return effort == Effort::best ? 10 : 7;
}

/// Each stored block is a byte holding BFINAL, its length, the length's complement, and the bytes.
void append_stored(std::string_view bytes, bool last, std::string& out) {
  do {
    const std::size_t size = std::min<std::size_t>(bytes.size(), 0xffff);
    out += static_cast<char>(last && size == bytes.size());
    put_little_endian(out, size, 2);
    put_little_endian(out, ~size, 2);
    out += bytes.substr(0, size);
    bytes.remove_prefix(size);
  } while (!bytes.empty());
}

/// libdeflate always ends the stream. This clears the last block's BFINAL bit and adds an empty stored block,
/// whose three header bits are zero and which ends on a byte boundary.
void append_unfinished(std::string_view stream, std::string& out) {
  const LastBlock block = find_last_block(stream);
  const std::size_t start = out.size();
  out += stream;
  out[start + block.first_bit / 8] &= static_cast<char>(~(1 << block.first_bit % 8));
  if (stream.size() * 8 - block.end_bit < 3) out += '\0';
  put_little_endian(out, 0xffff0000, 4);
}

}  // namespace

struct Deflater::State {
  Effort effort = Effort::normal;
  libdeflate_compressor* compressor = nullptr;
  std::string input;
  std::string output;

  /// A whole deflate stream, or nothing if that would not be smaller than `bytes`.
  std::string_view shrink(std::string_view bytes) {
    if (compressor == nullptr) compressor = libdeflate_alloc_compressor(deflate_level(effort));
    if (compressor == nullptr) throw std::bad_alloc();
    if (output.size() < bytes.size()) output.resize(bytes.size());
    return {output.data(),
            libdeflate_deflate_compress(compressor, bytes.data(), bytes.size(), output.data(), bytes.size())};
  }
};

Deflater::Deflater(Effort effort) : state_(std::make_unique<State>()) { state_->effort = effort; }

Deflater::~Deflater() { libdeflate_free_compressor(state_->compressor); }

std::span<char> Deflater::input(std::size_t size) {
  if (state_->input.size() < size) state_->input.resize(size);
  return {state_->input.data(), size};
}

void Deflater::compress(std::string_view chunk, bool last, std::string& out) {
  if (chunk.empty()) return append_stored(chunk, last, out);
  const std::vector<Run> runs =
      state_->effort == Effort::best ? std::vector<Run>{{chunk, false}} : find_dense_runs(chunk);
  for (const Run& run : runs) {
    const bool ends = last && &run == &runs.back();
    const std::string_view stream = run.dense ? std::string_view() : state_->shrink(run.bytes);
    if (stream.empty()) {
      append_stored(run.bytes, ends, out);
    } else if (ends) {
      out += stream;
    } else {
      append_unfinished(stream, out);
    }
  }
}

Crc Crc::of(std::string_view bytes) {
  return {libdeflate_crc32(0, bytes.data(), bytes.size()), bytes.size()};
}

void Crc::extend(const Crc& next) {
  value = static_cast<std::uint32_t>(crc32_combine(value, next.value, static_cast<z_off_t>(next.size)));
  size += next.size;
}

void put_little_endian(std::string& out, std::uint64_t value, int bytes) {
  for (int i = 0; i < bytes; ++i, value >>= 8) out += static_cast<char>(value & 0xff);
}

}  // namespace cuship::archive
