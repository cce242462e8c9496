// The fixture of the conformance suite. It drives a dialect as a worker does, with rows written as `a|b|~`.
#pragma once

#include <gmock/gmock.h>

#include <deque>
#include <functional>
#include <string>
#include <vector>

#include "dialects/common/dialect.h"
#include "tests/support/database.h"
#include "tests/support/target.h"

namespace upsert::test {

using Names = std::vector<std::string>;

/// Rows that own their bytes.
class RowList final : public RowStream {
 public:
  void add(std::string_view cells, std::string_view address = {}, std::string_view before = {});
  const Row* next() override { return taken_ < rows_.size() ? &rows_[taken_++] : nullptr; }

 private:
  std::deque<std::string> bytes_;
  std::vector<Row> rows_;
  std::size_t taken_ = 0;
};

/// The kind of the Failure that `work` throws, or nothing.
std::optional<ErrorKind> error_of(const std::function<void()>& work);

class DialectTest : public DatabaseTest {
 protected:
  using Edit = std::function<std::string(const std::string& row)>;

  /// Another connection to `db`. Its batches are small, so that a few rows fill several.
  std::unique_ptr<Database> open(ConnectionSettings settings = {.batch_rows = 3}) const;
  Table describe(const std::string& name = "t") { return database->catalog().describe(name).value(); }

  /// Sets `spec` to all the columns of the table `t`, of which the first `key_size` are the key.
  void make_spec(std::size_t key_size = 1);
  /// By default, inserts have a value for every column.
  WriteSpec write_spec(Presences presence = {}) const;
  void set_scope(std::size_t column, const std::string& value);
  /// Runs `sql`, makes the spec and begins a transaction.
  void start(const std::string& sql, std::size_t key_size = 1, const TransactionSettings& settings = {});
  /// Commits, and returns the rows of `t` as another session sees them, sorted.
  Rows commit();

  /// These return their rows sorted.
  Rows scan();
  Rows look_up(const Rows& keys);

  /// The cells of `row`, converted for the spec's first columns.
  std::string cells_of(const std::string& row) const;
  /// A change for each stored row that starts with `prefix`: a delete, or else an update to what `edit` makes of it.
  RowList changes(const std::string& prefix, const Edit& edit = nullptr);
  /// Writes as many of the spec's first columns as `rows` have.
  std::uint64_t insert(const Rows& rows);
  /// Writes the columns outside the key.
  std::uint64_t update(RowList rows);
  std::uint64_t remove(RowList rows);
  /// The cause for which an attempt at `work` is refused.
  std::optional<Refusal::Cause> refusal_of(const std::function<void()>& work);

  ScanSpec spec;
  KeyKind key_kind = KeyKind::OneRow;
  bool addresses_are_stable = true;
  std::unique_ptr<Database> database = open();
};

}  // namespace upsert::test
