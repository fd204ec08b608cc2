// Walks a deflate stream (RFC 1951) without producing its bytes, twice as fast as inflating it.
//
//   block    BFINAL (1 bit), type (2 bits), then by type:
//   stored   padding to a byte, length (16), its complement (16), bytes
//   fixed    symbols in the two codes that the RFC gives, up to the symbol 256
//   dynamic  three counts (5, 5, 4), the code for code lengths, the lengths of the two codes, symbols

#include "archive/deflate_blocks.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <cstring>
#include <span>
#include <vector>

#include "base/error.hpp"

namespace cuship::archive {
namespace {

static_assert(std::endian::native == std::endian::little);

[[noreturn]] void throw_malformed() { throw Error(Failure::system, "libdeflate wrote a malformed stream"); }

struct BitCursor {
  std::string_view bytes;
  std::size_t position = 0;

  /// At least 57 bits from the position on, with zeros past the end.
  std::uint64_t peek() const {
    std::uint64_t word = 0;
    const std::size_t at = position / 8;
    if (at + sizeof word <= bytes.size()) {
      std::memcpy(&word, &bytes[at], sizeof word);
    } else if (at < bytes.size()) {
      std::memcpy(&word, &bytes[at], bytes.size() - at);
    } else {
      throw_malformed();
    }
    return word >> position % 8;
  }

  unsigned take(unsigned count) {
    const auto value = static_cast<unsigned>(peek() & ((1U << count) - 1));
    position += count;
    return value;
  }
};

using CodeLengths = std::span<const std::uint8_t>;

/// Calls `visit` with each symbol, its code in the order that the stream holds the bits, and its length.
template <typename Visit>
void for_each_code(CodeLengths lengths, const Visit& visit) {
  std::array<unsigned, 17> next{};
  for (const unsigned length : lengths) next[length + 1] += length > 0 ? 1 : 0;
  for (unsigned length = 1; length < next.size(); ++length)
    next[length] = (next[length] + next[length - 1]) << 1;
  for (unsigned symbol = 0; symbol < lengths.size(); ++symbol) {
    const unsigned length = lengths[symbol];
    if (length == 0) continue;
    const unsigned code = next[length]++;
    unsigned reversed = 0;
    for (unsigned bit = 0; bit < length; ++bit) reversed = reversed << 1 | (code >> bit & 1);
    visit(symbol, reversed, length);
  }
}

/// A block's two codes as one state machine, so that skipping a symbol takes one load and no branch.
class SymbolSkipper {
 public:
  void set_codes(CodeLengths literals, CodeLengths distances) {
    steps_.assign(distance_state.table + distance_state.mask + 1, finished);
    add_code(literal_state, literals, [](unsigned symbol) {
      if (symbol <= 256) return symbol < 256 ? literal_state : finished;
      return distance_state.after(symbol < 265 || symbol == 285 ? 0 : (symbol - 261) / 4);
    });
    add_code(distance_state, distances,
             [](unsigned symbol) { return literal_state.after(symbol < 4 ? 0 : symbol / 2 - 1); });
  }

  /// Moves past the block's end symbol.
  void skip(BitCursor& cursor) const {
    BitCursor at = cursor;
    // One peek serves three steps: the longest run is a distance (8 + 13), a length (10 + 5), a distance.
    for (Step step = literal_state; step.mask != 0;) {
      std::uint64_t bits = at.peek();
      for (int i = 0; i < 3; ++i) {
        const Step* table = &steps_[step.table];
        step = table[bits & step.mask];
        bits >>= step.bits;
        at.position += step.bits;
      }
    }
    cursor = at;
  }

 private:
  /// Drop `bits`, then look the next ones up, under `mask`, in the table that starts at `table`.
  struct alignas(8) Step {
    std::uint16_t bits;
    std::uint16_t mask;
    std::uint32_t table;

    constexpr Step after(unsigned more) const {
      return {static_cast<std::uint16_t>(bits + more), mask, table};
    }
  };

  static constexpr unsigned longest_code = 15;
  static constexpr Step finished{0, 0, 0};
  static constexpr Step literal_state{0, 0x3ff, 1};
  static constexpr Step distance_state{0, 0xff, 0x401};

  /// A code too long for the table of `state` goes on in a second table.
  void add_code(Step state, CodeLengths lengths, Step (*step_after)(unsigned symbol)) {
    const auto width = static_cast<unsigned>(std::popcount(state.mask));
    for_each_code(lengths, [&](unsigned symbol, unsigned code, unsigned length) {
      Step home = state;
      if (length > width) {
        const std::size_t index = state.table + (code & state.mask);
        if (steps_[index].mask == 0) {
          const auto mask = static_cast<std::uint16_t>((1U << (longest_code - width)) - 1);
          steps_[index] = Step{0, mask, static_cast<std::uint32_t>(steps_.size())}.after(width);
          steps_.resize(steps_.size() + mask + 1, finished);
        }
        home = steps_[index];
        code >>= width;
        length -= width;
      }
      const Step step = step_after(symbol).after(length);
      for (; code <= home.mask; code += 1U << length) steps_[home.table + code] = step;
    });
  }

  std::vector<Step> steps_;
};

void set_fixed_codes(SymbolSkipper& skipper) {
  std::vector<std::uint8_t> literals(288, 8);
  std::fill(&literals[144], &literals[256], 9);
  std::fill(&literals[256], &literals[280], 7);
  skipper.set_codes(literals, std::vector<std::uint8_t>(30, 5));
}

void read_dynamic_codes(BitCursor& cursor, SymbolSkipper& skipper) {
  constexpr std::array<int, 19> order{16, 17, 18, 0, 8, 7, 9, 6, 10, 5, 11, 4, 12, 3, 13, 2, 14, 1, 15};
  const unsigned literals = cursor.take(5) + 257;
  const unsigned total = literals + cursor.take(5) + 1;
  std::array<std::uint8_t, order.size()> header_lengths{};
  for (unsigned i = 0, count = cursor.take(4) + 4; i < count; ++i) header_lengths[order[i]] = cursor.take(3);
  std::array<std::uint8_t, 128> symbols{};
  for_each_code(header_lengths, [&](unsigned symbol, unsigned code, unsigned length) {
    for (; code < symbols.size(); code += 1U << length) symbols[code] = symbol;
  });

  std::vector<std::uint8_t> lengths;
  while (lengths.size() < total) {
    const std::uint8_t symbol = symbols[cursor.peek() % symbols.size()];
    cursor.position += header_lengths[symbol];
    if (symbol < 16) {
      lengths.push_back(symbol);
    } else if (symbol == 16) {
      if (lengths.empty()) throw_malformed();
      lengths.insert(lengths.end(), 3 + cursor.take(2), std::uint8_t{lengths.back()});
    } else {
      lengths.insert(lengths.end(), symbol == 17 ? 3 + cursor.take(3) : 11 + cursor.take(7), 0);
    }
  }
  skipper.set_codes(CodeLengths(lengths).first(literals), CodeLengths(lengths).subspan(literals));
}

}  // namespace

LastBlock find_last_block(std::string_view stream) {
  BitCursor cursor{stream};
  SymbolSkipper skipper;
  LastBlock block;
  for (bool last = false; !last;) {
    block.first_bit = cursor.position;
    last = cursor.take(1) != 0;
    const unsigned type = cursor.take(2);
    if (type == 0) {
      cursor.position = (cursor.position + 7) / 8 * 8;
      const std::size_t size = cursor.take(16);
      cursor.position += 16 + 8 * size;
      continue;
    }
    if (type == 1) {
      set_fixed_codes(skipper);
    } else {
      read_dynamic_codes(cursor, skipper);
    }
    skipper.skip(cursor);
  }
  block.end_bit = cursor.position;
  if ((block.end_bit + 7) / 8 != stream.size()) throw_malformed();
  return block;
}

}  // namespace cuship::archive
