#include "binary/payloads.hpp"

#include <fmt/format.h>
#include <zstd.h>

#include <algorithm>
#include <numeric>

#include "base/error.hpp"
#include "binary/binary.hpp"
#include "binary/cubin.hpp"
#include "binary/kernels.hpp"
#include "binary/unpacker.hpp"

namespace cuship::binary {
namespace {

/// How much of a cubin may come before the note that holds its source architecture.
constexpr std::uint64_t furthest_note = std::uint64_t{256} << 20;

class Inspector {
 public:
  Inspector(Container& container, const Effort& effort)
      : module_(container.module), payloads_(container.payloads), effort_(effort) {}

  void inspect() {
    // The smallest image is opened first, because one kernel in any image shows that the module has kernels.
    std::vector<std::size_t> order(payloads_.size());
    std::iota(order.begin(), order.end(), std::size_t{0});
    std::ranges::stable_sort(order, {},
                             [&](std::size_t index) { return module_.images[index].unpacked_bytes; });
    for (const std::size_t index : order) {
      Image& image = module_.images[index];
      try {
        inspect_image(image, payloads_[index]);
      } catch (const Error& error) {
        throw corrupt_image(module_, image, error);
      }
    }
    module_.has_kernels = kernel_found_ || unread_image_;
  }

 private:
  void inspect_image(Image& image, std::string_view payload) {
    if (!can_open(image)) {
      unread_image_ = true;
      return;
    }
    if (effort_.sources) check_framing(image, payload);
    const std::uint64_t limit = std::min(effort_.largest_image, plausible_size(payload));
    const bool raw = image.codec == Codec::none;
    if ((!kernel_found_ || effort_.count_kernels) && (raw || image.unpacked_bytes <= limit)) {
      const std::string_view bytes = unpacker_.start_of(image, payload, image.unpacked_bytes);
      if (image.type == ImageType::cubin) read_origin(image, bytes);
      if (!kernel_found_) note_kernels(image, bytes);
      if (effort_.count_kernels)
        image.count = image.type == ImageType::cubin ? count_cubin_kernels(bytes, image.arch.number)
                                                     : count_ptx_kernels(bytes);
      return;
    }
    unread_image_ = true;
    if (image.type == ImageType::cubin && effort_.sources) find_source(image, payload);
  }

  /// Walks a zstd frame's block headers, which unpacks nothing.
  static void check_framing(const Image& image, std::string_view payload) {
    if (image.unpacked_bytes == 0) throw Error(Failure::input, "it is empty");
    if (image.codec == Codec::zstd &&
        ZSTD_isError(ZSTD_findFrameCompressedSize(payload.data(), payload.size()))) {
      throw Error(Failure::input, "its zstd data does not unpack");
    }
  }

  static void read_origin(Image& image, std::string_view start) {
    if (!is_cubin(start)) throw Error(Failure::input, "it is not a cubin");
    image.source_arch = cubin_source_arch(start);
    image.toolkit = cubin_toolkit(start);
  }

  void find_source(Image& image, std::string_view payload) {
    const std::uint64_t limit = std::min(furthest_note, plausible_size(payload));
    for (std::uint64_t wanted = 128 << 10;; wanted *= 4) {
      const std::uint64_t length = std::min({wanted, image.unpacked_bytes, limit});
      read_origin(image, unpacker_.start_of(image, payload, length));
      if (image.source_arch || length == image.unpacked_bytes) return;
      if (length == limit) {
        throw Error(Failure::input,
                    fmt::format("its first {} name no source architecture", format_size(limit)));
      }
    }
  }

  void note_kernels(const Image& image, std::string_view bytes) {
    const std::size_t most = effort_.interposable.empty() ? 1 : bytes.size();
    for (const std::string_view symbol :
         image.type == ImageType::cubin ? cubin_kernels(bytes, most) : ptx_kernels(bytes, most)) {
      kernel_found_ = true;
      if (module_.name.empty()) module_.name = kernel_name(symbol);
      if (std::ranges::binary_search(effort_.interposable, symbol_hash(symbol)))
        module_.exported_kernels.emplace_back(symbol);
    }
  }

  Module& module_;
  const std::vector<std::string_view>& payloads_;
  Effort effort_;
  Unpacker unpacker_;
  bool kernel_found_ = false;
  bool unread_image_ = false;
};

}  // namespace

void inspect_payloads(Container& container, const Effort& effort) { Inspector(container, effort).inspect(); }

}  // namespace cuship::binary
