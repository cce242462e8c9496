// The interfaces that a database must implement to be loaded, beyond those of dialects/common/readable_database.h. All
// SQL lives behind them, and every implementation passes the same conformance suite.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "core/base/problem.h"
#include "core/rows/row.h"
#include "dialects/common/readable_database.h"
#include "dialects/common/scans.h"

namespace upsert {

/// The transaction is lost, but a new one may succeed if it follows the `policy`.
class RetryableError : public Failure {
 public:
  RetryableError(RetryPolicy policy, const Failure& failure) : Failure(failure), policy_(policy) {}
  RetryPolicy policy() const { return policy_; }

 private:
  RetryPolicy policy_;
};

/// Reads the rows of one ScanSpec. It must not outlive the transaction.
class TableReader {
 public:
  virtual ~TableReader() = default;

  /// As ReadableDatabase::scan.
  void scan(const RowVisitor& visit) { scan_range({}, visit); }

  /// Like `scan`, for the rows in `range`, which must be whole unless the table has an `extent`.
  virtual void scan_range(AddressRange range, const RowVisitor& visit) = 0;

  /// Nothing if the table cannot be read in ranges.
  virtual std::optional<TableExtent> extent() = 0;

  /// `Rounded` also finds the stored doubles of which a key's number may be the rounding to 15 digits.
  enum class Numbers : std::uint8_t { Exact, Rounded };
  /// For each row of `keys`, visits those of the spec's rows that have an equal key, in any spelling.
  virtual void look_up(RowStream& keys, Numbers numbers, const RowVisitor& visit) = 0;

  /// Whether any of the spec's rows has one of `prefixes` in the first `width` columns of its key.
  virtual bool holds_any_prefix(std::size_t width, RowStream& prefixes) = 0;

  /// For each of the spec's columns, the encoded cells of some of its values, from the whole table.
  virtual std::vector<std::string> sample(SampleKind kind) = 0;

  virtual std::uint64_t count_rows() = 0;

  /// An estimate, which is cheaper than reading `rows` rows.
  virtual bool has_more_rows_than(std::uint64_t rows) = 0;

  /// `Stored` is the text that a column would store. `Folded` is the case-folded text by which it compares values.
  enum class Form : std::uint8_t { Stored, Folded };
  /// Calls `take` with the `form` of each of `texts`, in order. If a Refusal is thrown, `take` has not been called.
  virtual void convert(std::size_t column, Form form, std::span<const std::string_view> texts,
                       const std::function<void(std::string_view)>& take) = 0;
};

/// Reads a table that has an extent as a digest for each row. A digest covers only some of the columns.
/// It is cryptographic, so a record with the same digest has the same values, and can stand in for the row.
class DigestReader {
 public:
  virtual ~DigestReader() = default;

  /// Measures the link to the server, and returns whether digests would be faster than a scan of rows that all repeat
  /// the file's.
  virtual bool pays_off() = 0;

  /// Receives a row's digest, and the values of its other columns in order. If those are too long to be worth sending,
  /// the digest and the values are empty.
  using Visitor = std::function<void(std::string_view digest, std::span<const Value> others, std::string_view address)>;
  /// Visits the rows that TableReader::scan would.
  virtual void scan(const Visitor& visit) = 0;

  /// Visits the stored row at the `address` of each of `rows`.
  virtual void fetch(RowStream& rows, const RowVisitor& visit) = 0;
};

/// Computes a DigestReader's digests, without a connection.
class RowDigester {
 public:
  virtual ~RowDigester() = default;

  /// Takes a value for each of the spec's columns. Replaces the digested ones by what a scan would give for a row with
  /// this digest. Those values and the result are valid until the next call.
  virtual std::string_view digest(std::span<Value> values) = 0;
};

/// Writes changes (see core/rows/changes.h) in batches. Each write returns the row count that the database reports.
/// Some rows may already be written when a Refusal is thrown, so make the calls inside Database::attempt.
class TableWriter {
 public:
  virtual ~TableWriter() = default;

  /// Inserts `rows` in order. An absent cell takes its column's default.
  virtual std::uint64_t insert(RowStream& rows) = 0;
  /// `columns` are ascending indexes into the spec's columns. All other columns keep their values.
  virtual std::uint64_t update(std::span<const std::size_t> columns, RowStream& rows) = 0;
  /// Like `update`, but no constraint that can wait is checked until all the rows are written.
  virtual std::uint64_t update_at_once(std::span<const std::size_t> columns, RowStream& rows) = 0;
  virtual std::uint64_t remove(RowStream& rows) = 0;

  /// Keeps other sessions from being given the ids that inserting `rows` will use. A rollback does not undo this.
  virtual void reserve_ids(RowStream& rows) = 0;

  /// Whether an update of one of the spec's columns may have other effects, through a trigger, a rule or a foreign key
  /// that refers to it. In doubt, it may.
  virtual bool is_watched(std::size_t column) = 0;

  /// Calls `refuse`, in order, with the index of each of `rows` that one of the named `constraints` is sure to refuse,
  /// whichever of the others are written. The rows are all inserts or all updates. It need not find them all. Where a
  /// failed write is costly, this is far faster than tracing each refusal. Writes nothing.
  virtual void foresee_refusals(std::span<const Row> rows, const std::set<std::string>& constraints,
                                const std::function<void(std::size_t, const Refusal&)>& refuse) = 0;

  /// The names of the columns whose values the database has refused, as far as it tells. Ask once the write is undone.
  virtual std::vector<std::string> columns_at_fault(const Refusal& refusal) = 0;
};

/// Tells which rows a table has a partition for, without writing them.
class PartitionTest {
 public:
  virtual ~PartitionTest() = default;

  /// The spec's columns on which a row's partition depends.
  virtual std::span<const std::size_t> columns() const = 0;
  /// Calls `take` for each of `rows`, in order.
  virtual void test(RowStream& rows, const std::function<void(bool has_partition)>& take) = 0;
};

/// Also makes tables and columns. A missing schema is made with its first table.
class WritableCatalog : public Catalog {
 public:
  /// The column that `create_table` or `add_column` would make. Throws a Failure for a name that the database reserves
  /// or would truncate.
  virtual Column predict_column(const NewColumn& column) const = 0;
  virtual void create_table(const std::string& name, std::span<const Column> columns,
                            std::span<const std::string> key) = 0;
  virtual void add_column(const Table& table, const Column& column) = 0;

  /// `column` with a wider `type` of its family. Nothing if it would lose more than its limits by that.
  virtual std::optional<Column> predict_widening(const Column& column, const ColumnType& type) const = 0;
  /// Gives the column of that name the type of `wider`, which comes from `predict_widening`.
  virtual void widen_column(const Table& table, const Column& wider) = 0;
};

/// A connection to a database that can also be loaded.
class Database : public ReadableDatabase {
 public:
  WritableCatalog& catalog() override = 0;
  void scan(const ScanSpec& spec, const RowVisitor& visit) final { reader(spec)->scan(visit); }
  void look_up(const ScanSpec& spec, RowStream& keys, const RowVisitor& visit) final {
    reader(spec)->look_up(keys, TableReader::Numbers::Exact, visit);
  }

  virtual std::unique_ptr<TableReader> reader(const ScanSpec& spec) = 0;
  /// Null if the database has no digests of such rows. `digested` are ascending indexes into the spec's columns.
  virtual std::unique_ptr<DigestReader> digest_reader(const ScanSpec& spec, std::span<const std::size_t> digested) = 0;
  virtual std::unique_ptr<TableWriter> writer(const WriteSpec& spec) = 0;
  /// Null unless the table is partitioned by columns of `spec`, which must outlive the result.
  virtual std::unique_ptr<PartitionTest> partition_test(const ScanSpec& /*spec*/) { return nullptr; }

  /// Visits the rows that refer, by the foreign key `reference`, to the stored rows that `changes` affect. If
  /// `reference` is null, visits the affected rows themselves. `found` names the visited table and the columns to read.
  virtual void visit_referring_rows(const WriteSpec& changed, RowStream& changes, const Reference* reference,
                                    const ScanSpec& found, const RowVisitor& visit) = 0;

  /// For Dialect::join. Returns nothing if no other connection could see `table` as this transaction does, as after
  /// the transaction's own writes to it.
  virtual std::optional<Snapshot> share_snapshot(const Table& table) = 0;
  /// Whether all connections that have joined so far did get this transaction's snapshot.
  virtual bool confirm_snapshot() = 0;

  /// Runs `work` in a savepoint. If `work` throws a Refusal, rolls back to the savepoint and returns the refusal.
  virtual std::optional<Refusal> attempt(const std::function<void()>& work) = 0;

  /// Runs the user's SQL. A failure is of kind Setup, unless a later run may pass.
  virtual CheckedRows run_statement(const UserStatement& statement, StatementUse use) = 0;

  /// Makes every check that is left for the commit, and returns a token for `outcome_of`. A deferred constraint that
  /// fails here is a RetryableError, since the row that broke it is not known.
  virtual std::string prepare_commit() = 0;
  /// Throws a Failure of kind CommitUnknown if the connection is lost before the answer comes.
  virtual void commit() = 0;

  /// A new column with the type of `model`, which is from another database of this dialect. Empty if this one lacks it.
  virtual std::optional<Column> declare_like(const Column& model) = 0;

  /// After a commit, renews the query planner's statistics of a table, if the database does not keep them up by itself.
  /// It waits for no lock, and reports no failure.
  virtual void renew_statistics(const Table& table) = 0;

  /// How another connection's transaction ended. `token` comes from that connection's `prepare_commit`.
  virtual CommitOutcome outcome_of(const std::string& token) = 0;
};

/// A dialect's entry points. Each dialect's folder defines one, and dialects/registry.cpp lists them.
struct Dialect {
  /// Returns nothing if `url` belongs to another dialect.
  std::optional<DatabaseInfo> (*describe)(const std::string& url);
  /// The result is a Database, unless the dialect can only be read.
  std::unique_ptr<ReadableDatabase> (*connect)(const ConnectionSettings& settings);
  /// Begins a read-only transaction in `snapshot`. Throws a Failure if that would mean waiting for anything.
  std::unique_ptr<Database> (*join)(const ConnectionSettings& settings, const Snapshot& snapshot);
  /// Null if the dialect has no digests. The arguments are as for Database::digest_reader.
  std::unique_ptr<RowDigester> (*digester)(const ScanSpec& spec, std::span<const std::size_t> digested);
  /// The client library's name and version.
  std::string (*library)();
  /// Empty for a dialect that can be loaded. One that cannot has no `join` either.
  std::string_view why_only_a_source;
};

}  // namespace upsert
