#include "dialects/sqlite/user_query.h"

#include <cstring>
#include <regex>

#include "core/base/text.h"
#include "core/values/conversion.h"
#include "dialects/sqlite/catalog.h"

namespace upsert::sqlite {
namespace {

class StatementResult final : public QueryResult {
 public:
  StatementResult(Connection& connection, UserStatement statement)
      : statement_(std::move(statement)), prepared_(connection, statement_.with_placeholders('?')) {
    sqlite3_stmt* handle = prepared_.handle();
    if (sqlite3_column_count(handle) == 0 || sqlite3_stmt_readonly(handle) == 0) {
      throw setup_error("bad-sql"_code, "it is not a query");
    }
    const std::string rest = statement_.with_placeholders('?').substr(std::strlen(sqlite3_sql(handle)));
    if (Statement(connection, rest).handle() != nullptr) {
      throw setup_error("bad-sql"_code, "it holds more than one statement");
    }
    for (int i = 0; i < sqlite3_column_count(handle); ++i) {
      const char* declared = sqlite3_column_decltype(handle, i);
      Column& column = columns_.emplace_back(
          Column{.name = sqlite3_column_name(handle, i), .declared = declared != nullptr ? declared : ""});
      column.type = type_of_declaration(column.declared, false);
    }
  }

  const std::vector<Column>& columns() const override { return columns_; }

  void scan(const RowVisitor& visit) override {
    for (const std::string& value : statement_.values) {
      prepared_.bind(number_spelt_exactly(value).value_or(Value::text(value)));
    }
    std::vector<Value> values(columns_.size());
    while (prepared_.step()) {
      for (int i = 0; Value & value : values) value = prepared_.value(i++);
      visit(values, {});
    }
  }

 private:
  UserStatement statement_;
  Statement prepared_;
  std::vector<Column> columns_;
};

}  // namespace

std::unique_ptr<QueryResult> open_user_query(Connection& connection, const UserStatement& statement) {
  return std::make_unique<StatementResult>(connection, statement);
}

std::optional<Column> column_declared_like(Column column) {
  // SQLite takes any text for a type, and this one goes into SQL, where further words could be constraints.
  static const std::regex plain(R"(\w{0,64}( (precision|varying|with(out)? time zone))?( ?\([\d, ]{1,20}\))?)",
                                std::regex::icase);
  const bool is_of_other_dialect = !column.base_type.empty();
  if (is_of_other_dialect || !std::regex_match(column.declared, plain)) return std::nullopt;
  if (equal_ignoring_ascii_case(column.declared, "any")) column.declared.clear();  // Only a STRICT table knows it.
  column.type = type_of_declaration(column.declared, false);
  column.equality = Equality::Exact;  // A collation is no part of the type.
  return column;
}

}  // namespace upsert::sqlite
