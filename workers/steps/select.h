// Reading stored rows: into partitions for a match (Select), as a stream (Scan), or as a few values (Sample).
#pragma once

#include "core/plan/selection.h"
#include "dialects/common/dialect.h"
#include "dialects/common/scans.h"
#include "workers/steps/step_context.h"

namespace upsert {

/// The next rows of a Scan.
struct ScannedRows {
  std::uint64_t rows = 0;
  std::string cells;  ///< The encoded cells of all the rows, concatenated.
};

/// Replies with the encoded cells of some stored values, for each of the spec's columns.
struct Sample {
  using Reply = std::vector<std::string>;
  ScanSpec spec;
  SampleKind kind = SampleKind::Some;
};

struct Selected {
  Partitions partitions;
  /// The number of rows in the load's scope. Unset if only some keys were looked up.
  std::optional<std::uint64_t> rows;
  Partitions closed;  ///< The Closed rows, which are not among the others.

  /// Appends other rows of the same scan.
  void add(const Selected& more);
  /// All the rows, as the match expects them.
  Partitions closed_first() const;
};

/// Reads stored rows into partitions: all rows in the scope, or only those with the keys of `records` if a look-up is
/// cheaper. If a look-up is cheaper but `records` is unset, the reply is empty, and the caller must ask again.
struct Select {
  using Reply = std::optional<Selected>;
  Selection selection;
  std::uint64_t expected_records = 0;
  std::optional<SpoolRuns> records;
  AddressRange range;  ///< If it is not whole, other workers scan the rest of the table.
  /// If set, only the rows at the addresses of these are read, because records stand in for the others.
  std::optional<SpoolRuns> unpaired;
};

/// How to read a table. If neither member is set, with one Select.
struct ScanAdvice {
  bool by_digests = false;  ///< See workers/steps/digests.h.
  std::optional<Snapshot> snapshot;
  std::vector<AddressRange> ranges;  ///< In order. Together they cover the table.
};

struct AdviseScan {
  using Reply = ScanAdvice;
  Plan plan;
  std::uint64_t expected_records = 0;
  std::uint64_t most_readers = 1;
  std::uint64_t least_rows = 1;  ///< Fewer rows are worth neither a connection of their own nor digests.
};

/// Replies with whether the worker has got a connection in the snapshot. That connection serves one ScanRange.
struct JoinSnapshot {
  using Reply = bool;
  ConnectionSettings settings;
  Snapshot snapshot;
};

/// Reads the rows in `range`, if there is one, and closes the connection that has joined a snapshot.
struct ScanRange {
  using Reply = Selected;
  Selection selection;
  std::optional<AddressRange> range;
};

/// Sends the spec's rows as ScannedRows, and then replies. The rows are read only once, so they bypass the
/// spool, and the worker goes no faster than the coordinator takes them.
struct Scan {
  using Reply = Done;
  ScanSpec spec;
};

/// Carries out a Select. A table that does not exist yet has no rows.
std::optional<Selected> select(const StepContext& context, Database& database, const Select& request);

ScanAdvice advise_scan(Database& database, const AdviseScan& request);
Selected scan_range(const StepContext& context, Database& joined, const ScanRange& request);

/// Carries out a Scan, calling `send` with each batch of rows.
void scan(ReadableDatabase& database, const ScanSpec& spec, const std::function<void(ScannedRows)>& send);

/// Carries out a Sample. A column or table that does not exist yet gives an empty sample.
std::vector<std::string> sample(Database& database, const Sample& request);

}  // namespace upsert
