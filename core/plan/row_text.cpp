#include "core/plan/plan.h"

#include <fmt/format.h>

#include "core/base/text.h"
#include "core/rows/row.h"
#include "core/values/comparer.h"

namespace upsert {
namespace {

std::string describe_columns(std::string_view cells, std::size_t count, const auto& column_at) {
  constexpr std::size_t kLongEnough = 300;
  std::string text;
  const char* next = cells.data();
  for (std::size_t i = 0; i < count; ++i) {
    if (text.size() > kLongEnough) return text + ", ...";
    const Value value = presentable(column_at(i).type, take_cell(next));
    if (value.is_absent()) continue;
    std::string shown = value.is_null() ? "NULL" : abbreviated(to_text(value));
    if (value.kind == Value::Kind::Text) shown = in_quotes(value.bytes);
    text += fmt::format("{}{} {}", text.empty() ? "" : ", ", column_at(i).name, shown);
  }
  return text;
}

auto columns_of(const Plan& plan) {
  return [&plan](std::size_t i) -> const Column& { return plan.columns[i].column; };
}

}  // namespace

std::string describe_key(const Plan& plan, std::string_view cells) {
  return describe_columns(cells, plan.key_size, columns_of(plan));
}

std::string describe_key(const ScanSpec& rows, std::string_view cells) {
  return describe_columns(cells, rows.key_size, [&](std::size_t i) -> const Column& { return rows.columns[i]; });
}

std::string describe_row(const Plan& plan, std::string_view cells) {
  return describe_columns(cells, plan.columns.size(), columns_of(plan));
}

}  // namespace upsert
