#include "dialects/sqlite/table_access.h"

#include <fmt/format.h>

#include <exception>

#include "core/values/calendar.h"
#include "core/values/comparer.h"
#include "core/values/time_spelling.h"
#include "dialects/common/sql.h"
#include "dialects/sqlite/key_search.h"
#include "dialects/sqlite/locator.h"

namespace upsert::sqlite {
namespace {

class Reader final : public TableReader {
 public:
  Reader(Connection& connection, const ScanSpec& spec)
      : connection_(&connection), spec_(spec), comparer_(spec.timezone), values_(spec.columns.size()) {
    outputs_ = join_pieces(spec.columns.size(), ", ", [&](std::size_t i) { return stored_value(spec.columns[i]); });
    if (has_rowid()) rowid_ = "t." + spec.table.address.front();
  }

  void scan_range(AddressRange range, const RowVisitor& visit) override {
    confine_to_scope();
    if (!range.is_whole() && has_rowid())
      scope_condition_ += fmt::format(" AND {} BETWEEN {} AND {}", rowid_, range.first, range.last);
    const std::string source = range.is_whole() || has_rowid() ? spec_.table.id : rows_by_position(range);
    const auto most_arguments =
        static_cast<std::size_t>(sqlite3_limit(connection_->handle(), SQLITE_LIMIT_FUNCTION_ARG, -1));
    visit_ = &visit;
    if (values_.size() >= most_arguments) {
      Statement rows = select(source, scope_condition_);
      bind_scope(rows);
      visit_rows(rows);
    } else {
      scan_through_aggregate(source);
    }
  }

  // Rowids may have gaps, so the file's size also bounds the number of rows.
  std::optional<TableExtent> extent() override {
    constexpr std::uint64_t kSmallRow = 16;
    if (!has_rowid()) {
      if (order_of_primary_key().empty()) return std::nullopt;
      const std::uint64_t rows = count_rows();
      return TableExtent{{{0, static_cast<std::int64_t>(std::max<std::uint64_t>(rows, 1) - 1)}}, rows, false};
    }
    Statement found(
        *connection_,
        fmt::format("SELECT (SELECT min({0}) FROM {1} t), (SELECT max({0}) FROM {1} t), page_count * page_size "
                    "FROM pragma_page_count, pragma_page_size",
                    rowid_, spec_.table.id));
    found.step();
    const AddressRange rowids{found.integer(0), found.integer(1)};
    const std::uint64_t gaps = static_cast<std::uint64_t>(rowids.last) - static_cast<std::uint64_t>(rowids.first);
    return TableExtent{{rowids}, std::min(gaps, static_cast<std::uint64_t>(found.integer(2)) / kSmallRow) + 1};
  }

  void look_up(RowStream& keys, Numbers numbers, const RowVisitor& visit) override {
    visit_ = &visit;
    KeySearch search(*connection_, spec_, spec_.key_size, numbers == Numbers::Rounded);
    Statement rows = select(spec_.table.id, search.condition());
    const KeySearch::Probe probe = [&](std::span<const Value> parameters) {
      for (const Value& parameter : parameters) rows.bind(parameter);
      visit_rows(rows);
    };
    while (const Row* key = keys.next()) search.find(key->cells, probe);
  }

  bool holds_any_prefix(std::size_t width, RowStream& prefixes) override {
    KeySearch search(*connection_, spec_, width, false);
    Statement rows(*connection_, fmt::format("SELECT 1 FROM {} t WHERE {}", spec_.table.id, search.condition()));
    bool holds = false;
    const KeySearch::Probe probe = [&](std::span<const Value> parameters) {
      for (const Value& parameter : parameters) rows.bind(parameter);
      holds |= rows.step();
      rows.reset();
    };
    for (const Row* prefix = nullptr; !holds && (prefix = prefixes.next()) != nullptr;)
      search.find(prefix->cells, probe);
    return holds;
  }

  std::vector<std::string> sample(SampleKind kind) override {
    std::vector<std::string> samples;
    samples.reserve(spec_.columns.size());
    for (const Column& column : spec_.columns) samples.push_back(column.exists ? sample(column, kind) : "");
    return samples;
  }

  std::uint64_t count_rows() override {
    Statement count(*connection_, "SELECT count(*) FROM " + spec_.table.id);
    count.step();
    return static_cast<std::uint64_t>(count.integer(0));
  }

  bool has_more_rows_than(std::uint64_t rows) override {
    if (!look_up_can_use_index()) return false;
    const std::string& table = spec_.table.id;
    if (has_rowid()) {  // The range of rowids is cheap to get, but is only an upper bound on the number of rows.
      Statement span(*connection_,
                     fmt::format("SELECT (SELECT max({0}) FROM {1} t) - (SELECT min({0}) FROM {1} t) >= {2}", rowid_,
                                 table, rows));
      if (!span.step() || span.integer(0) == 0) return false;
    }
    return Statement(*connection_, fmt::format("SELECT 1 FROM {} LIMIT 1 OFFSET {}", table, rows)).step();
  }

  // SQLite has no type that core/ does not know.
  void convert(std::size_t /*column*/, Form /*form*/, std::span<const std::string_view> texts,
               const std::function<void(std::string_view)>& take) override {
    std::ranges::for_each(texts, take);
  }

 private:
  bool has_rowid() const { return !spec_.table.address.empty(); }

  /// The order in which a WITHOUT ROWID table stores its rows. Empty for anything else.
  std::string order_of_primary_key() {
    Statement parts(*connection_, "SELECT name, coll, desc FROM pragma_index_xinfo(?1) WHERE key");
    std::string order;
    for (parts.bind(Value::text(spec_.table.name)); parts.step();) {
      order += fmt::format("{}{} COLLATE {}{}", order.empty() ? "" : ", ", quote_name(parts.text(0)),
                           quote_name(parts.text(1)), parts.integer(2) != 0 ? " DESC" : "");
    }
    return order;
  }

  /// Passing over a row takes a small part of the time that reading it does.
  std::string rows_by_position(AddressRange range) {
    const std::int64_t first = std::max<std::int64_t>(range.first, 0);
    return fmt::format("(SELECT * FROM {} ORDER BY {} LIMIT {} OFFSET {})", spec_.table.id, order_of_primary_key(),
                       range.last == INT64_MAX ? -1 : range.last - first + 1, first);
  }

  std::string sample(const Column& column, SampleKind kind) {
    const std::string value = stored_value(column);
    Bytes cells;
    const auto take = [&](const std::string& rest) {
      std::size_t count = 0;
      Statement rows(*connection_,
                     fmt::format("SELECT {0} FROM {1} t WHERE {0} NOTNULL {2}", value, spec_.table.id, rest));
      for (; rows.step(); ++count) append_cell(cells, rows.value(0));
      return count;
    };
    switch (kind) {
      case SampleKind::Some:
        if (take(has_rowid() ? fmt::format("ORDER BY {} LIMIT 100", rowid_) : "LIMIT 100") == 100 && has_rowid())
          take(fmt::format("ORDER BY {} DESC LIMIT 100", rowid_));
        break;
      case SampleKind::Blob: take(fmt::format("AND typeof({}) = 'blob' LIMIT 1", value)); break;
      case SampleKind::NotADate:
        take(fmt::format("AND {} NOT GLOB '[0-9][0-9][0-9][0-9]-[0-9][0-9]-[0-9][0-9]' LIMIT 1", value));
        break;
      case SampleKind::Greatest: take("ORDER BY 1 DESC LIMIT 1"); break;
      case SampleKind::Default: return constant_default(column);
      case SampleKind::Drawn: return draw_defaults(column);
    }
    return std::string(cells.view());
  }

  /// The searches for a value's other spellings cannot use a partial index.
  bool look_up_can_use_index() const {
    if (!spec_.partial_index_on) return true;
    for (std::size_t i = 0; i < spec_.columns.size(); ++i) {
      const bool is_sought = i < spec_.key_size || (spec_.is_fixed(i) && i != spec_.partial_index_on);
      if (is_sought && has_many_spellings(spec_.columns[i])) return false;
    }
    return decode_cell(spec_.predicate_on(*spec_.partial_index_on)->equals).is_null();
  }

  /// A test that no row within `bound` fails, or nothing. Integers are stored in one way only. Times have many
  /// spellings, but one that starts with a date is within two days of that date.
  static std::string comparison(const Column& column, const Bound& bound) {
    const std::string stored = stored_value(column);
    const Value limit = decode_cell(bound.cell);
    const ColumnType& type = column.type;
    if (type.type == Type::Integer && !type.as_text && limit.kind == Value::Kind::Integer && orders(bound.comparison)) {
      return fmt::format("{} {} {}", stored, sign_of(bound.comparison), limit.number);
    }
    const std::string_view date = limit.bytes.substr(0, kIsoDateLength);
    if (!type.holds_dates() || !orders(bound.comparison) || !is_iso_date(date)) return {};
    const bool is_lower = bound.comparison >= Comparison::Greater;
    const std::string edge = to_text({Value::Kind::Date, day_of(micros_of_iso(date)) + (is_lower ? -2 : 3)});
    if (!is_iso_date(edge)) return {};
    return fmt::format("({0} {1} '{2}' OR {0} NOT GLOB '[0-9][0-9][0-9][0-9]-[0-9][0-9]-[0-9][0-9]*')", stored,
                       is_lower ? ">=" : "<", edge);
  }

  /// SQLite has several ways to write a constant, and applies the column's affinity, so a scratch table evaluates it.
  std::string constant_default(const Column& column) const {
    Statement declared(
        *connection_,
        "SELECT dflt_value, dflt_value LIKE '''%''' OR dflt_value NOT LIKE '%(%' AND dflt_value NOT LIKE "
        "'%current%' FROM pragma_table_xinfo(?1) WHERE name = ?2");
    declared.bind(Value::text(spec_.table.name)).bind(Value::text(column.name));
    if (!declared.step() || declared.integer(1) == 0) return {};
    try {
      Connection scratch("", true, 0);
      scratch.execute(fmt::format("CREATE TABLE d(c {} DEFAULT {})", column.declared, declared.text(0)));
      Statement stored(scratch, "INSERT INTO d DEFAULT VALUES RETURNING c");
      return stored.step() ? encode_cell(stored.value(0)) : "";
    } catch (const Failure&) {  // The default is an expression, whose parentheses the pragma has dropped.
      return {};
    }
  }

  std::string draw_defaults(const Column& column) const {
    Statement declared(*connection_,
                       "SELECT dflt_value FROM pragma_table_xinfo(?1) WHERE name = ?2 AND dflt_value IS NOT NULL");
    if (!declared.bind(Value::text(spec_.table.name)).bind(Value::text(column.name)).step()) return {};
    Statement drawn(
        *connection_,
        fmt::format("WITH RECURSIVE c(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM c LIMIT {}) SELECT ({}\n) FROM c",
                    kDrawnDefaults, declared.text(0)));
    std::string cells;
    while (drawn.step()) cells += encode_cell(drawn.value(0));
    return cells;
  }

  void confine_to_scope() {
    scope_condition_ = "1";
    scope_cells_.clear();
    for (const Predicate& predicate : spec_.predicates) {
      const Column& column = spec_.columns[predicate.column];
      if (!predicate.equals.empty()) scope_condition_ += " AND " + equals_constant(predicate);
      scope_condition_ += bounds_sql(stored_value(column), predicate.bounds,
                                     [&](const Bound& bound) { return comparison(column, bound); });
    }
  }

  /// Returns the condition that a column equals its predicate's constant, and adds its parameters to `scope_cells_`.
  std::string equals_constant(const Predicate& predicate) {
    const Column& column = spec_.columns[predicate.column];
    const std::string& constant = predicate.equals;
    if (!has_many_spellings(column) || decode_cell(constant).is_null()) {
      scope_cells_ += constant;
      return columns_equal_parameters({&column, 1});
    }
    const auto leads = [&](const Index& each) {
      return !each.columns.empty() && spec_.table.columns[each.columns.front()].name == column.name;
    };
    if (std::ranges::any_of(spec_.table.indexes, leads)) {
      SpellingFinder finder(*connection_, spec_, {&column, 1}, false);
      const std::vector<std::string>& spellings = finder.find({}, decode_cell(constant));
      for (const std::string& cell : spellings) scope_cells_ += cell;
      return fmt::format("{} IN ({})", stored_value(column),
                         join_pieces(spellings.size(), ",", [](std::size_t) { return "?"; }));
    }
    const auto is_constant = [](sqlite3_context* context, int /*count*/, sqlite3_value** arguments) {
      auto* self = static_cast<Reader*>(sqlite3_user_data(context));
      const Predicate& fixed = self->spec_.predicates[static_cast<std::size_t>(sqlite3_value_int(arguments[0]))];
      const bool same = self->comparer_.same(self->spec_.columns[fixed.column].type, read_value(arguments[1]),
                                             decode_cell(fixed.equals));
      sqlite3_result_int(context, same ? 1 : 0);
    };
    sqlite3_create_function(connection_->handle(), "upsert_in_scope", 2, SQLITE_UTF8 | SQLITE_DIRECTONLY, this,
                            is_constant, nullptr, nullptr);
    return fmt::format("upsert_in_scope({}, {})", &predicate - spec_.predicates.data(), stored_value(column));
  }

  void bind_scope(Statement& statement) const {
    std::vector<Value> parameters;
    decode_cells(scope_cells_, parameters);
    for (const Value& parameter : parameters) statement.bind(parameter);
  }

  /// A table of 2,000 columns leaves no room for the rowid in the SELECT list, so a function in the WHERE captures it.
  Statement select(const std::string& source, const std::string& condition) {
    const auto note_rowid = [](sqlite3_context* context, int /*count*/, sqlite3_value** arguments) {
      static_cast<Reader*>(sqlite3_user_data(context))->current_rowid_ = sqlite3_value_int64(arguments[0]);
      sqlite3_result_int(context, 1);
    };
    sqlite3_create_function(connection_->handle(), "upsert_rowid", 1, SQLITE_UTF8 | SQLITE_DIRECTONLY, this, note_rowid,
                            nullptr, nullptr);
    return {*connection_,
            fmt::format("SELECT {} FROM {} t WHERE {} AND upsert_rowid({})", outputs_, source, condition, rowid_)};
  }

  void visit_rows(Statement& rows) {
    while (rows.step()) {
      for (int i = 0; Value & value : values_) value = rows.value(i++);
      deliver();
    }
  }

  /// Handing rows to an aggregate function is much faster than stepping through them.
  void scan_through_aggregate(const std::string& source) {
    const auto take_row = [](sqlite3_context* context, int /*count*/, sqlite3_value** arguments) {
      auto* self = static_cast<Reader*>(sqlite3_user_data(context));
      try {
        self->current_rowid_ = sqlite3_value_int64(*arguments++);
        for (Value& value : self->values_) value = read_value(*arguments++);
        self->deliver();
      } catch (...) {  // An exception must not pass through SQLite's frames.
        self->thrown_ = std::current_exception();
        sqlite3_result_error(context, "", 0);
      }
    };
    sqlite3_create_function(connection_->handle(), "upsert_row", -1, SQLITE_UTF8 | SQLITE_DIRECTONLY, this, nullptr,
                            take_row, [](sqlite3_context*) {});
    Statement rows(*connection_, fmt::format("SELECT upsert_row({}, {}) FROM {} t WHERE {}", rowid_, outputs_, source,
                                             scope_condition_));
    bind_scope(rows);
    try {
      rows.run();
    } catch (const Failure&) {
      if (thrown_) std::rethrow_exception(std::exchange(thrown_, nullptr));
      throw;
    }
  }

  /// Visits the current row.
  void deliver() {
    address_.clear();
    if (has_rowid()) append_address(address_, current_rowid_);
    (*visit_)(values_, address_.view());
  }

  Connection* connection_;
  ScanSpec spec_;
  std::string outputs_;
  std::string rowid_ = "0";
  std::string scope_condition_;
  std::string scope_cells_;  ///< The parameters of `scope_condition_`.

  ValueComparer comparer_;

  const RowVisitor* visit_ = nullptr;
  std::vector<Value> values_;
  std::int64_t current_rowid_ = 0;
  Bytes address_;
  std::exception_ptr thrown_;
};

}  // namespace

std::unique_ptr<TableReader> make_reader(Connection& connection, const ScanSpec& spec) {
  return std::make_unique<Reader>(connection, spec);
}

void read_referring_rows(Connection& connection, const WriteSpec& changed, RowStream& changes,
                         const Reference* reference, const ScanSpec& found, const RowVisitor& visit) {
  const std::string qualifier = reference != nullptr ? "child." : "t.";
  const bool has_address = !found.table.address.empty();
  std::string outputs = has_address ? qualifier + found.table.address.front() : "0";
  for (const Column& column : found.columns) outputs += ", " + stored_value(column, qualifier);
  const Locator locator(changed, "t.");
  Statement rows(connection, fmt::format("SELECT {} FROM {} t {} WHERE {}", outputs, changed.rows.table.id,
                                         join_children(reference, "CROSS JOIN"), locator.condition()));
  std::vector<Value> values(found.columns.size());
  Bytes address;
  while (const Row* change = changes.next()) {
    for (locator.bind(rows, *change); rows.step();) {
      address.clear();
      if (has_address) append_address(address, rows.integer(0));
      for (int i = 1; Value & value : values) value = rows.value(i++);
      visit(values, address.view());
    }
  }
}

}  // namespace upsert::sqlite
