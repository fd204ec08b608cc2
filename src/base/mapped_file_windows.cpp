#include "base/api_windows.hpp"
#include "base/error.hpp"
#include "base/mapped_file.hpp"

namespace cuship {

MappedFile::MappedFile(const fs::path& path) {
  const auto fail = [&](const std::string& reason) {
    return Error(Failure::input, "cannot read " + to_text(path) + ": " + reason);
  };
  const windows::Handle file(CreateFileW(windows::extended_path(path).c_str(), GENERIC_READ,
                                         FILE_SHARE_READ | FILE_SHARE_DELETE, nullptr, OPEN_EXISTING,
                                         FILE_FLAG_BACKUP_SEMANTICS, nullptr));
  if (!file) throw fail(windows::error_text());
  BY_HANDLE_FILE_INFORMATION about{};
  if (GetFileType(file.get()) != FILE_TYPE_DISK || !GetFileInformationByHandle(file.get(), &about) ||
      (about.dwFileAttributes & FILE_ATTRIBUTE_DIRECTORY) != 0) {
    throw fail("it is not a regular file");
  }
  const std::size_t size = std::size_t{about.nFileSizeHigh} << 32 | about.nFileSizeLow;
  if (size == 0) return;  // An empty file cannot be mapped.
  const windows::Handle mapping(CreateFileMappingW(file.get(), nullptr, PAGE_READONLY, 0, 0, nullptr));
  const void* address = mapping ? MapViewOfFile(mapping.get(), FILE_MAP_READ, 0, 0, 0) : nullptr;
  if (address == nullptr) throw fail(windows::error_text());
  bytes_ = {static_cast<const char*>(address), size};
}

/// Unlocking pages that are not locked takes them out of the working set.
void MappedFile::release_pages() const { VirtualUnlock(const_cast<char*>(bytes_.data()), bytes_.size()); }

MappedFile::~MappedFile() {
  if (!bytes_.empty()) UnmapViewOfFile(bytes_.data());
}

}  // namespace cuship
