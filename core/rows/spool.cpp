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

void Spool::discard(const SpoolRuns& runs) const {
  if (runs.empty()) return;
  const std::uint64_t start =
      std::ranges::min(runs, {}, [](const SpoolRun& run) { return run.first.offset; }).first.offset;
  const std::uint64_t end = std::ranges::max(runs, {}, &SpoolRun::end).end;
  // Punching a hole only frees space early, so a file system that cannot do it is not an error.
  ::fallocate(files_[runs.front().file].descriptor(), FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE,
              static_cast<off_t>(start), static_cast<off_t>(end - start));
}

const File& Spool::file(std::size_t index) const {
  if (abandoned_) throw Failure(ErrorKind::Internal, "the run was abandoned");
  return files_[index];
}

SpoolRuns SpoolWriter::finish() {
  if (run_.rows == 0) return {};
  if (!chunk_.empty()) flush();
  chunk_ = {};
  return {std::exchange(run_, {})};
}

void SpoolWriter::start_chunk() {
  if (!chunk_.empty()) flush();
  chunk_.advance_to(encoding::put_fixed(chunk_.room(spool_->chunk_size_), Extent{}));
}

void SpoolWriter::flush() {
  const File& file = spool_->file(spool_->own_);
  // The page cache takes whole, aligned chunks much faster, so a nearly full chunk is padded to full size.
  const std::size_t unit = spool_->chunk_size_;
  const bool pads = chunk_.size() < unit && chunk_.size() > unit / 8 * 7;
  const Extent extent{pads ? (spool_->end_ + unit - 1) / unit * unit : spool_->end_, chunk_.size()};
  if (pads) std::fill_n(chunk_.extend(unit - extent.size), unit - extent.size, 0);
  file.write_at(extent.offset, chunk_.view());
  run_.end = spool_->end_ = extent.offset + chunk_.size();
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
  if (file.read_at(next_.offset, chunk) != chunk.size())
    throw Failure(ErrorKind::Internal, file.name() + " was cut short");
  position_ = chunk.data();
  end_ = chunk.data() + chunk.size();
  next_ = encoding::take_fixed<Extent>(position_);
  return true;
}

}  // namespace upsert
