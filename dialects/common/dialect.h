// What a database must offer to be loaded. All SQL lives behind these interfaces, and every implementation passes the
// one conformance suite. Whatever fails throws a Failure, whose kind says whether a retry makes sense.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "core/base/problem.h"
#include "core/plan/plan.h"
#include "core/rows/row.h"
#include "dialects/common/settings.h"

namespace upsert {

/// The database will not have one of the rows or values that it was given, and does not say which.
class Refusal : public Failure {
 public:
  enum class Cause : std::uint8_t {
    Value,
    Uniqueness,  ///< Like `Reference`, it may pass once other rows are written.
    Reference,
    Fatal,  ///< It ended the transaction. The row that it refused is the last that it took.
  };

  Refusal(Cause cause, std::string message, std::string hint = {})
      : Failure(ErrorKind::BadFile, std::move(message), std::move(hint)), cause_(cause) {}
  Cause cause() const { return cause_; }

 private:
  Cause cause_;
};

/// The transaction is lost, but a new one may succeed if it follows the `policy`.
class RetryableError : public Failure {
 public:
  RetryableError(RetryPolicy policy, const Failure& failure) : Failure(failure), policy_(policy) {}
  RetryPolicy policy() const { return policy_; }

 private:
  RetryPolicy policy_;
};

/// Gets a stored row: a value for each of the plan's columns, then the folded ones. They last only for the call.
using RowVisitor = std::function<void(std::span<const Value> values, std::string_view address)>;

/// One table's rows, as one plan sees them. It must not outlive the plan or the transaction.
class TableReader {
 public:
  virtual ~TableReader() = default;

  /// Visits the rows in the plan's scope.
  virtual void scan(const RowVisitor& visit) = 0;

  /// For each of `keys`, visits the rows in the scope whose key equals the one in its cells, however that is spelt.
  virtual void look_up(RowStream& keys, const RowVisitor& visit) = 0;

  /// The encoded cells of some of the values in one of the plan's columns, from the whole table.
  virtual std::string sample(std::size_t column, SampleKind kind) = 0;

  virtual std::uint64_t count_rows() = 0;

  /// An estimate, which costs less than reading that many rows.
  virtual bool has_more_rows_than(std::uint64_t rows) = 0;

  /// Hands `take` what `column` would store for each of `texts` in turn, or else the form in which it compares them.
  /// If it throws a Refusal, it has handed over none.
  enum class Form : std::uint8_t { Stored, Folded };
  virtual void convert(std::size_t column, Form form, std::span<const std::string_view> texts,
                       const std::function<void(std::string_view)>& take) = 0;

  /// Visits the rows that refer by `reference` to the stored rows behind `changes`, or with no reference those rows
  /// themselves. The plan `found` names their table and the columns to read.
  virtual void follow(const Reference* reference, const Plan& found, RowStream& changes, const RowVisitor& visit) = 0;
};

/// Writes changes (see core/rows/changes.h) in batches. Each call returns the rows that the database says it wrote.
/// After a Refusal some may be written, so calls belong inside Database::attempt.
class TableWriter {
 public:
  virtual ~TableWriter() = default;

  /// In their order. An absent cell takes its column's default.
  virtual std::uint64_t insert(RowStream& rows) = 0;
  /// `columns` index the plan's, and ascend. The others keep their values.
  virtual std::uint64_t update(std::span<const std::size_t> columns, RowStream& rows) = 0;
  virtual std::uint64_t remove(RowStream& rows) = 0;

  /// Keeps the table from giving others the ids that inserting `rows` will use. A rollback does not undo it.
  virtual void reserve_ids(RowStream& rows) = 0;
};

/// A database's tables.
class Catalog {
 public:
  virtual ~Catalog() = default;

  /// An exact name wins over one that differs in case. It may be called outside a transaction.
  virtual std::optional<Table> describe(const std::string& name) = 0;

  /// The column that `create_table` or `add_column` would make. Refuses a name that the database reserves or would cut.
  virtual Column predict_column(const NewColumn& column) const = 0;
  virtual void create_table(const std::string& name, std::span<const Column> columns,
                            std::span<const std::string> key) = 0;
  virtual void add_column(const Table& table, const Column& column) = 0;
};

/// One connection, with one transaction at a time. Destroying it rolls back.
class Database {
 public:
  virtual ~Database() = default;

  virtual DatabaseIdentity identify() = 0;
  virtual Catalog& catalog() = 0;
  virtual std::unique_ptr<TableReader> reader(const Plan& plan) = 0;
  /// `presence` describes the rows that will be inserted.
  virtual std::unique_ptr<TableWriter> writer(const Plan& plan, const Presences& presence) = 0;

  /// Takes the locks first, so that every read sees what the last holder committed.
  virtual void begin(const TransactionSettings& settings) = 0;

  /// Runs `work`. If that ends in a Refusal, undoes it and returns the refusal.
  virtual std::optional<Refusal> attempt(const std::function<void()>& work) = 0;

  /// Makes every check that is left for the commit, and returns a token for `outcome_of`. A deferred constraint that
  /// fails here is a RetryableError, since the row that broke it is not known.
  virtual std::string prepare_commit() = 0;
  /// Throws a Failure of kind CommitUnknown if the connection is lost before the answer comes.
  virtual void commit() = 0;
  virtual void rollback() = 0;

  /// How the transaction of another connection ended.
  virtual CommitOutcome outcome_of(const std::string& token) = 0;

  /// How long this connection has waited for locks.
  virtual double seconds_waited() const = 0;

  /// Cuts short the call in progress. It is the only member that another thread may call.
  virtual void abandon() = 0;
};

/// How a dialect makes itself known. Each folder defines one, and dialects/registry.cpp lists them.
struct Dialect {
  /// Nothing if `url` is not this dialect's.
  std::optional<DatabaseInfo> (*describe)(const std::string& url);
  std::unique_ptr<Database> (*connect)(const ConnectionSettings& settings);
  std::string (*library)();
};

}  // namespace upsert
