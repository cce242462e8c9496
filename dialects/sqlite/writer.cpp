#include "dialects/sqlite/table_access.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <optional>

#include "dialects/common/sql.h"
#include "dialects/common/sql_words.h"
#include "dialects/sqlite/catalog.h"
#include "dialects/sqlite/checks.h"
#include "dialects/sqlite/fault_finder.h"
#include "dialects/sqlite/foreign_keys.h"
#include "dialects/sqlite/locator.h"

namespace upsert::sqlite {
namespace {

/// Longer statements gain nothing, and fall out of the processor's cache.
constexpr std::size_t kValuesPerStatement = 512;
constexpr std::size_t kBytesPerStatement = 1U << 20U;
constexpr std::size_t kMostCachedStatements = 64;

/// Naming a conflict policy keeps a column's ON CONFLICT REPLACE from deleting other rows, and FAIL avoids the
/// statement journal that ABORT keeps. But a named policy also overrides those inside triggers, so a table that is not
/// plain gets one only if it declares a conflict clause.
std::string_view conflict_policy(const Table& table) {
  if (table.plain) return "OR FAIL";
  return (table.traits & kDeclaresConflictClause) != 0 ? "OR ABORT" : "";
}

/// The temporary triggers that watch for orphans change nothing.
bool has_update_trigger(Connection& connection, const Table& table) {
  Statement triggers(connection,
                     "SELECT sql FROM (SELECT * FROM sqlite_schema UNION ALL "
                     "SELECT * FROM sqlite_temp_schema WHERE name NOT GLOB 'upsert: *') "
                     "WHERE type = 'trigger' AND tbl_name = ?1 COLLATE NOCASE");
  for (triggers.bind(Value::text(table.name)); triggers.step();) {
    const std::vector<std::string> words = words_of(triggers.text(0));
    const auto body = std::ranges::find(words, "begin");
    const auto names = [&](const char* event) { return std::find(words.begin(), body, event) != body; };
    if (names("update") || (!names("insert") && !names("delete"))) return true;
  }
  return false;
}

class Writer final : public TableWriter {
 public:
  Writer(Connection& connection, WriteSpec spec, std::uint64_t batch_rows)
      : connection_(&connection), spec_(std::move(spec)), batch_rows_(batch_rows), locator_(spec_, "") {}

  std::uint64_t insert(RowStream& rows) override {
    return insert_by_shape(spec_.rows, spec_.presence, rows, std::bind_front(&Writer::insert_alike, this));
  }

  std::uint64_t update(std::span<const std::size_t> columns, RowStream& rows) override {
    const auto assignment = [&](std::size_t i) { return quote_name(spec_.rows.columns[columns[i]].name) + " = ?"; };
    return for_each_row(rows, columns,
                        fmt::format("UPDATE {} {} SET {}", conflict_policy(spec_.rows.table), spec_.rows.table.id,
                                    join_pieces(columns.size(), ", ", assignment)));
  }

  // No unique index can wait, and foreign keys are checked after the whole attempt.
  std::uint64_t update_at_once(std::span<const std::size_t> columns, RowStream& rows) override {
    return update(columns, rows);
  }

  std::uint64_t remove(RowStream& rows) override {
    return for_each_row(rows, {}, fmt::format("DELETE FROM {}", spec_.rows.table.id));
  }

  // There is nothing to reserve, because no other connection can insert during the transaction.
  void reserve_ids(RowStream& /*rows*/) override {}

  bool is_watched(std::size_t column) override {
    const Table& table = spec_.rows.table;
    return has_update_trigger(*connection_, table) || is_referred_to(*connection_, table, spec_.rows.columns[column]);
  }

  void foresee_refusals(std::span<const Row> rows, const std::set<std::string>& constraints,
                        const std::function<void(std::size_t, const Refusal&)>& refuse) override {
    if (!checks_) checks_.emplace(*connection_, spec_);
    checks_->evaluate(rows, constraints, refuse);
  }

  std::vector<std::string> columns_at_fault(const Refusal& refusal) override {
    if (!faults_) faults_.emplace(*connection_, spec_.rows.table);
    const auto [known, is_new] = columns_at_fault_.try_emplace(refusal.what());
    if (is_new) known->second = faults_->columns_in(refusal.what());
    return known->second;
  }

 private:
  Statement& prepared(const std::string& sql) { return statements_.try_emplace(sql, *connection_, sql).first->second; }

  std::uint64_t insert_alike(std::span<const std::size_t> columns, RowStream& rows) {
    // With triggers, rows are inserted one at a time: if one ends the transaction, no retry can find out which it was.
    const std::size_t fitting = columns.empty() || !spec_.rows.table.plain ? 1 : kValuesPerStatement / columns.size();
    const std::size_t batch_rows = std::clamp<std::size_t>(fitting, 1, batch_rows_);
    if (statements_.size() > kMostCachedStatements) statements_.clear();
    Statement& single = prepared(insert_sql(columns, 1));
    Statement* multiple = nullptr;
    std::uint64_t written = 0;
    for (std::size_t count = 0; (count = gather(rows, batch_rows)) > 0;) {
      const bool full = count == batch_rows;
      if (full && multiple == nullptr) multiple = &prepared(insert_sql(columns, batch_rows));
      Statement& statement = full ? *multiple : single;
      const char* cells = batch_.data();
      for (std::size_t i = 1; i <= count; ++i) {
        const std::string_view row = encoding::take_bytes(cells);
        statement.bind_some(row.data(), columns);
        if (!full || i == count) written += run(statement, {.kind = RowKind::Insert, .cells = row});
      }
    }
    return written;
  }

  std::string insert_sql(std::span<const std::size_t> columns, std::size_t rows) const {
    const std::string start = fmt::format("INSERT {} INTO {}", conflict_policy(spec_.rows.table), spec_.rows.table.id);
    if (columns.empty()) return start + " DEFAULT VALUES";
    const std::string row = fmt::format("({})", join_pieces(columns.size(), ",", [](std::size_t) { return "?"; }));
    return fmt::format("{} ({}) VALUES {}", start, name_list(spec_.rows, columns),
                       join_pieces(rows, ",", [&](std::size_t) -> const std::string& { return row; }));
  }

  /// Copies the cells of up to `most` rows into `batch_`, so that they stay valid while they are bound.
  std::size_t gather(RowStream& rows, std::size_t most) {
    batch_.clear();
    std::size_t count = 0;
    for (const Row* row = nullptr; count < most && batch_.size() < kBytesPerStatement && (row = rows.next()) != nullptr;
         ++count) {
      batch_.advance_to(encoding::put_bytes(batch_.room(encoding::kLongestVarint + row->cells.size()), row->cells));
    }
    return count;
  }

  std::uint64_t for_each_row(RowStream& rows, std::span<const std::size_t> columns, const std::string& start) {
    Statement& statement = prepared(fmt::format("{} WHERE {}", start, locator_.condition()));
    std::uint64_t written = 0;
    while (const Row* row = rows.next()) {
      statement.bind_some(row->cells.data(), columns);
      locator_.bind(statement, *row);
      written += run(statement, *row);
    }
    return written;
  }

  /// Runs a write whose last row is `change`. If that row breaks a foreign key, the refusal says which.
  std::uint64_t run(Statement& statement, const Row& change) {
    try {
      return statement.run();
    } catch (const Refusal& refusal) {
      if (refusal.cause() != Refusal::Cause::Reference) throw;
      if (!broken_keys_) broken_keys_.emplace(*connection_, spec_.rows, locator_);
      std::string key = change.kind == RowKind::Delete ? "" : broken_keys_->find_missing_parent(change.cells);
      if (key.empty() && change.kind != RowKind::Insert) key = broken_keys_->find_children(change);
      if (key.empty()) throw;
      throw Refusal(refusal.cause(), fmt::format("{}: {}", refusal.what(), key), {}, refusal.constraint());
    }
  }

  Connection* connection_;
  WriteSpec spec_;
  std::uint64_t batch_rows_;
  Locator locator_;  ///< Uses unqualified names, because SQLite forgets the alias of a view that is written to.
  std::map<std::string, Statement> statements_;
  std::optional<BrokenKeyFinder> broken_keys_;
  std::optional<ForeseeableConstraints> checks_;
  std::optional<FaultFinder> faults_;
  std::map<std::string, std::vector<std::string>> columns_at_fault_;  ///< By the refusal's message.
  Bytes batch_;
};

}  // namespace

std::unique_ptr<TableWriter> make_writer(Connection& connection, const WriteSpec& spec, std::uint64_t batch_rows) {
  return std::make_unique<Writer>(connection, spec, batch_rows);
}

}  // namespace upsert::sqlite
