// Sorting any number of rows by their key's bytes, in bounded memory.
#pragma once

#include <cstdint>
#include <vector>

#include "core/rows/spool.h"

namespace upsert {

/// Turns rows into sorted runs, for a MergeReader. Rows with equal keys come in no particular order.
class Sorter {
 public:
  /// `spool` must outlive the sorter. A run is written whenever the buffered rows would exceed `memory` bytes.
  Sorter(Spool& spool, std::size_t memory) : spool_(&spool), memory_(memory) {}

  void add(const Row& row);
  /// Writes out the rows that are still in memory, and returns the sorted runs.
  SpoolRuns finish();

 private:
  struct Entry {
    std::uint64_t digit = 0;  ///< Eight bytes of the key, so that comparisons stay within this array.
    std::size_t offset = 0;
  };

  void sort();
  void spill();

  Spool* spool_;
  std::size_t memory_;
  Bytes rows_;
  std::vector<Entry> entries_;
  SpoolRuns runs_;
};

/// Reads sorted runs as one sorted stream, holding one chunk of each.
class MergeReader final : public RowStream {
 public:
  MergeReader(const Spool& spool, const SpoolRuns& runs);
  const Row* next() override;

 private:
  struct Head {
    const Row* row = nullptr;
    SpoolReader* reader = nullptr;
  };

  void sift_down(std::size_t parent);

  std::vector<SpoolReader> readers_;
  std::vector<Head> heap_;
  bool started_ = false;
};

}  // namespace upsert
