// Converts empty cells, text and the simple types. The other conversion_*.cpp files have the rest.
#include "core/values/conversion.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cassert>

#include "core/base/text.h"
#include "core/values/plain_number.h"
#include "core/values/time_spelling.h"

namespace upsert {
namespace {

/// The 15 digits that a spreadsheet shows of a double, without an exponent. A whole number that is written in plain
/// digits keeps all of its digits.
std::string_view shown_digits(std::string_view text, Bytes& out) {
  constexpr std::int64_t kShownDigits = 15;
  constexpr std::int64_t kWidestDouble = 330;
  const auto number = Decimal::parse(text);
  if (!number || std::abs(number->magnitude()) > kWidestDouble) return text;
  out.clear();
  // Libraries write 64-bit ids digit for digit, and rounding those would merge keys.
  const bool is_plain = text.find_first_of(".eE") == std::string_view::npos;
  // A whole number that a double holds exactly also keeps every digit.
  const bool exact = is_plain || (number->needed_scale() == 0 && number->magnitude() <= kShownDigits + 1);
  number->append_rounded(out, exact ? 0 : std::min(number->needed_scale(), kShownDigits - number->magnitude()));
  std::string_view digits = out.view();
  if (digits.find('.') == std::string_view::npos) return digits;
  digits = digits.substr(0, digits.find_last_not_of('0') + 1);
  return digits.ends_with('.') ? digits.substr(0, digits.size() - 1) : digits;
}

/// Whether a time of day in `text` is followed by `Z` or a sign.
bool has_offset(std::string_view text) {
  for (std::size_t colon = text.find(':'); colon != std::string_view::npos; colon = text.find(':', colon + 1)) {
    const std::size_t after = text.find_first_not_of("0123456789. ", colon + 1);
    if (after != std::string_view::npos && std::string_view("Zz+-").find(text[after]) != std::string_view::npos) {
      return true;
    }
  }
  return false;
}

/// Whether a column of this type could store `written`, outer spaces and all, as another value than `trimmed`.
bool may_store_spaces(const ColumnType& type, std::string_view written, std::string_view trimmed) {
  if (type.padded) return trimmed.empty() || trimmed != without_trailing_spaces(written);
  return type.type == Type::Text || type.type == Type::Other || type.holds_any_text() || type.type == Type::Untyped;
}

/// A quick test that lets nearly all cells bypass the checks for `\x00ff`, `\N` and `4.00638E+12`.
bool may_be_special(std::string_view text) {
  return text.starts_with('\\') || (text.size() > 4 && text[text.size() - 4] == 'E');
}

ColumnType with_default_form(ColumnType type) {
  if (type.type == Type::Date && !type.time_form.date_alone) type.time_form.date_alone = true;
  return type;
}

}  // namespace

Converter::Converter(const Column& column, Spelling spelling)
    : type_(with_default_form(column.type)),
      column_(column),
      spelling_(std::move(spelling)),
      zone_(spelling_.timezone),
      stored_zone_(spelling_.stored_timezone.empty() ? spelling_.timezone : spelling_.stored_timezone),
      changes_zone_(type_.type == Type::Timestamp && stored_zone_.name() != zone_.name()),
      problem_{.code = Code(), .column = column.name} {}

bool Converter::convert(const Cell& cell, Value& value) {
  repeated_instant_.reset();
  question_.reset();
  may_be_literal_ = was_rounded_ = false;
  if (spelling_.source ? convert_exactly(cell, value) : convert_cell(cell, value)) return true;
  may_be_literal_ =
      is_doubted_ || (type_.holds_any_text() && cell.kind != Cell::Kind::Error);  // Such a column can hold anything.
  return false;
}

Question& Converter::raise(Question::Topic topic) {
  return question_ ? *question_ : question_.emplace(Question{topic, type_});
}

[[gnu::always_inline]] inline bool Converter::convert_by_kind(Value& value) {
  using enum Cell::Kind;
  constexpr std::size_t kUuidBytes = 16;
  const std::string_view text(cell_.text.data(), cell_.text.size());
  switch (cell_.kind) {
    case Absent: value = {}; return true;
    case Null: value = Value::null(); return true;
    case Error:
      refuse("unreadable-cell"_code, "");
      problem_.message = text;
      return false;
    case Binary:
      if (take_bytes(value)) return true;
      if (type_.type == Type::Uuid && text.size() == kUuidBytes) {
        shown_.clear();
        append_uuid(shown_, text);
        cell_ = {Quoted, shown_.view()};
      } else if (type_.type != Type::Blob && type_.type != Type::Untyped && !is_utf8(text)) {
        return refuse("not-utf8"_code, "is not UTF-8");
      }
      break;
    case Number:
      // JSON's writers give an exponent only to a floating-point number.
      if (type_.type == Type::Integer && text.find('e') != std::string_view::npos && !take_float()) return false;
      break;
    case Float:
      if (!take_float()) return false;
      break;
    case Json:
      if (spelling_.is_key && type_.type == Type::Text && !type_.is_json) return refuse_nested_key();
      break;
    case SheetNumber:
      if (type_.type != Type::Real) cell_.text = shown_digits(text, shown_);
      break;
    default: break;
  }
  if (!convert_content(value)) return false;
  if (type_.as_text && value.kind != Value::Kind::Text) value = rendered(value);
  return true;
}

[[gnu::always_inline]] inline bool Converter::convert_cell(const Cell& cell, Value& value) {
  using enum Cell::Kind;
  // An ISO date converts the same as text or as a date.
  if (type_.may_hold_dates && cell.kind > Null && !(is_iso_date(cell.text) && spelling_.date_formats.value.empty()))
    raise(Question::Topic::HoldsOnlyDates);
  const bool holds_text = type_.type == Type::Text || type_.type == Type::Untyped;
  std::string_view text(cell.text.data(), cell.text.size());

  const bool is_loose = cell.kind == Bare || (cell.kind == Quoted && !holds_text);
  if (is_loose) {
    const bool keeps_spaces = cell.kind == Quoted ? type_.type == Type::Other : holds_text && spelling_.keep_spaces;
    if (!keeps_spaces) text = trim(text);
    if (text.size() != cell.text.size()) may_be_literal_ = may_store_spaces(type_, cell.text, text);
    if (stands_for_null(text)) return take_empty(cell, text, value);
  }

  cell_ = {cell.kind, text};
  if (may_be_special(text) || !spelling_.nulls.empty()) [[unlikely]] {
    if (text.starts_with('\\') && take_bytes(value)) return true;
    value = Value::null();
    if (typed_cell_is_null()) return true;
    if (!passes_doubts()) return false;
  }
  return convert_by_kind(value);
}

bool Converter::convert_exactly(const Cell& cell, Value& value) {
  cell_ = cell;
  value = Value::null();
  if (typed_cell_is_null() || takes_unconverted(value)) return true;
  if (!is_plain()) return refuse_spelling();
  const bool is_good = convert_by_kind(value) && is_unrounded(value);
  assert(!question_ || question_->topic == Question::Topic::StoredForm);
  may_be_literal_ = false;
  return is_good;
}

bool Converter::take_empty(const Cell& cell, std::string_view text, Value& value) {
  value = Value::null();
  if (!text.empty()) return true;
  if (column_.not_null && type_.type == Type::Text) value = Value::text("");
  if (cell.kind != Cell::Kind::Quoted || std::ranges::count(spelling_.nulls, "") > 0) return true;
  if (type_.type == Type::Blob) value = Value::blob("");
  // The server decides whether its type has an empty value. Amounts are excluded: it would read an empty one as zero.
  if (type_.type == Type::Other && !type_.is_amount) value = Value::text("");
  may_be_literal_ = type_.holds_any_text();
  return true;
}

bool Converter::take_bytes(Value& value) {
  if (!type_.stores.any_kind || type_.type == Type::Blob || cell_.kind == Cell::Kind::Error) return false;
  const bool is_raw = cell_.kind == Cell::Kind::Binary;
  stored_.clear();
  if (!is_raw && (!cell_.text.starts_with("\\x") || !append_unhexed(stored_, cell_.text.substr(2)))) return false;
  if (spelling_.takes_bytes.is_open()) raise(Question::Topic::TakesBytes);
  value = Value::blob(is_raw ? cell_.text : stored_.view());
  return spelling_.takes_bytes.value;
}

inline bool Converter::stands_for_null(std::string_view text) const {
  return text.empty() ||
         (!spelling_.nulls.empty() && std::ranges::find(spelling_.nulls, text) != spelling_.nulls.end());
}

/// Whether a cell that is not loose text stands for NULL. A number is matched by its value.
bool Converter::typed_cell_is_null() {
  if (spelling_.nulls.empty()) return false;
  if (spelling_.quotes_all_text && cell_.is_text() && std::ranges::count(spelling_.nulls, cell_.text) > 0) return true;
  const auto number_in = [](std::string_view text, DecimalMark mark, Bytes& scratch) {
    return respell_number(text, mark, scratch) == NumberSpelling::Clear ? Decimal::parse(scratch.view()) : std::nullopt;
  };
  const DecimalMark mark = spelling_.decimal_mark.value;
  std::optional<Decimal> number = cell_.is_number() ? Decimal::parse(cell_.text) : std::nullopt;
  if (cell_.is_text() && type_.holds_numbers() && !is_ambiguous_point()) number = number_in(cell_.text, mark, respelt_);
  return std::ranges::any_of(spelling_.nulls, [&](const std::string& null) {
    if (cell_.kind == Cell::Kind::Error) return cell_.text.starts_with(in_quotes(null));
    if (!number) return cell_.is_number() && equal_ignoring_ascii_case(cell_.text, null);
    const std::optional<Decimal> in_own_spelling = number_in(null, mark, stored_);
    return (in_own_spelling ? in_own_spelling : Decimal::parse(null)) == number;
  });
}

/// Refuses text that would convert, but most likely to something that its writer did not mean.
bool Converter::passes_doubts() {
  if (cell_.kind == Cell::Kind::Bare && cell_.text == "\\N" && spelling_.stated_type != Type::Text) {
    return doubt("dump-null"_code, "is how a database dump writes NULL",
                 {offer({"null", "\\N"}, "give {}"), offer({"format", "copy"}, "give {} for such a dump"),
                  offer(for_column("type", "text"), "if it is text, give {}")});
  }
  if (!spelling_.refuses_rounded_ids || !cell_.is_text() || !is_rounded_id(cell_.text)) return true;
  return doubt("rounded-id"_code, "is an id that a spreadsheet has rounded",
               {"have the file's column saved as text", offer({"exact-keys"}, "if this is the true value, give {}")});
}

// As with MongoDB's `{"$oid": ...}`, the key is most likely inside, and the table may well hold it already.
bool Converter::refuse_nested_key() {
  const std::string_view text = cell_.text;
  if (!text.starts_with("{\"")) return doubt("nested-key"_code, "is nested, and the key is text", {});
  const std::string_view member = text.substr(2, text.find('"', 2) - 2);
  return doubt("nested-key"_code, "is an object, and the key is text",
               offer_nested_key(fmt::format("{0}.{1}={0}", column_.name, printable(member))));
}

Remedy offer_nested_key(std::string rename) {
  return offer({"rename", std::move(rename)}, "if this member is the key, give {}");
}

// Nearly every number is a PlainNumber that needs no rounding. All others, and all errors, go to the general parser.
[[gnu::always_inline]] inline bool Converter::take_plain_number(Value& value) const {
  const PlainNumber number = PlainNumber::read(cell_.text);
  if (number.whole_digits == 0 || (number.scale > 0 && !has_plain_digits())) return false;
  if (spelling_.points_may_group && number.scale == 3) return false;
  if (type_.type == Type::Integer) {
    value = Value::integer(number.digits);
    return number.scale == 0 && fits(number.digits);
  }
  if (type_.type == Type::Real) {
    value = Value::real(number.real());
    return type_.bits == 64;
  }
  if (!type_.stores.decimals) {
    const double real = number.real();
    const auto integer = static_cast<std::int64_t>(real);
    value = real == static_cast<double>(integer) ? Value::integer(integer) : Value::real(real);
    return true;
  }
  value = Value::decimal({cell_.text.data(), cell_.text.size()});
  return !type_.precision || (number.scale == type_.scale && number.whole_digits <= *type_.precision - type_.scale);
}

[[gnu::always_inline]] inline bool Converter::convert_content(Value& value) {
  switch (type_.type) {
    case Type::Text:
    case Type::Json:
    case Type::Interval: return to_text(value);
    case Type::Other: return to_other(value);
    case Type::Integer:
    case Type::Real:
    case Type::Decimal: return take_plain_number(value) || to_number(value);
    case Type::Boolean: return to_boolean(value);
    case Type::Date:
    case Type::Timestamp:
    case Type::Instant: return to_time(value);
    case Type::TimeOfDay: return to_time_of_day(value);
    case Type::Blob: return to_blob(value);
    case Type::Uuid: return to_uuid(value);
    case Type::Untyped: return to_untyped(value);
  }
  return false;
}

bool Converter::to_text(Value& value) {
  const std::string_view text(cell_.text.data(),
                              type_.padded ? without_trailing_spaces(cell_.text).size() : cell_.text.size());
  if (!type_.stores.nul && text.find('\0') != std::string_view::npos) {
    return refuse("nul-character"_code, "holds a NUL character, which the database cannot store");
  }
  if (type_.precision && std::ssize(text) > *type_.precision &&
      std::cmp_greater(count_characters(text), *type_.precision)) {
    return refuse("too-long"_code, fmt::format("is too long for {}", column_.declared));
  }
  value = Value::text(text);
  if (type_.uuid_form && !spelling_.source) [[unlikely]]
    respell_uuid(value);
  return true;
}

// The column is only text, so a value that already has the column's shape keeps its letter case.
void Converter::respell_uuid(Value& value) {
  const std::optional<UuidForm> given = UuidForm::read(value, respelt_);
  if (!given || given->dashes == type_.uuid_form->dashes) return;
  value = type_.uuid_form->spell(respelt_.view(), stored_);
  may_be_literal_ = true;
}

bool Converter::to_other(Value& value) {
  if (type_.is_clock_or_interval()) spell_counted_clock();
  if (type_.drops_offsets && has_offset(cell_.text)) {
    return refuse("lost-offset"_code, fmt::format("has an offset, which {} would drop", column_.declared));
  }
  // An amount with a currency sign is taken to be in the server's own spelling, and is passed on as text.
  if (!type_.is_amount || cell_.text.find_first_not_of("0123456789+-., eE") != std::string_view::npos) {
    return to_text(value);
  }
  if (!to_number(value)) return false;
  value.kind = Value::Kind::Text;
  return true;
}

bool Converter::to_untyped(Value& value) {
  if (cell_.kind == Cell::Kind::Binary) return to_blob(value);
  if (type_.prefers_numbers) {
    if (const auto number = number_by_affinity(cell_.text)) return to_integer_or_real(*number, value);
  } else if (cell_.kind != Cell::Kind::Quoted) {
    const auto number = number_spelt_exactly(cell_.text);
    value = number.value_or(Value::text(cell_.text));
    may_be_literal_ |= !number && Decimal::parse(cell_.text).has_value();  // `7.0` may be a stored double.
    return true;
  }
  return to_text(value);
}

bool Converter::to_boolean(Value& value) {
  const std::optional<bool> truth =
      parse_boolean(cell_.text == "1.0" || cell_.text == "0.0" ? cell_.text.substr(0, 1) : cell_.text);
  if (!truth)
    return refuse("not-a-boolean"_code, "is not a boolean", "write true or false, t or f, yes or no, y or n, 1 or 0");
  value = type_.stores.booleans ? Value::boolean(*truth) : type_.boolean_form.spell(*truth);
  return true;
}

bool Converter::to_blob(Value& value) {
  if (cell_.kind == Cell::Kind::Binary) {
    value = Value::blob(cell_.text);
    return true;
  }
  stored_.clear();
  if (!cell_.text.starts_with("\\x") || !append_unhexed(stored_, cell_.text.substr(2))) {
    return refuse("not-bytes"_code, "is not a string of bytes", "write bytes in hexadecimal, as \\x00ff");
  }
  value = Value::blob(stored_.view());
  return true;
}

bool Converter::to_uuid(Value& value) {
  std::string_view text = cell_.text;
  if (text.starts_with('{') && text.ends_with('}')) text = text.substr(1, text.size() - 2);
  constexpr std::size_t kDigits = 32;
  constexpr std::size_t kGroup = 4;  // A hyphen may follow any group but the last.
  std::array<char, kDigits> digits{};
  for (std::size_t taken = 0; taken < kDigits; taken += kGroup) {
    if (taken > 0 && text.starts_with('-')) text.remove_prefix(1);
    if (text.size() < kGroup) return refuse("not-a-uuid"_code, "is not a UUID");
    std::copy_n(text.data(), kGroup, &digits.at(taken));
    text.remove_prefix(kGroup);
  }
  respelt_.clear();
  if (!text.empty() || !append_unhexed(respelt_, {digits.data(), kDigits}))
    return refuse("not-a-uuid"_code, "is not a UUID");
  if (!type_.stores.uuids) {
    const std::optional<UuidForm> given = UuidForm::read(Value::text(cell_.text), stored_);
    may_be_literal_ = !given;
    if (!type_.uuid_form) raise(Question::Topic::StoredForm).type.uuid_form = {.dashes = !given || given->dashes};
  }
  value = suggested_type().uuid_form.value_or(UuidForm{}).spell(respelt_.view(), stored_);
  // SQLite would take a UUID with no dashes and no letters for a number, and round it.
  if (value.kind == Value::Kind::Text && Decimal::parse(value.bytes))
    value = UuidForm{}.spell(respelt_.view(), stored_);
  return true;
}

bool Converter::refuse(Code code, std::string_view fault, Hint hint) {
  is_doubted_ = false;
  if (!written_.empty()) cell_.text = std::exchange(written_, {});
  const bool is_bytes = cell_.kind == Cell::Kind::Binary;
  problem_.message = fmt::format("{} {}", in_quotes(is_bytes ? printable(cell_.text) : cell_.text), fault);
  problem_.code = std::move(code);
  problem_.hint = std::move(hint);
  return false;
}

bool Converter::doubt(Code code, std::string_view fault, Hint hint) {
  refuse(std::move(code), fault, std::move(hint));
  is_doubted_ = true;
  return false;
}

bool Converter::refuse_range() { return refuse("out-of-range"_code, "is out of range for " + column_.declared); }

OptionValue Converter::for_column(std::string option, std::string_view value) const {
  return {std::move(option), fmt::format("{}={}", column_.name, value)};
}

Value Converter::rendered(const Value& value) {
  rendered_.clear();
  append_text(rendered_, value);
  return Value::text(rendered_.view());
}

}  // namespace upsert
