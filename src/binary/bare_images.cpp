#include "binary/bare_images.hpp"

#include "base/error.hpp"
#include "binary/cubin.hpp"
#include "binary/kernels.hpp"

namespace cuship::binary {
namespace {

constexpr std::string_view version_directive = ".version";

/// The word after the first `directive` in the opening lines of a PTX.
std::string value_of_directive(std::string_view opening, std::string_view directive) {
  const std::size_t at = opening.find(directive);
  if (at == std::string_view::npos) return {};
  const Strings words = split(opening.substr(at + directive.size(), 32), " \t\r\n,");
  return words.empty() ? "" : words.front();
}

std::string_view after_comments(std::string_view text) {
  for (text = trim(text); text.starts_with("//") || text.starts_with("/*"); text = trim(text)) {
    const std::string_view end = text[1] == '/' ? "\n" : "*/";
    const std::size_t at = text.find(end, 2);
    text.remove_prefix(at == std::string_view::npos ? text.size() : at + end.size());
  }
  return text;
}

/// Each place where `word` starts, found by its letter at `rare`, which compiled code seldom holds.
std::vector<std::size_t> places_of(std::string_view bytes, std::string_view word, std::size_t rare) {
  std::vector<std::size_t> places;
  for (std::size_t at = rare; (at = bytes.find(word[rare], at)) != std::string_view::npos; ++at) {
    if (bytes.substr(at - rare).starts_with(word)) places.push_back(at - rare);
  }
  return places;
}

void add_ptx_texts(std::string_view bytes, std::size_t begin, std::size_t end, std::vector<Module>& modules) {
  const std::string_view area = bytes.substr(begin, end - begin);
  std::size_t next_free = 0;
  for (const std::size_t at : places_of(area, version_directive, 1)) {
    if (at < next_free) continue;
    const std::string_view text = area.substr(at, area.find('\0', at) - at);
    next_free = at + text.size();
    if (auto module = read_ptx_module(text)) modules.emplace_back(std::move(*module)).offset = begin + at;
  }
}

}  // namespace

bool starts_like_ptx(std::string_view head) { return after_comments(head).starts_with(version_directive); }

std::optional<Module> read_ptx_module(std::string_view text) {
  const std::string_view opening = after_comments(text).substr(0, 1024);
  const auto isa = Version::parse(value_of_directive(opening, version_directive));
  const std::string target = value_of_directive(opening, ".target");
  const auto arch = cuda::parse_arch(target.substr(target.find('_') + 1));
  if (!isa || !arch) return std::nullopt;
  const std::vector<std::string_view> kernels = ptx_kernels(text, 1);
  return Module{.name = kernels.empty() ? "" : kernel_name(kernels.front()),
                .bare = true,
                .has_kernels = !kernels.empty(),
                .images = {{.type = ImageType::ptx,
                            .kind_code = 1,
                            .arch = *arch,
                            .source_arch = arch->number,
                            .ptx_isa = *isa,
                            .stored_bytes = text.size(),
                            .unpacked_bytes = text.size(),
                            .count = count_ptx_kernels(text)}},
                .mark = mark_of({after_comments(text.substr(0, text.find('\0')))})};
}

Module read_cubin_module(std::string_view bytes) {
  const std::vector<std::string_view> kernels = cubin_kernels(bytes, 1);
  Image image = describe_cubin(bytes);
  image.count = count_cubin_kernels(bytes, image.arch.number);
  return {.name = kernels.empty() ? "" : kernel_name(kernels.front()),
          .bare = true,
          .has_kernels = !kernels.empty(),
          .images = {image},
          .mark = mark_of({bytes.substr(0, cubin_size(bytes))})};
}

std::vector<Module> search_bare_images(std::string_view bytes) {
  std::vector<Module> modules;
  std::size_t next_free = 0;
  for (const std::size_t at : places_of(bytes, "\177ELF\2\1", 0)) {
    if (at < next_free || !is_cubin(bytes.substr(at))) continue;
    try {
      const std::string_view cubin = bytes.substr(at, cubin_size(bytes.substr(at)));
      Module module = read_cubin_module(cubin);
      // The PTX in a cubin's debug information is no image of its own.
      add_ptx_texts(bytes, next_free, at, modules);
      modules.emplace_back(std::move(module)).offset = at;
      next_free = at + cubin.size();
    } catch (const Error&) {
      // Programs that write cubins keep headers to copy from, and those are no code.
    }
  }
  add_ptx_texts(bytes, next_free, bytes.size(), modules);
  std::erase_if(modules, [](const Module& module) { return !module.has_kernels; });
  return modules;
}

}  // namespace cuship::binary
