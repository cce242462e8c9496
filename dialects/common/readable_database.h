// The reading half of a dialect, which is all that an export or the source of a load needs. Any call that fails throws
// a Failure, whose kind says whether a retry makes sense.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "core/base/problem.h"
#include "core/rows/row.h"
#include "core/rows/specs.h"
#include "core/values/value.h"
#include "dialects/common/settings.h"
#include "dialects/common/statement.h"

namespace upsert {

/// The database rejected one of the rows or values that it was given, without saying which one.
class Refusal : public Failure {
 public:
  enum class Cause : std::uint8_t {
    Value,
    Uniqueness,  ///< Like `Reference`, this refusal may go away once other rows are written.
    Reference,
    Fatal,  ///< The refusal ended the transaction. The refused row is the last one read from the stream.
  };

  Refusal(Cause cause, std::string message, Hint hint = {}, std::string constraint = {})
      : Failure(ErrorKind::BadFile, code_of(cause), std::move(message), std::move(hint)),
        cause_(cause),
        constraint_(std::move(constraint)) {}
  Cause cause() const { return cause_; }
  /// The name of the constraint that the row breaks, where the database gives it apart from the message.
  const std::string& constraint() const { return constraint_; }

 private:
  static Code code_of(Cause cause) {
    if (cause == Cause::Uniqueness) return "not-unique"_code;
    return cause == Cause::Reference ? "broken-reference"_code : "row-refused"_code;
  }

  Cause cause_;
  std::string constraint_;
};

/// Receives a stored row: a value for each of a ScanSpec's columns, then one for each of its `folded_columns`.
/// `address` is the row's physical id (rowid or ctid), or empty. Both arguments are valid only during the call.
using RowVisitor = std::function<void(std::span<const Value> values, std::string_view address)>;

/// The result of the user's own query. It must not outlive the transaction.
class QueryResult {
 public:
  virtual ~QueryResult() = default;

  virtual const std::vector<Column>& columns() const = 0;
  /// Whether row security applies to a table that the query reads.
  virtual bool may_hide_rows() { return false; }
  /// Visits the rows, which have no addresses. It may be called once.
  virtual void scan(const RowVisitor& visit) = 0;
};

/// A database's tables.
class Catalog {
 public:
  virtual ~Catalog() = default;

  /// Returns nothing if there is no such table. An exact name wins over one that differs in case. May be called outside
  /// a transaction.
  virtual std::optional<Table> describe(const std::string& name) = 0;

  /// The names of all the user's tables and views, as `Table::name` would have them.
  virtual std::vector<std::string> table_names() = 0;
  /// The tables that a pattern may match, in the order of their schemas and names. May be called outside a transaction.
  virtual std::vector<ListedTable> list_tables() = 0;

  /// Says which tables will be described before and after `Database::begin`, so that they can share round trips.
  /// Call it outside a transaction.
  virtual void expect(const std::vector<std::string>& names) = 0;
};

/// One connection, with one transaction at a time. The destructor rolls back an open transaction.
class ReadableDatabase {
 public:
  virtual ~ReadableDatabase() = default;

  virtual DatabaseIdentity identify() = 0;
  virtual Catalog& catalog() = 0;

  /// Takes the locks before any read, so that reads see what the locks' previous holder committed.
  virtual void begin(const TransactionSettings& settings) = 0;
  virtual void rollback() = 0;

  /// Visits the rows that satisfy the spec's predicates, and perhaps some that are outside their bounds.
  virtual void scan(const ScanSpec& spec, const RowVisitor& visit) = 0;
  /// Visits the spec's rows that have the key of one of `keys`, whose cells start with it. The database compares them
  /// in its own way, so it may also give others, or fail to find some.
  virtual void look_up(const ScanSpec& spec, RowStream& keys, const RowVisitor& visit) = 0;
  /// Whether rows take so long to arrive that digests may be faster. False for a database that has none.
  virtual bool has_slow_link() { return false; }
  /// Prepares the user's query in a read-only transaction, after any earlier one has been scanned. Anything but one
  /// query is a Failure of kind Setup.
  virtual std::unique_ptr<QueryResult> open_query(const UserStatement& statement) = 0;

  /// How long this connection has waited for locks.
  virtual double seconds_waited() const = 0;

  /// Interrupts the call in progress. This is the only member that another thread may call.
  virtual void abandon() = 0;
};

}  // namespace upsert
