// Where an index keeps the ISO spellings of a date or time. SQLite stores them as text, so it can only narrow them
// down.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/table.h"
#include "core/value.h"

namespace upsert::sqlite {

/// The texts between two others, both of which are left out.
struct TextRange {
  std::string after;
  std::string before;
};

bool holds_times(const Column& column);

/// The range of all the spellings of `time`, which an offset may move to a neighbouring day. Nothing if `time` has only
/// one spelling, as NULL and `infinity` have.
std::optional<TextRange> days_around(Type type, const Value& time);

/// Far narrower ranges, of the spellings that show the same figures as `time`: with a space or a T, with or without
/// zeros at the end, and with any suffix.
std::vector<TextRange> same_figures(const Value& time);

}  // namespace upsert::sqlite
