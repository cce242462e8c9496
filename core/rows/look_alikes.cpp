#include "core/rows/look_alikes.h"

#include <algorithm>

#include "core/base/text.h"
#include "core/rows/row.h"
#include "core/values/stored_form.h"
#include "core/values/time_spelling.h"

namespace upsert {
namespace {

constexpr std::size_t kWidestPadding = 20;

bool is_digits(std::string_view text) { return !text.empty() && std::ranges::all_of(text, is_digit); }

/// Spreadsheets mark digits as text with `'0412` or `="0412"`, and both marks leak into files.
std::string_view without_text_marks(std::string_view text) {
  if (text.starts_with('\'')) return text.substr(1);
  const bool is_formula = text.size() > 2 && text.starts_with("=\"") && text.ends_with('"');
  return is_formula ? text.substr(2, text.size() - 3) : text;
}

std::string_view without_final_period(std::string_view text) {
  return text.ends_with('.') ? trim(text.substr(0, text.size() - 1)) : text;
}

std::string_view without_point_zero(std::string_view text) {
  const bool has_one = text.ends_with(".0") && is_digits(text.substr(0, text.size() - 2));
  return has_one ? text.substr(0, text.size() - 2) : text;
}

std::string_view without_leading_zeros(std::string_view text) {
  while (text.size() > 1 && text.front() == '0') text.remove_prefix(1);
  return text;
}

bool has_uuid_dashes(std::string_view text) {
  return text.size() == kUuidLength && text[8] == '-' && text[13] == '-' && text[18] == '-' && text[23] == '-';
}

void add_number_spellings(std::string_view text, std::vector<std::string>& spellings) {
  // Words and dates are never padded with zeros, and twenty look-ups for each would slow every load of new keys.
  const bool has_digit = std::ranges::any_of(text, is_digit);
  const bool is_hexadecimal = text.find_first_not_of("0123456789abcdefABCDEF") == std::string_view::npos;
  if (!has_digit || (!is_digit(text.front()) && !is_hexadecimal) || is_iso_date(text.substr(0, kIsoDateLength))) return;
  std::string padded(without_leading_zeros(text));
  for (spellings.push_back(padded); padded.size() < kWidestPadding;) spellings.push_back(padded.insert(0, 1, '0'));
  if (!is_digits(text)) return;
  const std::string digits(text);
  spellings.insert(spellings.end(), {digits + ".0", '\'' + digits, "=\"" + digits + '"'});
}

}  // namespace

std::string_view likeness_of(std::string_view text, bool folds_letters, Bytes& scratch) {
  scratch.clear();
  if (folds_letters && std::ranges::any_of(text, [](char c) { return static_cast<unsigned char>(c) >= 0x80; })) {
    const std::string folded = fold_unicode(text);
    scratch.room(folded.size() + kUuidLength);  // So that the text stays in place.
    scratch.append(folded);
    text = scratch.view();
  }
  text = without_point_zero(without_final_period(without_text_marks(trim(text))));
  if (has_uuid_dashes(text)) {
    char* undashed = scratch.room(kUuidLength);
    text = {undashed, std::ranges::remove_copy(text, undashed, '-').out};
  }
  return without_leading_zeros(text);
}

std::vector<std::string> likely_spellings(std::string_view text, bool ignores_case) {
  const std::string_view bare = without_point_zero(without_text_marks(trim(text)));
  std::vector<std::string> spellings{std::string(bare)};
  if (!ignores_case) {
    for (const LetterCase each : {LetterCase::Lower, LetterCase::Upper, LetterCase::Capitalised}) {
      spellings.push_back(in_case(bare, each));
    }
    if (const std::size_t end = bare.find_first_of(" -"); end != std::string_view::npos) {
      // Capitalise only the first word.
      spellings.push_back(in_case(bare.substr(0, end), LetterCase::Capitalised) +
                          in_case(bare.substr(end), LetterCase::Lower));
    }
  }
  add_number_spellings(bare, spellings);
  Bytes uuid;
  if (std::optional<UuidForm> form = UuidForm::read(Value::text(bare), uuid)) {
    form->dashes = !form->dashes;
    Bytes other;
    spellings.emplace_back(form->spell(uuid.view(), other).bytes);
  }
  std::ranges::sort(spellings);
  spellings.erase(std::ranges::unique(spellings).begin(), spellings.end());
  std::erase(spellings, text);
  return spellings;
}

Difference difference_between(std::string_view one, std::string_view other) {
  using Step = std::pair<std::string_view (*)(std::string_view), Difference>;
  constexpr std::array<Step, 5> kSteps{{{[](std::string_view text) { return trim(text); }, Difference::OuterSpaces},
                                        {without_text_marks, Difference::TextMark},
                                        {without_final_period, Difference::FinalPeriod},
                                        {without_point_zero, Difference::PointZero},
                                        {without_leading_zeros, Difference::LeadingZeros}}};
  if (has_uuid_dashes(one) != has_uuid_dashes(other) && trim(one) != trim(other)) return Difference::Dashes;
  for (const auto& [strip, difference] : kSteps) {
    one = strip(one);
    other = strip(other);
    if (one == other) return difference;
  }
  return in_case(one, LetterCase::Lower) == in_case(other, LetterCase::Lower) ? Difference::LetterCase
                                                                              : Difference::UnicodeForm;
}

std::string describe_differences(const std::vector<Difference>& differences) {
  constexpr std::array kNames{"outer spaces",       "a spreadsheet's mark for text",
                              "a final period",     "a final .0",
                              "leading zeros",      "dashes",
                              "letter case",        "Unicode form",
                              "empty text for NULL"};
  std::string text;
  for (const Difference each : differences)
    text.append(text.empty() ? "" : " and ").append(kNames.at(static_cast<std::size_t>(each)));
  return text;
}

}  // namespace upsert
