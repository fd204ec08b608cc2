#include "package/pypi.hpp"

#include <fmt/format.h>

#include "archive/reader.hpp"
#include "audit/loader/loadability.hpp"
#include "audit/scan/package.hpp"
#include "base/byte_reader.hpp"
#include "base/mapped_file.hpp"
#include "base/utf8.hpp"
#include "config/release_names.hpp"
#include "package/wheel_file.hpp"

namespace cuship::package {
namespace {

/// The rules are those of PyPI's own source, in warehouse/forklift and warehouse/utils.
class PypiCheck {
 public:
  explicit PypiCheck(const fs::path& file)
      : file_(file), name_(to_text(file.filename())), is_wheel_(name_.ends_with(".whl")) {
    archive::read_archive(file, [&](archive::Member& member) {
      const std::string& name = member.entry.name;
      if (member.entry.type == archive::EntryType::folder) return;
      members_.insert(name);
      unpacked_bytes_ += member.entry.size;
      if (is_wheel_ && glob_match("*.dist-info/RECORD", name)) record_ = member.read_all();
      if (!audit::is_core_metadata(name, is_wheel_)) return;
      metadata_ = member.read_all();
      folder_ = name.substr(0, name.find('/'));
    });
  }

  Findings run(bool is_release) {
    check_size();
    check_name(is_release);
    check_fields();
    check_licences();
    if (!is_wheel_) return findings_;
    for (const std::string& tag : split(name_of_wheel(file_).platform, ".")) {
      if (tag.starts_with("linux_") && !tag.starts_with("linux_armv"))
        refuse("its tag " + tag, "leave `repair` on and build with --install-toolkit, for a manylinux tag");
    }
    check_record();
    check_zip();
    return findings_;
  }

 private:
  Strings values(const std::string& field) const { return audit::header_values(metadata_, field); }
  std::string value(const std::string& field) const { return audit::header_value(metadata_, field); }

  void refuse(const std::string& what, const std::string& fix) {
    findings_.push_back({"pypi-refused",
                         fmt::format("PyPI would refuse this {} for {}", is_wheel_ ? "wheel" : "sdist", what),
                         fix + ", or take the variant out of `pypi`",
                         {name_},
                         name_});
  }

  void check_size() {
    const std::uint64_t bytes = fs::file_size(file_);
    if (auto finding = audit::check_size_for_pypi(name_, bytes)) {
      finding->set_severity(Severity::error);
      findings_.push_back(*finding);
    }
    if (is_wheel_ && unpacked_bytes_ > (std::uint64_t{64} << 20) && unpacked_bytes_ / bytes > 50)
      refuse("unpacking to over 50 times its size", "leave out the large file that is mostly the same bytes");
  }

  void check_name(bool is_release) {
    const std::string version = value("version");
    const std::string stem = config::package_spelling(value("name")) + "-" + version;
    if (!name_.starts_with(stem + (is_wheel_ ? "-" : ".")) ||
        folder_ != stem + (is_wheel_ ? ".dist-info" : "")) {
      refuse(fmt::format("its name, since by its metadata both the file and the folder {} must start with {}",
                         folder_, stem),
             "build it with a newer backend, and without `wheel-name`");
    }
    if (is_release && contains(version, "+")) {
      refuse("the local part of its version, " + version.substr(version.find('+')),
             "have the project give a plain version for a tag");
    }
  }

  void check_fields() {
    if (const std::string format = value("metadata-version"); format.empty() || format == "2.0")
      refuse("its Metadata-Version '" + format + "'", "build it with a newer backend");
    if (character_count(value("summary")) > 512)
      refuse("a summary of over 512 characters", "shorten the description");
    for (const char* field : {"requires-dist", "provides-dist", "obsoletes-dist"}) {
      for (const std::string& line : values(field)) {
        if (const audit::Requirement requirement = audit::read_requirement(line); requirement.is_url)
          refuse("requiring " + requirement.name + " from a URL", "require it by its name and version");
      }
    }
    for (const std::string& classifier : values("classifier")) {
      if (classifier.starts_with("Private ::")) refuse("its classifier '" + classifier + "'", "remove that");
    }
    Strings urls = {value("home-page"), value("download-url")};
    std::erase_if(urls, [](const std::string& url) { return url.empty() || url == "UNKNOWN"; });
    for (const std::string& line : values("project-url")) {
      const std::string label = line.substr(0, line.find(','));
      if (label.empty() || character_count(label) > 32)
        refuse("the label '" + label + "' of a URL", "give it from 1 to 32 characters");
      urls.emplace_back(trim(line.substr(std::min(label.size() + 1, line.size()))));
    }
    for (const std::string& url : urls) {
      if (!glob_match("http://?**", lower(url)) && !glob_match("https://?**", lower(url)))
        refuse("the URL '" + url + "'", "write it whole, with its https://");
    }
  }

  void check_licences() {
    if (!values("license").empty() && !values("license-expression").empty())
      refuse("having both License and License-Expression", "keep only the second");
    if (Version::parse(value("metadata-version")) < Version{{2, 4}}) return;
    for (const std::string& licence : values("license-file")) {
      if (!members_.contains(folder_ + (is_wheel_ ? "/licenses/" : "/") + licence))
        refuse("naming the licence file " + licence + ", which it lacks", "build it with a newer backend");
    }
  }

  void check_record() {
    std::set<std::string> listed;
    for (const std::string& line : split(record_, "\n")) {
      const std::string path = line.substr(0, line.rfind(',', line.rfind(',') - 1));
      listed.insert(path.starts_with('"') ? replace_all(path.substr(1, path.size() - 2), "\"\"", "\"")
                                          : path);
    }
    Strings differing;
    std::ranges::set_symmetric_difference(members_, listed, std::back_inserter(differing));
    std::erase_if(differing, [&](const std::string& name) {
      return name.starts_with(folder_ + "/RECORD.") || name.ends_with('/');
    });
    if (!differing.empty())
      refuse("a RECORD that does not list what it holds: " + first_few(differing, 3),
             "pack it again with `python -m wheel pack`");
  }

  /// A local header has its flags at 6, the method at 8, the packed size at 18, and the lengths of the name
  /// and the extra field at 26 and 28.
  void check_zip() {
    constexpr std::uint16_t deflate = 8;
    const MappedFile mapped(file_);
    const ByteReader zip(mapped.bytes(), "the wheel");
    for (std::uint64_t at = 0; zip.holds(at, 30) && zip.u32(at) == 0x04034b50;
         at += std::uint64_t{30} + zip.u32(at + 18) + zip.u16(at + 26) + zip.u16(at + 28)) {
      const bool has_descriptor = (zip.u16(at + 6) & 8) != 0;
      if (!has_descriptor && (zip.u16(at + 8) == 0 || zip.u16(at + 8) == deflate)) continue;
      return refuse(has_descriptor ? "a data descriptor in its zip" : "another compression than deflate",
                    "pack it again with `python -m wheel pack`");
    }
  }

  const fs::path& file_;
  const std::string name_;
  const bool is_wheel_;
  std::set<std::string> members_;
  std::uint64_t unpacked_bytes_ = 0;
  std::string folder_;  ///< The one that holds the metadata.
  std::string metadata_;
  std::string record_;
  Findings findings_;
};

}  // namespace

Findings check_for_pypi(const fs::path& file, bool is_release) { return PypiCheck(file).run(is_release); }

}  // namespace cuship::package
