// What the coordinator asks of a worker, and what it hears back.
//
// A worker takes one request at a time and answers each with its `Reply` or with an Error, perhaps after some Progress.
// A load's rows stay in the spool (the temporary files that all the processes share), and a message only says where
// they are. The first request is always Setup. Any worker may be asked to Match; the requests that use the database
// need a worker that has been told to Connect.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <variant>
#include <vector>
#include "workers/steps/slices.h"

#include "workers/steps/budget.h"
#include "workers/steps/cascades.h"
#include "workers/steps/copy_rows.h"
#include "workers/steps/define.h"
#include "workers/steps/digests.h"
#include "workers/steps/match.h"
#include "workers/steps/missing_partitions.h"
#include "workers/steps/savings.h"
#include "workers/steps/select.h"
#include "workers/steps/split.h"
#include "workers/steps/write.h"

namespace upsert {

/// Rows that have been dealt with since the last such message.
struct Progress {
  std::uint64_t rows = 0;
};

/// Time spent waiting for locks since the last such message.
struct Waited {
  double seconds = 0;
};

struct Error {
  ErrorKind kind = ErrorKind::Internal;
  std::vector<Problem> problems;
  std::optional<RetryPolicy> policy;
};

struct Setup {
  using Reply = Done;
  std::vector<int> spool_descriptors;  ///< File descriptors that the worker inherited.
  std::string spool_name;
  /// The index in `spool_descriptors` of the file that this worker writes to.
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

struct ListTables {
  using Reply = std::vector<std::string>;
};

struct ListBaseTables {
  using Reply = std::vector<ListedTable>;
};

struct ExpectTables {
  using Reply = Done;
  std::vector<std::string> names;
};

struct ConfirmSnapshot {
  using Reply = bool;
};

struct Begin {
  using Reply = Done;
  TransactionSettings settings;
};

struct CountRows {
  using Reply = std::uint64_t;
  Table table;
};

struct RunStatement {
  using Reply = CheckedRows;
  UserStatement statement;
  StatementUse use = StatementUse::Effect;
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

struct RenewStatistics {
  using Reply = Done;
  Table table;
};

struct AskOutcome {
  using Reply = CommitOutcome;
  std::string token;
};

using Request = std::variant<Setup, Connect, Identify, ExpectTables, Describe, ListTables, ListBaseTables, Begin,
                             AdviseScan, JoinSnapshot, ConfirmSnapshot, ScanRange, ScanDigests, DigestRecords,
                             PairDigests, Define, Sample, StartSplit, SplitSlice, FinishSplit, Normalise, Select, Scan,
                             CountRows, Match, FindCascades, FindMissingPartitions, Write, InsertRow, RunStatement,
                             PrepareCommit, Commit, Rollback, RenewStatistics, OpenQuery, CopyRows, MeasureLink,
                             AdviseDigests, ScanTargetMarks, ScanSourceMarks, PairMarks, FetchWanted, AskOutcome>;

using Response =
    std::variant<Progress, Waited, ScannedRows, Error, Done, DatabaseIdentity, std::optional<Table>, Table,
                 std::vector<std::string>, std::vector<ListedTable>, std::vector<ValueCensus>, SliceNotes, Split,
                 ScanAdvice, bool, Selected, Partitions, Paired, std::optional<Selected>, Matched,
                 std::vector<CascadeEffect>, MissingPartitions, Written, CheckedRows, std::string, std::uint64_t,
                 CommitOutcome, std::optional<Problem>, std::optional<Partitions>, PairedMarks>;

}  // namespace upsert
