// Look-alikes: different keys that a spreadsheet, or a person typing, easily turns into each other, such as `007` and
// `7`.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "core/base/bytes.h"

namespace upsert {

inline constexpr std::size_t kUuidLength = 36;

/// The likeness of `text`. It is equal, but for the case of ASCII letters, for texts that differ only in letter case,
/// outer spaces, a final period, leading zeros, Unicode form, a `.0`, a spreadsheet's `'` or `="..."`, or a UUID's
/// dashes. Letters outside ASCII are folded only if `folds_letters` is set, because that is the slow part. The result
/// refers to `text` or `scratch`.
std::string_view likeness_of(std::string_view text, bool folds_letters, Bytes& scratch);

/// A fast test: true means that `text`, if it is ASCII, is its own likeness.
inline bool has_plain_ends(std::string_view text) {
  return text.size() > 1 && text.size() != kUuidLength && text.front() > '0' && text.front() != '=' &&
         text.back() > '.' && text[text.size() - 2] != '.';
}

/// The most likely look-alikes of `text`, excluding `text` itself. If the column `ignores_case`, spellings that differ
/// only in letter case are left out.
std::vector<std::string> likely_spellings(std::string_view text, bool ignores_case);

enum class Difference : std::uint8_t {
  OuterSpaces,
  TextMark,
  FinalPeriod,
  PointZero,
  LeadingZeros,
  Dashes,
  LetterCase,
  UnicodeForm,
  EmptyForNull
};

/// How two texts that look alike differ.
Difference difference_between(std::string_view one, std::string_view other);
std::string describe_differences(const std::vector<Difference>& differences);

}  // namespace upsert
