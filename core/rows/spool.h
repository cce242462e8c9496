// The spool: temporary files of rows, shared by all the processes of a run. Each process appends to an unnamed file of
// its own and may read all the files. Processes therefore hand over rows by sending only their location, a SpoolRun.
#pragma once

#include <atomic>
#include <cstdint>
#include <optional>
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

struct ChunkHead {
  Extent next;      ///< Empty in a run's last chunk.
  Extent occupied;  ///< This chunk together with the padding around it.
};

/// A sequence of rows: a chain of chunks in one file, each of which begins with a ChunkHead.
struct SpoolRun {
  std::size_t file = 0;
  Extent first;
  std::uint64_t rows = 0;
  std::uint64_t bytes = 0;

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

  /// Frees the disk space of `runs`, which must not be read again.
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

  [[gnu::flatten]] void add(const Row& row) {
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

  /// Fills `rows` from at most one chunk and returns the filled part, which is empty only at the end, or if the
  /// next row's record is past `last_record`. The rows are valid until the next call.
  std::span<const Row> next_few(std::span<Row> rows, std::uint64_t last_record = UINT64_MAX) {
    if (position_ == end_ && !read_chunk()) return {};
    std::size_t count = 0;
    for (; count < rows.size() && position_ != end_; ++count) {
      const char* after = read_row(position_, rows[count]);
      if (rows[count].record > last_record) break;
      position_ = after;
    }
    return rows.first(count);
  }

  /// The `record` of the next row, or nothing at the end. Earlier rows are no longer valid.
  std::optional<std::uint64_t> next_record() {
    if (position_ == end_ && !read_chunk()) return std::nullopt;
    return row_at(position_).record;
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

/// Reads records in the order of their numbers, from runs that are each in that order. Each process that has split a
/// part of the files has written a run of its own.
class RecordReader final : public RowStream {
 public:
  RecordReader(const Spool& spool, const SpoolRuns& runs);

  const Row* next() override { return next_few({&row_, 1}).empty() ? nullptr : &row_; }

  /// As for a SpoolReader.
  std::span<const Row> next_few(std::span<Row> rows) {
    if (current_ != nullptr) {
      if (const std::span<const Row> few = current_->next_few(rows, last_record_); !few.empty()) return few;
    }
    return turn_to_next_run() ? current_->next_few(rows, last_record_) : std::span<const Row>();
  }

 private:
  bool turn_to_next_run();

  std::vector<SpoolReader> readers_;
  SpoolReader* current_ = nullptr;
  std::uint64_t last_record_ = 0;  ///< Where another run takes over.
  Row row_;
};

}  // namespace upsert
