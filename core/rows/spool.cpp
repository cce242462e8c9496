#include "core/rows/spool.h"

#include <fcntl.h>

#include <algorithm>
#include <array>
#include <bit>

#include "core/base/problem.h"

namespace upsert {

std::uint64_t count_rows(const SpoolRuns& runs) {
  std::uint64_t rows = 0;
  for (const SpoolRun& run : runs) rows += run.rows;
  return rows;
}

std::uint64_t count_bytes(const SpoolRuns& runs) {
  std::uint64_t bytes = 0;
  for (const SpoolRun& run : runs) bytes += run.bytes;
  return bytes;
}

void append_runs(SpoolRuns& runs, const SpoolRuns& more) { runs.insert(runs.end(), more.begin(), more.end()); }

Spool::Spool(std::vector<File> files, std::size_t own, std::size_t chunk_size)
    : files_(std::move(files)), own_(own), chunk_size_(chunk_size) {}

// Other runs' chunks may lie between those of `runs`. Neighbours are freed together, which is far faster.
void Spool::discard(const SpoolRuns& runs) const {
  std::vector<std::vector<Extent>> occupied(files_.size());
  for (const SpoolRun& run : runs) {
    for (ChunkHead head{run.first}; head.next.size > 0;) {
      const std::uint64_t offset = std::exchange(head, {}).next.offset;
      files_[run.file].read_at(offset, {reinterpret_cast<char*>(&head), sizeof head});
      occupied[run.file].push_back(head.occupied);
    }
  }
  for (std::size_t index = 0; index < files_.size(); ++index) {
    std::vector<Extent>& chunks = occupied[index];
    std::ranges::sort(chunks, {}, &Extent::offset);
    for (std::size_t i = 0; i < chunks.size();) {
      Extent hole = chunks[i++];
      while (i < chunks.size() && chunks[i].offset == hole.offset + hole.size) hole.size += chunks[i++].size;
      // Punching a hole only frees space early, so a file system that cannot do it is not an error.
      ::fallocate(files_[index].descriptor(), FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE,
                  static_cast<off_t>(hole.offset), static_cast<off_t>(hole.size));
    }
  }
}

const File& Spool::file(std::size_t index) const {
  if (abandoned_) throw internal_error("the run was abandoned");
  return files_[index];
}

SpoolRuns SpoolWriter::finish() {
  if (run_.rows == 0) return {};
  if (!chunk_.empty()) flush();
  chunk_ = {};
  return {std::exchange(run_, {})};
}

[[gnu::noinline]] void SpoolWriter::start_chunk() {
  if (!chunk_.empty()) flush();
  chunk_.advance_to(encoding::put_fixed(chunk_.room(spool_->chunk_size_), ChunkHead{}));
}

[[gnu::noinline]] void SpoolWriter::flush() {
  const File& file = spool_->file(spool_->own_);
  // The page cache takes whole, aligned chunks much faster, so a nearly full chunk is padded to full size.
  const std::size_t unit = spool_->chunk_size_;
  const bool pads = chunk_.size() < unit && chunk_.size() > unit / 8 * 7;
  const Extent extent{pads ? (spool_->end_ + unit - 1) / unit * unit : spool_->end_, chunk_.size()};
  if (pads) std::fill_n(chunk_.extend(unit - extent.size), unit - extent.size, 0);
  const std::uint64_t end = extent.offset + chunk_.size();
  encoding::put_fixed(chunk_.data(), ChunkHead{.occupied = {spool_->end_, end - spool_->end_}});
  file.write_at(extent.offset, chunk_.view());
  spool_->end_ = end;
  if (run_.bytes == 0) {
    run_.file = spool_->own_;
    run_.first = extent;
  } else {
    const auto link = std::bit_cast<std::array<char, sizeof extent>>(extent);
    file.write_at(last_chunk_, {link.data(), link.size()});
  }
  last_chunk_ = extent.offset;
  run_.bytes += extent.size;
  run_.largest_chunk = std::max(run_.largest_chunk, extent.size);
  // Huge rows must not leave every partition's writer with a huge buffer.
  if (chunk_.size() > spool_->chunk_size_) chunk_ = {};
  chunk_.clear();
}

bool SpoolReader::read_chunk() {
  if (next_.size == 0) {
    if (runs_started_ == runs_.size()) return false;
    next_ = runs_[runs_started_++].first;
  }
  chunk_.clear();
  const std::span<char> chunk(chunk_.extend(next_.size), next_.size);
  const File& file = spool_->file(runs_[runs_started_ - 1].file);
  if (file.read_at(next_.offset, chunk) != chunk.size()) throw internal_error(file.name() + " was cut short");
  position_ = chunk.data();
  end_ = chunk.data() + chunk.size();
  next_ = encoding::take_fixed<ChunkHead>(position_).next;
  return true;
}

RecordReader::RecordReader(const Spool& spool, const SpoolRuns& runs) {
  readers_.reserve(runs.size());
  for (const SpoolRun& run : runs) readers_.emplace_back(spool, SpoolRuns{run});
}

bool RecordReader::turn_to_next_run() {
  current_ = nullptr;
  last_record_ = UINT64_MAX;
  std::uint64_t first = UINT64_MAX;
  for (SpoolReader& reader : readers_) {
    const std::optional<std::uint64_t> record = reader.next_record();
    if (!record) continue;
    last_record_ = std::min(last_record_, std::max(first, *record));
    if (*record < first) current_ = &reader;
    first = std::min(first, *record);
  }
  return current_ != nullptr;
}

}  // namespace upsert
