#include "workers/steps/refusal_wording.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <optional>
#include <utility>
#include <vector>

#include "core/base/text.h"

namespace upsert {
namespace {

/// A column that must have a value and would get none. Only on a plain table is that sure to be the cause.
std::optional<Problem> find_missing_value(const Plan& plan, const Row& change, std::span<const Value> values) {
  for (const Column& column : plan.table.columns) {
    if (!column.not_null || column.is_id || column.generated) continue;
    const std::optional<std::size_t> place = plan.find_column(column.name);
    const Value value = place ? values[*place] : Value{.kind = Value::Kind::Absent};
    if (value.is_null()) {
      return Problem{.code = "null-value"_code,
                     .message = "the cell is empty, and the column is NOT NULL",
                     .hint = column.has_default
                                 ? offer({"default", column.name}, "to store the column's default, give {}")
                                 : offer(any_value("default", column.name + "=VALUE"), "to fill such cells, give {}"),
                     .column = column.name};
    }
    if (value.is_absent() && !column.has_default && change.kind == RowKind::Insert) {
      return Problem{.code = "null-value"_code,
                     .message = "the record does not give this column, which is NOT NULL and has no default",
                     .column = column.name};
    }
  }
  return std::nullopt;
}

std::string listed_with_and(std::vector<std::string> columns) {
  std::ranges::transform(columns, columns.begin(), in_quotes);
  return fmt::to_string(fmt::join(columns, " and "));
}

Problem about_row(const Plan& plan, std::vector<Value> values, const std::vector<std::string>& at_fault,
                  const Problem& problem) {
  for (std::size_t i = plan.keyless ? 0 : plan.key_size; i < values.size(); ++i) {
    if (std::ranges::count(at_fault, plan.columns[i].name()) == 0) values[i] = Value{.kind = Value::Kind::Absent};
  }
  Bytes cells;
  const std::string shown = describe_row(plan, encode_cells(cells, values));
  return about("the database refuses the row" + (shown.empty() ? "" : " (" + shown + ")"), problem);
}

/// The database's own words stay where they name the rule or the other table.
std::string reason_for(const Refusal& refusal, const std::vector<std::string>& at_fault) {
  if (at_fault.empty()) return refusal.what();
  const std::string columns = listed_with_and(at_fault);
  switch (refusal.cause()) {
    case Refusal::Cause::Uniqueness:
      return fmt::format("it clashes with another row in {}, which must be unique", columns);
    case Refusal::Cause::Reference: return fmt::format("it breaks a reference by {} ({})", columns, refusal.what());
    default: return fmt::format("it fails a check of {} ({})", columns, refusal.what());
  }
}

}  // namespace

Problem problem_of_refusal(const Plan& plan, const Row& change, const Refusal& refusal, TableWriter& writer) {
  Problem problem = refusal.problem();
  problem.line = change.line;
  if (change.is_delete()) {
    return about("the database refuses to delete the row with " + describe_key(plan, change.before), problem);
  }
  std::vector<Value> values;
  decode_cells(change.cells, values);
  const std::vector<std::string> at_fault = writer.columns_at_fault(refusal);
  const bool may_lack_value = plan.table.plain && refusal.cause() == Refusal::Cause::Value;
  if (const auto missing = may_lack_value ? find_missing_value(plan, change, values) : std::nullopt) {
    problem = *missing;
    problem.line = change.line;
  } else if (plan.table.plain) {  // A trigger's refusal may be of a row in another table.
    problem.message = reason_for(refusal, at_fault);
    if (at_fault.size() == 1) problem.column = at_fault.front();
  }
  return about_row(plan, std::move(values), at_fault, problem);
}

Problem problem_of_swap(const Plan& plan, const Row& change, const Swap& swap) {
  std::vector<std::string> columns;
  columns.reserve(swap.columns.size());
  for (const std::size_t column : swap.columns) columns.push_back(plan.columns[column].name());
  Problem problem{.code = "not-unique"_code,
                  .message = fmt::format("it would swap values with another row in {}, which must be unique",
                                         listed_with_and(columns)),
                  .line = change.line};
  if (columns.size() == 1) problem.column = columns.front();
  if (swap.refusal) {
    problem.message += fmt::format(", and the swap fails as a whole ({})", swap.refusal->what());
  } else {
    problem.hint =
        "a swap needs a deferrable constraint, or else a column that takes NULL and that nothing refers to, in a table "
        "with no trigger on updates";
  }
  std::vector<Value> values;
  decode_cells(change.cells, values);
  return about_row(plan, std::move(values), columns, problem);
}

}  // namespace upsert
