#include "dialects/postgres/table_access.h"

#include <fmt/format.h>

#include "dialects/common/sql.h"
#include "dialects/postgres/wire.h"

namespace upsert::postgres {
namespace {

/// Well below the protocol's 65,535 parameters, since longer statements gain nothing.
constexpr std::size_t kValuesPerStatement = 20'000;
constexpr std::size_t kBytesPerStatement = 4U << 20U;

class ValuesList {
 public:
  ValuesList(const ScanSpec& spec, std::vector<std::size_t> columns) : spec_(&spec), columns_(std::move(columns)) {}

  void add(const Row& row) {
    decode_cells(row.cells, values_);
    list_ += rows_++ == 0 ? "(" : ",(";
    for (const std::size_t column : columns_) {
      add_value(spec_->columns[column], values_[column]);
      list_ += column == columns_.back() ? ')' : ',';
    }
  }

  bool is_full(std::uint64_t batch_rows) const {
    return rows_ >= batch_rows || rows_ * columns_.size() >= kValuesPerStatement ||
           fields_.size() >= kBytesPerStatement;
  }

  /// Inserts the rows so far, and forgets them.
  std::uint64_t flush(Connection& connection) {
    if (std::exchange(rows_, 0) == 0) return 0;
    std::vector<std::string_view> parameters(std::exchange(parameter_count_, 0));
    const char* next = fields_.data();
    for (std::string_view& parameter : parameters) parameter = take_field(next).value_or("");
    const std::string sql = fmt::format("INSERT INTO {} ({}) OVERRIDING SYSTEM VALUE VALUES {}", spec_->table.id,
                                        name_list(*spec_, columns_), std::exchange(list_, {}));
    const std::uint64_t written = connection.query_binary(sql, parameters).rows_written();
    fields_.clear();
    return written;
  }

 private:
  void add_value(const Column& column, const Value& value) {
    if (!value.has_content()) {
      list_ += value.is_absent() ? "DEFAULT" : "NULL";
      return;
    }
    const Wire& wire = wire_for(column.type);
    append_field(fields_, wire, value);
    fmt::format_to(std::back_inserter(list_), "${}::{}::{}", ++parameter_count_, wire.name, column.base_type);
  }

  const ScanSpec* spec_;
  std::vector<std::size_t> columns_;
  std::vector<Value> values_;
  std::string list_;
  Bytes fields_;
  std::size_t rows_ = 0;
  std::size_t parameter_count_ = 0;
};

}  // namespace

std::uint64_t insert_as_values_lists(Connection& connection, const ScanSpec& spec, std::vector<std::size_t> columns,
                                     std::uint64_t batch_rows, RowStream& rows) {
  ValuesList list(spec, std::move(columns));
  std::uint64_t written = 0;
  while (const Row* row = rows.next()) {
    list.add(*row);
    if (list.is_full(batch_rows)) written += list.flush(connection);
  }
  return written + list.flush(connection);
}

}  // namespace upsert::postgres
