#include <deque>
#include <utility>

#include "archive/deflate.hpp"
#include "archive/encoders.hpp"
#include "archive/pipeline.hpp"
#include "archive/source.hpp"
#include "archive/zip_records.hpp"
#include "base/text.hpp"

namespace cuship::archive {
namespace {

/// A whole member, or one chunk of a large one.
struct Piece {
  std::size_t member = 0;
  std::uint64_t offset = 0;
  std::size_t size = 0;
  bool last = true;

  // The members below are set once the piece is packed.
  Crc crc;
  bool deflated = false;
  std::size_t packed_size = 0;
};

/// Small members share a job, so that jobs are of like cost.
std::vector<std::vector<Piece>> zip_jobs(const Entries& members) {
  constexpr std::size_t cost_of_opening = 4096;
  std::vector<std::vector<Piece>> jobs;
  std::size_t cost = 0;
  for (std::size_t index = 0; index < members.size(); ++index) {
    const std::uint64_t total = members[index].size;
    std::uint64_t offset = 0;
    do {
      const std::size_t size = std::min<std::uint64_t>(chunk_size, total - offset);
      if (jobs.empty() || cost + size > chunk_size / 4) {
        jobs.emplace_back();
        cost = 0;
      }
      jobs.back().push_back({index, offset, size, offset + size == total});
      cost += size + cost_of_opening;
      offset += size;
    } while (offset < total);
  }
  return jobs;
}

/// Appends the piece's data to `out`.
void pack_piece(const Entry& entry, Piece& piece, Deflater& deflater, std::string& out) {
  const std::size_t start = out.size();
  std::string_view content = entry.target;
  if (entry.type == EntryType::file) {
    const std::span<char> input = deflater.input(piece.size);
    read_source(entry, piece.offset, input);
    content = {input.data(), input.size()};
    deflater.compress(content, piece.last, out);
    piece.deflated = piece.size < entry.size || out.size() - start < piece.size;
  }
  if (!piece.deflated) out.replace(start, std::string::npos, content);
  piece.crc = Crc::of(content);
  piece.packed_size = out.size() - start;
}

/// Puts the records around packed pieces, which must come in order.
class ZipContainer {
 public:
  ZipContainer(const Sink& sink, const WriteOptions& options) : sink_(sink), options_(options) {}

  void add(const Entry& entry, const Piece& piece, std::string_view packed) {
    if (piece.offset == 0) {
      member_ = {.entry = &entry,
                 .timestamp = options_.timestamp,
                 .deflated = piece.deflated,
                 .streamed = !piece.last && !options_.sizes_first,
                 .offset = offset_};
      crc_ = {};
    }
    crc_.extend(piece.crc);
    member_.crc = crc_.value;
    member_.size = member_.streamed ? entry.size : crc_.size;
    member_.packed_size += packed.size();
    if (!piece.last && !member_.streamed) {
      held_.emplace_back(packed);
      return;
    }
    if (piece.offset == 0 || !held_.empty()) write(zip_local_header(member_));
    for (const std::string& earlier : std::exchange(held_, {})) write(earlier);
    write(packed);
    if (!piece.last) return;
    if (member_.streamed) write(zip_data_descriptor(member_));
    directory_ += zip_central_header(member_);
    ++count_;
  }

  void finish() {
    sink_.write(directory_);
    sink_.write(zip_end_records(count_, offset_, directory_.size()));
  }

 private:
  void write(std::string_view bytes) {
    sink_.write(bytes);
    offset_ += bytes.size();
  }

  const Sink& sink_;
  const WriteOptions& options_;
  ZipMember member_;
  Strings held_;  ///< The pieces that wait for their header.
  Crc crc_;
  std::string directory_;
  std::uint64_t count_ = 0;
  std::uint64_t offset_ = 0;
};

}  // namespace

void encode_zip(const Entries& members, const WriteOptions& options, const Sink& sink) {
  std::vector<std::vector<Piece>> jobs = zip_jobs(members);
  std::deque<Deflater> deflaters;
  for (int i = 0; i < options.threads; ++i) deflaters.emplace_back(options.effort);
  std::vector<std::string> slots(Pipeline::slot_count(options.threads));
  ZipContainer container(sink, options);

  const auto produce = [&](std::size_t job, std::size_t worker, std::size_t slot) {
    slots[slot].clear();
    for (Piece& piece : jobs[job]) pack_piece(members[piece.member], piece, deflaters[worker], slots[slot]);
  };
  const auto consume = [&](std::size_t job, std::size_t slot) {
    std::string_view packed = slots[slot];
    for (const Piece& piece : jobs[job]) {
      container.add(members[piece.member], piece, packed.substr(0, piece.packed_size));
      packed.remove_prefix(piece.packed_size);
    }
    sink.progress(static_cast<double>(job + 1) / static_cast<double>(jobs.size()));
  };
  Pipeline{produce, consume}.run(jobs.size(), options.threads);
  container.finish();
}

}  // namespace cuship::archive
