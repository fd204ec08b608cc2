#include "binary/device_code.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/byte_reader.hpp"
#include "base/error.hpp"
#include "base/interrupt.hpp"
#include "base/parallel.hpp"
#include "binary/amd_code.hpp"
#include "binary/bare_images.hpp"
#include "binary/nvidia_marks.hpp"
#include "binary/payloads.hpp"

namespace cuship::binary {
namespace {

// A PE file cuts section names to 8 characters.
bool is_relocatable_section(std::string_view name) { return name == "__nv_relfatbin" || name == "__nv_rel"; }
bool is_fatbin_section(std::string_view name) {
  return name == ".nv_fatbin" || name == ".nv_fatb" || is_relocatable_section(name);
}

/// `sections` are in file order.
std::string_view section_name_at(const std::vector<HostSection>& sections, std::uint64_t offset) {
  const auto after = std::ranges::upper_bound(sections, offset, {}, &HostSection::offset);
  if (after == sections.begin()) return {};
  const HostSection& section = *std::prev(after);
  return offset - section.offset < section.size ? section.name : std::string_view();
}

class ContainerFinder {
 public:
  ContainerFinder(std::string_view bytes, HostFile& host, int threads)
      : bytes_(bytes), host_(host), threads_(threads) {}

  std::vector<Container> find() {
    std::ranges::stable_sort(host_.sections, {}, &HostSection::offset);
    std::ranges::sort(host_.wrappers, {}, &Wrapper::container);
    std::uint64_t done = 0;
    for (const HostSection& section : host_.sections) {
      if (!is_fatbin_section(section.name)) continue;
      if (section.offset < done) throw Error(Failure::input, "its sections of device code overlap");
      search(done, section.offset);
      read_section(section);
      done = section.offset + section.size;
    }
    search(done, bytes_.size());
    return std::move(found_);
  }

 private:
  void read_section(const HostSection& section) {
    std::vector<Container> containers = read_containers(bytes_, section.offset, section.size);
    host_.binary.padding_bytes += section.size;
    for (Container& container : containers) {
      Module& module = container.module;
      module.section = section.name;
      host_.binary.padding_bytes -= container.size;
      const Wrapper* wrapper = wrapper_of(module, containers.size());
      module.has_wrapper = wrapper != nullptr;
      if (is_relocatable_section(section.name)) {
        module.linkage = Linkage::relocatable;
      } else if (wrapper != nullptr && wrapper->is_linked) {
        module.linkage = Linkage::linked;
      }
      found_.push_back(std::move(container));
    }
  }

  /// An object's pointers are not filled in, but a compile or a device link leaves just the one container.
  const Wrapper* wrapper_of(const Module& module, std::size_t containers) const {
    const std::vector<Wrapper>& wrappers = host_.wrappers;
    if (host_.binary.role == Role::object) {
      const auto linked = std::ranges::find_if(wrappers, &Wrapper::is_linked);
      if (containers != 1 || wrappers.empty()) return nullptr;
      return linked == wrappers.end() ? &wrappers.front() : &*linked;
    }
    const auto found = std::ranges::lower_bound(wrappers, module.offset, {}, &Wrapper::container);
    return found != wrappers.end() && found->container == module.offset ? &*found : nullptr;
  }

  void search(std::uint64_t begin, std::uint64_t end) {
    SearchResult result = search_containers(bytes_, begin, end - begin, threads_);
    for (Container& container : result.containers) {
      container.module.section = section_name_at(host_.sections, container.module.offset);
      container.module.registered = host_.sections.empty();  // With no section table, any may be.
      found_.push_back(std::move(container));
    }
    if (!result.broken.empty()) {
      host_.binary.problems.push_back(
          fmt::format("the fatbin at offset {} is cut short or corrupt", result.broken.front()));
    }
  }

  std::string_view bytes_;
  HostFile& host_;
  int threads_;
  std::vector<Container> found_;
};

Effort effort_for(const Binary& binary, const Module& module, const ReadOptions& options) {
  if (options.depth == Depth::headers || options.depth == Depth::layout) return {};
  if (options.depth == Depth::automatic && binary.nvidia) {
    return {.largest_image = module.registered ? 4096U : 0U};  // Enough for a module without kernels.
  }
  return {.largest_image = std::uint64_t{32} << 20, .sources = true, .count_kernels = options.count_kernels};
}

const HostSection* find_host_section(const HostFile& host, std::string_view prefix) {
  const auto found = std::ranges::find_if(
      host.sections, [&](const HostSection& section) { return section.name.starts_with(prefix); });
  return found == host.sections.end() ? nullptr : &*found;
}

std::string_view section_bytes(std::string_view bytes, const HostFile& host, std::string_view prefix) {
  const HostSection* section = find_host_section(host, prefix);
  return section == nullptr ? std::string_view() : bytes.substr(section->offset, section->size);
}

/// The parts of the file that can hold a program's data and names, less the fatbins. None overlaps another,
/// even where a damaged file's sections do. The sections and `containers` are in file order.
std::vector<HostSection> data_areas(const HostFile& host, const std::vector<Container>& containers,
                                    std::uint64_t size) {
  std::vector<HostSection> areas;
  std::uint64_t done = 0;
  auto next = containers.begin();
  for (const HostSection& section :
       host.sections.empty() ? std::vector<HostSection>{{"", 0, size}} : host.sections) {
    if (is_fatbin_section(section.name) || section.name.starts_with(".text") ||
        section.name.starts_with(".debug") || section.name.starts_with(".hip_fat"))
      continue;
    const auto add_up_to = [&](std::uint64_t end) {
      const std::uint64_t start = std::max(done, section.offset);
      if (start < end) areas.push_back({section.name, start, end - start});
      done = std::max(done, end);
    };
    for (; next != containers.end() && next->module.offset < section.offset + section.size; ++next) {
      add_up_to(next->module.offset);
      done = std::max(done, next->module.offset + next->size);
    }
    add_up_to(section.offset + section.size);
  }
  return areas;
}

/// Finds the device code that no fatbin holds, and returns the modules among it.
std::vector<Module> search_data(std::string_view bytes, HostFile& host,
                                const std::vector<Container>& containers) {
  std::vector<Module> found;
  for (const HostSection& area : data_areas(host, containers, bytes.size())) {
    const std::string_view data = bytes.substr(area.offset, area.size);
    // The name is there whether the function is imported, linked in or looked up. It is spelt in two parts so
    // that cuship's own program does not hold it.
    static const std::string nvrtc_function = replace_all("nvrtc CompileProgram", " ", "");
    host.binary.uses_nvrtc = host.binary.uses_nvrtc || contains(data, nvrtc_function);
    for (Module& module : search_bare_images(data)) {
      module.section = area.name;
      module.offset += area.offset;
      module.registered = false;
      found.push_back(std::move(module));
    }
  }
  return found;
}

bool holds_symbols(std::string_view section) {
  return section.starts_with(".debug") || section.starts_with(".zdebug") || section == ".symtab" ||
         section == ".strtab";
}

}  // namespace

std::vector<Wrapper> read_wrappers(std::string_view section) {
  constexpr std::uint32_t wrapper_magic = 0x466243B1;
  const ByteReader records(section, ".nvFatBinSegment");
  std::vector<Wrapper> wrappers;
  for (std::uint64_t at = 0; records.holds(at, 16); at += 8) {
    if (records.u32(at) == wrapper_magic) wrappers.push_back({at + 8, records.u32(at + 4) == 2});
  }
  return wrappers;
}

bool registers_device_code(std::string_view object) {
  return contains(object, "__cudaRegisterFatBinary") || contains(object, "__cudaRegisterLinkedBinary");
}

Binary with_device_code(std::string_view bytes, HostFile host, const ReadOptions& options) {
  std::vector<Container> containers = ContainerFinder(bytes, host, options.threads).find();
  // A container that was overwritten with zeros would otherwise pass for padding.
  if (const std::size_t expected = host.wrappers.size(); containers.size() < expected) {
    host.binary.problems.push_back(
        fmt::format("it registers {}, and holds {}", count_of(expected, "fatbin"), containers.size()));
  } else if (containers.empty() && find_host_section(host, ".gnu.lto_") != nullptr &&
             registers_device_code(bytes)) {
    host.binary.problems.emplace_back(
        "its device code is hidden by link-time optimisation until it is linked");
  }
  Binary& binary = host.binary;
  for (const HostSection& section : host.sections) {
    if (binary.role != Role::object && holds_symbols(section.name)) binary.symbol_bytes += section.size;
  }
  binary.nvidia = is_made_by_nvidia(binary, section_bytes(bytes, host, ".rsrc"));
  if (binary.nvidia) binary.opened_by_name = parts_opened_by_name(binary.soname, bytes);
  if (const std::string_view bundles = section_bytes(bytes, host, ".hip_fat"); !bundles.empty())
    binary.amd_targets = amd_targets_in(bundles);
  const std::vector<Module> bare = binary.nvidia || options.depth == Depth::headers
                                       ? std::vector<Module>{}
                                       : search_data(bytes, host, containers);
  add_modules(binary, std::move(containers), options, host.interposable);
  binary.modules.insert(binary.modules.end(), bare.begin(), bare.end());
  std::ranges::stable_sort(binary.modules, {}, &Module::offset);
  return std::move(binary);
}

void add_modules(Binary& binary, std::vector<Container> containers, const ReadOptions& options,
                 std::span<const std::size_t> interposable) {
  Strings problems(containers.size());
  parallel_for(containers.size(), options.threads, [&](std::size_t index) {
    throw_if_interrupted();
    Container& container = containers[index];
    if (options.marks) container.module.mark = mark_of(container.payloads);
    Effort effort = effort_for(binary, container.module, options);
    effort.interposable = interposable;
    try {
      inspect_payloads(container, effort);
    } catch (const Error& error) {
      problems[index] = error.what();
    }
  });
  for (std::size_t index = 0; index < containers.size(); ++index) {
    binary.modules.push_back(std::move(containers[index].module));
    if (!problems[index].empty()) binary.problems.push_back(std::move(problems[index]));
  }
}

}  // namespace cuship::binary
