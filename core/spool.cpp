#include "core/spool.h"

#include <array>
#include <bit>

#include "core/problem.h"

namespace upsert {

std::uint64_t count_rows(const Runs& runs) {
  std::uint64_t rows = 0;
  for (const Run& run : runs) rows += run.rows;
  return rows;
}

std::uint64_t count_bytes(const Runs& runs) {
  std::uint64_t bytes = 0;
  for (const Run& run : runs) bytes += run.bytes;
  return bytes;
}

void append_runs(Runs& runs, const Runs& more) { runs.insert(runs.end(), more.begin(), more.end()); }

Spool::Spool(std::vector<File> files, std::size_t own, std::size_t chunk_size)
    : files_(std::move(files)), own_(own), chunk_size_(chunk_size) {}

const File& Spool::file(std::size_t index) const {
  if (abandoned_) throw Failure(Exit::Failed, "the run was abandoned");
  return files_[index];
}

Runs RunWriter::finish() {
  if (run_.rows == 0) return {};
  if (!chunk_.empty()) flush();
  chunk_ = {};
  return {std::exchange(run_, {})};
}

void RunWriter::start_chunk() {
  if (!chunk_.empty()) flush();
  chunk_.advance_to(encoding::put_fixed(chunk_.room(spool_->chunk_size_), Extent{}));
}

void RunWriter::flush() {
  const File& file = spool_->file(spool_->own_);
  const Extent extent{spool_->end_, chunk_.size()};
  file.write_at(extent.offset, chunk_.view());
  spool_->end_ += extent.size;
  if (run_.bytes == 0) {
    run_.file = spool_->own_;
    run_.first = extent;
  } else {
    const auto link = std::bit_cast<std::array<char, sizeof extent>>(extent);
    file.write_at(last_chunk_, {link.data(), link.size()});
  }
  last_chunk_ = extent.offset;
  run_.bytes += extent.size;
  // Huge rows must not leave every partition's writer with a huge buffer.
  if (chunk_.size() > spool_->chunk_size_) chunk_ = {};
  chunk_.clear();
}

bool RunReader::read_chunk() {
  if (next_.size == 0) {
    if (runs_started_ == runs_.size()) return false;
    next_ = runs_[runs_started_++].first;
  }
  chunk_.clear();
  const std::span<char> chunk(chunk_.extend(next_.size), next_.size);
  const File& file = spool_->file(runs_[runs_started_ - 1].file);
  if (file.read_at(next_.offset, chunk) != chunk.size()) throw Failure(Exit::Failed, file.name() + " was cut short");
  position_ = chunk.data();
  end_ = chunk.data() + chunk.size();
  next_ = encoding::take_fixed<Extent>(position_);
  return true;
}

}  // namespace upsert
