// Bad rows, kept in the spool: there may be as many as there are records, and any process may find them.
#pragma once

#include <cstdint>
#include <optional>

#include "core/base/problem.h"
#include "core/rows/sorter.h"

namespace upsert {

struct BadRow {
  std::optional<std::uint64_t> record;  ///< Empty for a stored row that could not be deleted.
  Problem problem;                      ///< With its line and column, but no file.
};

class BadRowWriter {
 public:
  explicit BadRowWriter(Spool& spool);

  /// A record may have several problems. They keep their order.
  void add(std::optional<std::uint64_t> record, const Problem& problem);
  SpoolRuns finish() { return sorter_.finish(); }

 private:
  Sorter sorter_;
  std::uint64_t added_ = 0;
  Bytes key_;
  Bytes cells_;
};

/// Reads the runs of any number of writers: refused deletes first, then records in file order.
class BadRowReader {
 public:
  BadRowReader(const Spool& spool, const SpoolRuns& runs) : rows_(spool, runs) {}
  std::optional<BadRow> next();

 private:
  MergeReader rows_;
};

}  // namespace upsert
