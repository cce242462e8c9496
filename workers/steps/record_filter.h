// Telling, from a record's cells, whether the load takes the record, and whether it is a delete marker.
#pragma once

#include <algorithm>
#include <optional>
#include <span>
#include <string>

#include "core/plan/bounds.h"
#include "core/plan/plan.h"
#include "core/values/conversion.h"

namespace upsert {

/// Where a file's records have the cell that one test is about.
struct TestedCell {
  std::optional<std::size_t> field;
  // What the file's path gives to the records that lack the field.
  Cell::Kind kind = Cell::Kind::Absent;
  std::string text;

  Cell among(std::span<const Cell> cells) const {
    return field && cells[*field].kind != Cell::Kind::Absent ? cells[*field] : Cell{kind, text};
  }
};

class RecordFilter {
 public:
  /// `plan` must outlive the filter.
  explicit RecordFilter(const Plan& plan) : plan_(&plan), bounds_(plan.timezone) {}

  /// `converters` has one for each of the plan's tests, and must last until the next call.
  void convert_with(std::span<Converter> converters) { converters_ = converters; }

  enum class Result : std::uint8_t { Record, Marker, Skipped, Unclear };

  /// `fields` says which of the `cells` each of the plan's tests is about. A field that the record lacks is NULL. If
  /// the result is Unclear, `problem()` says why.
  Result classify(std::span<const Cell> cells, std::span<const TestedCell> fields);

  const Problem& problem() const { return problem_; }
  /// Whether one of the converters has raised a question.
  bool asks() const {
    return std::ranges::any_of(converters_, [](const Converter& each) { return each.question().has_value(); });
  }

 private:
  /// Whether the record passes all the tests of one kind. One test that fails decides, even if another is unclear.
  std::optional<bool> passes(bool finds_markers, std::span<const Cell> cells, std::span<const TestedCell> fields);
  std::optional<bool> passes(std::size_t test, const Cell& cell);

  const Plan* plan_;
  std::span<Converter> converters_;
  BoundsTest bounds_;
  Problem problem_;
};

}  // namespace upsert
