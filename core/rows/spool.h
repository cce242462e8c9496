// The spool: temporary files of rows, shared by all the processes of a run. Each process appends to an unnamed file of
// its own and may read all the files. Processes therefore hand over rows by sending only their location, a SpoolRun.
#pragma once

#include <atomic>
#include <cstdint>
#include <vector>

#include "core/base/bytes.h"
#include "core/base/file.h"
#include "core/rows/row.h"

namespace upsert {

/// A range of bytes in a spool file.
struct Extent {
  std::uint64_t offset = 0;
  std::uint64_t size = 0;
};

/// A sequence of rows: a chain of chunks in one file, each of which begins with the extent of the next.
struct SpoolRun {
  std::size_t file = 0;
  Extent first;
  std::uint64_t rows = 0;
  std::uint64_t bytes = 0;
  std::uint64_t end = 0;  ///< The file offset at which the last chunk ends.
  std::uint64_t largest_chunk = 0;
};

using SpoolRuns = std::vector<SpoolRun>;

std::uint64_t count_rows(const SpoolRuns& runs);
std::uint64_t count_bytes(const SpoolRuns& runs);
void append_runs(SpoolRuns& runs, const SpoolRuns& more);

class Spool {
 public:
  /// This process writes `files[own]`, in chunks of about `chunk_size` bytes.
  Spool(std::vector<File> files, std::size_t own, std::size_t chunk_size);

  const std::vector<File>& files() const { return files_; }

  /// Frees the disk space from the start of the first of `runs` to the end of the last. All must be in one file. Any
  /// other rows within that range are lost too.
  void discard(const SpoolRuns& runs) const;

  /// Makes every later read and write throw, which ends any long loop. Any thread may call it.
  void abandon() { abandoned_ = true; }

 private:
  friend class SpoolWriter;
  friend class SpoolReader;

  const File& file(std::size_t index) const;

  std::vector<File> files_;
  std::size_t own_;
  std::size_t chunk_size_;
  std::uint64_t end_ = 0;
  std::atomic<bool> abandoned_ = false;
};

/// Appends rows to the spool, buffering one chunk in memory. Any number of writers may share a spool, which must
/// outlive them.
class SpoolWriter {
 public:
  explicit SpoolWriter(Spool& spool) : spool_(&spool) {}

  void add(const Row& row) {
    if (chunk_.empty() || chunk_.size() + encoded_size_at_most(row) > spool_->chunk_size_) start_chunk();
    append_row(chunk_, row);
    ++run_.rows;
    // With a partitioner's many writers, the processor cannot predict the next write, and would stall without a
    // prefetch.
    for (std::size_t ahead = kCacheLine; ahead <= 3 * kCacheLine; ahead += kCacheLine) {
      __builtin_prefetch(chunk_.data() + std::min(chunk_.size() + ahead, spool_->chunk_size_), 1);
    }
    if (chunk_.size() > spool_->chunk_size_) flush();
  }

  /// The rows added since the last call: one run, or none if there were no rows.
  SpoolRuns finish();

 private:
  static constexpr std::size_t kCacheLine = 64;

  void start_chunk();
  void flush();

  Spool* spool_;
  Bytes chunk_;
  SpoolRun run_;
  std::uint64_t last_chunk_ = 0;
};

/// Reads runs one after another, holding one chunk in memory.
class SpoolReader final : public RowStream {
 public:
  SpoolReader(const Spool& spool, SpoolRuns runs) : spool_(&spool), runs_(std::move(runs)) {}

  const Row* next() override {
    if (position_ == end_ && !read_chunk()) return nullptr;
    position_ = read_row(position_, row_);
    return &row_;
  }

  /// Fills `rows` from at most one chunk and returns the filled part, which is empty only at the end. The rows are
  /// valid until the next call.
  std::span<const Row> next_few(std::span<Row> rows) {
    if (position_ == end_ && !read_chunk()) return {};
    std::size_t count = 0;
    while (count < rows.size() && position_ != end_) position_ = read_row(position_, rows[count++]);
    return rows.first(count);
  }

 private:
  bool read_chunk();

  const Spool* spool_;
  SpoolRuns runs_;
  std::size_t runs_started_ = 0;
  Extent next_;
  Bytes chunk_;
  const char* position_ = nullptr;
  const char* end_ = nullptr;
  Row row_;
};

}  // namespace upsert
