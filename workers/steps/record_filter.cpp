#include "workers/steps/record_filter.h"

#include <fmt/format.h>

#include "core/base/text.h"
#include "core/rows/cells.h"

namespace upsert {

RecordFilter::Result RecordFilter::classify(std::span<const Cell> cells, std::span<const TestedCell> fields) {
  const Markers markers = plan_->rules.markers;
  const std::optional<bool> is_taken = passes(false, cells, fields);
  if (is_taken == false) return Result::Skipped;
  std::optional<bool> is_marker = markers == Markers::All;
  if (is_taken && markers == Markers::ByCondition) is_marker = passes(true, cells, fields);
  if (is_taken && is_marker) return *is_marker ? Result::Marker : Result::Record;
  return Result::Unclear;
}

std::optional<bool> RecordFilter::passes(bool finds_markers, std::span<const Cell> cells,
                                         std::span<const TestedCell> fields) {
  std::optional<bool> all = true;
  for (std::size_t i = 0; i < converters_.size(); ++i) {
    if (plan_->tests[i].finds_markers != finds_markers) continue;
    const std::optional<bool> one = passes(i, fields[i].among(cells));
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
