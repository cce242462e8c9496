// Telling, from a record's cells, whether the load takes the record, and whether it is a delete marker.
#pragma once

#include <algorithm>
#include <array>
#include <map>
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

/// Whether a cell has no value, whatever its column's type.
bool is_blank(const Cell& cell);

class RecordFilter {
 public:
  /// `plan` must outlive the filter.
  explicit RecordFilter(const Plan& plan);

  /// `converters` has one for each of the plan's tests, and must last until the next call.
  void convert_with(std::span<Converter> converters) { converters_ = converters; }

  enum class Result : std::uint8_t {
    Record,
    Marker,
    MarkerIfBare,  ///< A marker that fails `--where` only by empty cells. It is skipped if it has other values.
    Skipped,
    Unclear,
  };

  /// `fields` says which of the `cells` each of the plan's tests is about. A field that the record lacks is NULL. If
  /// the result is Unclear, `problem()` says why.
  Result classify(std::span<const Cell> cells, std::span<const TestedCell> fields);

  const Problem& problem() const { return problem_; }
  /// Whether one of the converters has raised a question.
  bool asks() const {
    return std::ranges::any_of(converters_, [](const Converter& each) { return each.question().has_value(); });
  }

 private:
  /// How an untyped test judges the cells of one type.
  struct TypedTest {
    Column column;
    Bounds bounds;
    Converter converter;
  };
  static constexpr std::array kOwnTypes{Type::Decimal, Type::Boolean, Type::Instant};

  /// Whether the record passes all the tests of one kind, but for those whose cells are `waived`. One test that fails
  /// decides, even if another is unclear.
  std::optional<bool> passes(bool finds_markers, std::span<const Cell> cells, std::span<const TestedCell> fields,
                             bool (*waived)(const Cell&) = nullptr);
  std::optional<bool> passes_by_own_type(std::size_t test, const Cell& cell);
  std::optional<bool> passes(std::size_t test, const Cell& cell);

  const Plan* plan_;
  std::span<Converter> converters_;
  std::map<std::pair<std::size_t, Type>, TypedTest> typed_tests_;
  BoundsTest bounds_;
  Problem problem_;
};

}  // namespace upsert
