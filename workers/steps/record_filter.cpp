#include "workers/steps/record_filter.h"

#include <fmt/format.h>

#include "core/base/text.h"
#include "core/rows/cells.h"

namespace upsert {

bool is_blank(const Cell& cell) { return trim(cell.text).empty() && cell.kind != Cell::Kind::Error; }

RecordFilter::RecordFilter(const Plan& plan) : plan_(&plan), bounds_(plan.timezone) {
  for (std::size_t i = 0; i < plan.tests.size(); ++i) {
    for (const Type type : kOwnTypes) {
      const Column column{.type = {type}};
      TypedTest test{column, {}, Converter(column, {.timezone = plan.timezone})};
      for (const Condition& condition : plan.tests[i].untyped) {
        Value value;
        if (!test.converter.convert({Cell::Kind::Bare, condition.value}, value)) break;
        test.bounds.push_back({condition.comparison, encode_cell(value)});
      }
      if (test.bounds.size() == plan.tests[i].bounds.size()) typed_tests_.emplace(std::pair(i, type), std::move(test));
    }
  }
}

// A feed's marker often has no more than a key, so it cannot show that its row passes `--where`.
RecordFilter::Result RecordFilter::classify(std::span<const Cell> cells, std::span<const TestedCell> fields) {
  const Markers markers = plan_->rules.markers;
  const std::optional<bool> is_taken = passes(false, cells, fields);
  if (is_taken == false) {
    if (markers != Markers::ByCondition || passes(true, cells, fields) != true) return Result::Skipped;
    const auto is_absent = [](const Cell& cell) { return cell.kind == Cell::Kind::Absent; };
    if (passes(false, cells, fields, is_absent) == true) return Result::Marker;
    return passes(false, cells, fields, is_blank) == true ? Result::MarkerIfBare : Result::Skipped;
  }
  std::optional<bool> is_marker = markers == Markers::All;
  if (is_taken && markers == Markers::ByCondition) is_marker = passes(true, cells, fields);
  if (is_taken && is_marker) return *is_marker ? Result::Marker : Result::Record;
  return Result::Unclear;
}

/// Nothing if the cell has no type of its own, or the conditions do not suit it.
std::optional<bool> RecordFilter::passes_by_own_type(std::size_t test, const Cell& cell) {
  if (!cell.is_number() && cell.kind != Cell::Kind::Boolean && cell.kind != Cell::Kind::Time) return std::nullopt;
  const Type other = cell.kind == Cell::Kind::Boolean ? Type::Boolean : Type::Instant;
  const auto found = typed_tests_.find({test, cell.is_number() ? Type::Decimal : other});
  Value value;
  if (found == typed_tests_.end() || !found->second.converter.convert(cell, value)) return std::nullopt;
  return bounds_.holds(found->second.column, found->second.bounds, value);
}

std::optional<bool> RecordFilter::passes(bool finds_markers, std::span<const Cell> cells,
                                         std::span<const TestedCell> fields, bool (*waived)(const Cell&)) {
  std::optional<bool> all = true;
  for (std::size_t i = 0; i < converters_.size(); ++i) {
    if (plan_->tests[i].finds_markers != finds_markers) continue;
    const Cell cell = fields[i].among(cells);
    if (waived != nullptr && waived(cell)) continue;
    const std::optional<bool> one = passes(i, cell);
    if (one == false) return false;
    if (!one) all.reset();
  }
  return all;
}

std::optional<bool> RecordFilter::passes(std::size_t test, const Cell& cell) {
  const CellTest& planned = plan_->tests[test];
  Value value;
  if (!converters_[test].convert(cell, value)) {
    problem_ = converters_[test].problem();
    return std::nullopt;
  }
  if (value == Value::text("")) value = Value::null();  // A condition has one way to say that a cell is empty.
  if (const auto by_own_type = value.has_content() ? passes_by_own_type(test, cell) : std::nullopt) return by_own_type;
  const bool holds = bounds_.holds(planned.column, planned.bounds, value);
  if (!planned.finds_markers || value.kind != Value::Kind::Text) return holds;

  // To take `d` for an update where `D` deletes, or the other way round, would be a guess.
  for (const Bound& bound : planned.bounds) {
    const std::string_view stated = decode_cell(bound.cell).bytes;
    const bool was_told_apart = !orders(bound.comparison) && holds != (bound.comparison == Comparison::Equal);
    if (!was_told_apart || stated == value.bytes || stated.size() != value.bytes.size()) continue;
    if (fold_unicode(stated) != fold_unicode(value.bytes)) continue;
    problem_ = {
        .code = "unclear-marker"_code,
        .message = fmt::format("{} differs from the {} of `delete-when` only in letter case"_msg,
                               in_quotes(value.bytes), in_quotes(stated)),
        .hint = offer({"delete-when", Condition{planned.field, bound.comparison, std::string(value.bytes)}.text()},
                      "if it means the same, also give {}"),
        .column = planned.column.name};
    return std::nullopt;
  }
  return holds;
}

}  // namespace upsert
