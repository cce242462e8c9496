// What the coordinator asks of a worker, and what it hears back.
//
// A worker takes one request at a time and answers each with its `Reply` or with an Error, perhaps after some Progress.
// A load's rows never travel in a message: they lie in the spool, and a message says where. The first request is always
// Setup. Any worker may be asked to Match; all other requests need a worker that has been told to Connect.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "core/changes.h"
#include "core/counts.h"
#include "core/partitioner.h"
#include "core/plan.h"
#include "core/problem.h"
#include "dialects/settings.h"
#include "workers/budget.h"
#include "workers/findings.h"

namespace upsert {

struct Done {};

/// Rows that have been dealt with since the last such message.
struct Progress {
  std::uint64_t rows = 0;
};

/// Time spent waiting for locks since the last such message.
struct Waited {
  double seconds = 0;
};

/// The next rows of a Scan.
struct Lot {
  std::uint64_t rows = 0;
  std::string cells;  ///< Of one row after another.
};

struct Error {
  Exit exit = Exit::Failed;
  std::vector<Problem> problems;
  std::optional<Remedy> remedy;
};

struct Setup {
  using Reply = Done;
  std::vector<int> spool_descriptors;  ///< Inherited.
  std::string spool_name;
  std::size_t own_spool = 0;
  Budget budget;
};

struct Connect {
  using Reply = Done;
  ConnectionSettings settings;
};

struct Identify {
  using Reply = DatabaseIdentity;
};

struct Describe {
  using Reply = std::optional<Table>;
  std::string name;
};

struct Begin {
  using Reply = Done;
  TransactionSettings settings;
};

/// Adds `columns` to the table, or makes it if there is none. A connection that only reads pretends to.
struct Define {
  using Reply = Table;
  std::string name;
  std::vector<NewColumn> columns;
  std::vector<std::string> key;
};

/// For each of the plan's columns, the encoded cells of some stored values.
struct Sample {
  using Reply = std::vector<std::string>;
  Plan plan;
  Sought sought = Sought::Some;
};

/// A file's rows in their partitions, and the records that were found bad on the way there.
struct Split {
  Partitions partitions;
  Runs bad_rows;
  std::uint64_t rejects = 0;
  std::uint64_t unreadable_keys = 0;  ///< Rejects that have no placeholder.
  std::uint64_t trimmed = 0;          ///< Cells that have lost their outer spaces, unless the match is yet to tell.
  bool gave_up = false;               ///< So many values were refused that the rest were not converted.
};

/// Gives `rows` the stored forms and keys that only the server knows, and splits them.
struct Normalise {
  using Reply = Split;
  Plan plan;
  Runs rows;
  std::uint64_t most_traced = 0;  ///< As in a Write.
};

struct Selected {
  Partitions partitions;
  std::optional<std::uint64_t> rows;  ///< In the plan's scope, unless only some keys were looked up.
};

/// Reads the table's side into partitions: all of it, or only the keys of `records` if that is cheaper.
/// If it is cheaper but the records are not there yet, the reply is empty.
struct Select {
  using Reply = std::optional<Selected>;
  Plan plan;
  std::uint64_t expected_records = 0;
  std::optional<Runs> records;
};

/// Sends the rows in the plan's scope as Lots, and then replies. They bypass the spool, since they are read only once,
/// so the worker goes no faster than the coordinator takes them.
struct Scan {
  using Reply = Done;
  Plan plan;
};

struct CountRows {
  using Reply = std::uint64_t;
  Plan plan;
};

struct Matched {
  Counts counts;
  std::uint64_t unmatched = 0;  ///< Keys of the file that the table lacks, whatever the mode does with them.
  std::uint64_t live_rows = 0;  ///< Stored rows, less those that are marked as deleted.
  Changes changes;
  std::vector<std::uint8_t> updated_columns;  ///< For each of the plan's columns, whether any update alters it.
  Runs bad_rows;
  Findings differing_repeats;
  Findings multiple_matches;
  Findings look_alikes;
  Findings conflicts;
  Findings cut_values;  ///< Changes to a value of which the file's last cell may be the start.

  // As in a Split, of the records that had literals.
  std::uint64_t unreadable_keys = 0;
  std::uint64_t trimmed = 0;

  bool inserts_null_keys = false;  ///< No unique index keeps another writer from adding the same key.
  /// In a sync with a `newer` column, as encoded cells: its greatest value among the records, and among the deletes.
  std::string newest_record;
  std::string newest_delete;

  void add(const Matched& other, const Plan& plan);
};

struct Match {
  using Reply = Matched;
  Plan plan;
  Partitions records;
  Partitions stored;  ///< In step with `records`.
};

/// What a run's deletes do to the rows of one table that the run does not delete itself.
struct CascadeEffect {
  std::string table;
  std::uint64_t deleted = 0;
  std::uint64_t altered = 0;  ///< By ON DELETE SET NULL or SET DEFAULT.
  bool is_unknown = false;    ///< There is no telling how many more rows are reached.
};

/// Replies with one effect for each table that `deletes` reach, or might.
struct FindCascades {
  using Reply = std::vector<CascadeEffect>;
  Plan plan;
  Runs deletes;
  Runs pretended_updates;  ///< Those that a run which only reads takes as written.
};

struct Written {
  Changes changes;  ///< Those that were not refused. Of writers that share them, the first reports all.
  std::array<std::uint64_t, kOperations.size()> sent{};
  std::array<std::uint64_t, kOperations.size()> confirmed{};  ///< By the database's own count.
  Runs bad_rows;
  std::vector<Counts> refused;  ///< What the refused records had been counted as, for each partition.
  bool references_were_refused = false;
  bool transaction_ended = false;
  bool gave_up = false;  ///< More than `most_traced` rows were refused, so the rest were not tried.
};

struct Write {
  using Reply = Written;
  Plan plan;
  Changes changes;
  std::vector<std::uint8_t> updated_columns;
  bool others_may_insert = false;  ///< So that a clash with a unique index may be no fault of the file.
  std::size_t share = 0;           ///< Of each kind of change, this worker writes one stretch out of `shares`.
  std::size_t shares = 1;
  std::uint64_t most_traced = UINT64_MAX;  ///< With more refused rows than this, the run fails and has enough to show.
  bool expects_commit = false;
};

/// Replies with a token for AskOutcome.
struct PrepareCommit {
  using Reply = std::string;
};

struct Commit {
  using Reply = Done;
};

struct Rollback {
  using Reply = Done;
};

struct AskOutcome {
  using Reply = Outcome;
  std::string token;
};

using Request = std::variant<Setup, Connect, Identify, Describe, Begin, Define, Sample, Normalise, Select, Scan,
                             CountRows, Match, FindCascades, Write, PrepareCommit, Commit, Rollback, AskOutcome>;

using Response = std::variant<Progress, Waited, Lot, Error, Done, DatabaseIdentity, std::optional<Table>, Table,
                              std::vector<std::string>, Split, std::optional<Selected>, Matched,
                              std::vector<CascadeEffect>, Written, std::string, std::uint64_t, Outcome>;

}  // namespace upsert
