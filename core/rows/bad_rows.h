// Bad rows. They are kept in the spool, because every record may be bad and any process may find one.
#pragma once

#include <cstdint>
#include <optional>

#include "core/base/problem.h"
#include "core/rows/sorter.h"

namespace upsert {

/// A problem as bytes for the spool, and back.
std::string encode_problem(const Problem& problem);
Problem decode_problem(std::string_view bytes);

struct BadRow {
  std::optional<std::uint64_t> record;  ///< Empty for a stored row that could not be deleted.
  Problem problem;                      ///< Has a line and a column, but no file name.
};

class BadRowWriter {
 public:
  explicit BadRowWriter(Spool& spool);

  /// A record may have several problems, which are read back in the order in which they were added.
  void add(std::optional<std::uint64_t> record, const Problem& problem);
  SpoolRuns finish() { return sorter_.finish(); }

 private:
  Sorter sorter_;
  std::uint64_t added_ = 0;
  Bytes key_;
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
