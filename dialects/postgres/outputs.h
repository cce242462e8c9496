// What a query selects of a spec's rows, from which rows, and how that is read back.
#pragma once

#include <string>
#include <vector>

#include "core/values/comparer.h"
#include "dialects/common/dialect.h"
#include "dialects/postgres/connection.h"
#include "dialects/postgres/wire.h"

namespace upsert::postgres {

/// The SQL for `column` in the type of its Wire. `qualifier` goes before its name.
std::string wired_value(const Column& column, std::string_view qualifier = "t.");

/// The condition that a row of table `t` satisfies the spec's predicates, as far as the server can tell.
std::string scope_condition(const Connection& connection, const ScanSpec& spec);

/// The predicates that the server cannot test, because they fix a text column that is read as another type.
std::vector<Predicate> predicates_by_meaning(const ScanSpec& spec);

/// Runs a COPY of the rows of `query`, and calls `take` with the start of each row's fields: see `take_field`.
void copy_rows_out(Connection& connection, const std::string& query, const std::function<void(const char*)>& take);

/// Runs `work` under planner settings that read a range of pages as such, and not by way of the whole table or an
/// index.
void scan_by_pages(Connection& connection, const std::function<void()>& work);

class Outputs {
 public:
  /// `qualifier` goes before the names of columns.
  Outputs(const ScanSpec& spec, std::string_view qualifier);

  const std::string& sql() const { return sql_; }

  template <typename NextField>
  void deliver(const RowVisitor& visit, NextField next_field) {
    address_.clear();
    for (std::size_t i = 0; i < spec_->table.address.size(); ++i) address_.append(next_field().value_or(""));
    for (std::size_t i = 0; i < values_.size(); ++i) {
      const std::optional<std::string_view> field = next_field();
      // Built in place: copying a value that was just written would stall the processor.
      new (&values_[i]) Value(field ? wires_[i]->decode(*field, scratch_[i]) : Value::null());
    }
    for (const Predicate& each : tested_here_) {
      if (!comparer_.same(spec_->columns[each.column].type, values_[each.column], decode_cell(each.equals))) return;
    }
    visit(values_, address_.view());
  }

  void deliver_row(const RowVisitor& visit, const Result& row) {
    deliver(visit, [&, column = 0]() mutable { return row.field(0, column++); });
  }

 private:
  const ScanSpec* spec_;
  ValueComparer comparer_;
  std::vector<Predicate> tested_here_;
  std::string sql_;
  std::vector<const Wire*> wires_;
  std::vector<Value> values_;
  std::vector<Bytes> scratch_;
  Bytes address_;
};

}  // namespace upsert::postgres
