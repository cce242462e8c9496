// Reading a source table without the rows that the target is known to hold already.
//
// Each row of either side has a **mark**: its key with its tracked column, or its digest. The source sends every row's
// mark, and whole rows only where the target lacks that mark. What takes the place of the others depends on the mark:
//
//   tracked  A placeholder: a record with only its first columns, which leaves the rest of its stored row alone.
//   digest   The target's row in the source's types, which the digest proves to be the source's row.
//
// Both sides are partitioned in rows whose `key` is the mark, and whose `cells` have the columns of `Saving::source`.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "core/rows/partitioner.h"
#include "dialects/common/readable_database.h"
#include "formats/reading/reading.h"
#include "workers/steps/step_context.h"

namespace upsert {

struct Saving {
  /// If it has a key, the tracked column comes next. If not, the marks are digests.
  ScanSpec source;
  std::size_t placeholder_size = 0;  ///< So many of its first columns make a placeholder.
  std::vector<std::size_t> places;   ///< For each of its columns, the place in the rows that the load reads.
  std::string source_url;

  /// Starts with a column for each of the source's that is in a mark.
  ScanSpec target;
  /// For each of those, how one side's values become the other's: the target's if they are tracked, or else the
  /// source's.
  std::vector<ColumnReading> readings;
  FanOut fan_out;

  bool is_tracked() const { return source.key_size > 0; }
};

/// Replies with whether the link to the database is slow enough for digests to be worth a thought.
struct MeasureLink {
  using Reply = bool;
};

/// Replies with the estimated number of the spec's rows if they are best read by digests, and otherwise with 0.
struct AdviseDigests {
  using Reply = std::uint64_t;
  ScanSpec spec;
};

/// Reads the target through a connection of its own. Replies with nothing if that fails, which is the load's to
/// explain.
struct ScanTargetMarks {
  using Reply = std::optional<Partitions>;
  ConnectionSettings settings;
  Saving saving;
};

struct ScanSourceMarks {
  using Reply = Partitions;
  Saving saving;
};

struct PairedMarks {
  SpoolRuns spared;  ///< What takes the place of the rows that the target has.
  SpoolRuns wanted;  ///< The keys or the addresses of the others.
};

/// Discards its input.
struct PairMarks {
  using Reply = PairedMarks;
  Saving saving;
  Partitions target;
  Partitions source;  ///< Parallel to `target`.
};

/// The worker's next CopyRows then takes the spared rows, and after them the wanted ones. Replies with false, and has
/// no effect, if the source has not given just those, as when it compares keys in a way of its own.
struct FetchWanted {
  using Reply = bool;
  Saving saving;
  PairedMarks paired;
};

std::uint64_t advise_digests(ReadableDatabase& source, const AdviseDigests& request);
/// `target` is connected if it is null.
std::optional<Partitions> scan_target_marks(const StepContext& context, std::unique_ptr<ReadableDatabase>& target,
                                            const ScanTargetMarks& request);
Partitions scan_source_marks(const StepContext& context, ReadableDatabase& source, const Saving& saving);
PairedMarks pair_marks(const StepContext& context, const PairMarks& request);
/// Null in place of a false reply.
std::unique_ptr<QueryResult> fetch_wanted(const StepContext& context, ReadableDatabase& source,
                                          const FetchWanted& request);

}  // namespace upsert
