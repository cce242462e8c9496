#include "core/plan/key.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <algorithm>
#include <cmath>

#include "core/base/text.h"
#include "core/rows/look_alikes.h"
#include "core/values/conversion.h"
#include "core/values/number_spelling.h"

namespace upsert {
namespace {

[[gnu::always_inline]] inline void append_lower_case(Bytes& out, std::string_view text) {
  char* end = put_cell(out.room(encoded_size_at_most(Value::text(text))), Value::text(text));
  std::ranges::transform(text, end - text.size(), [](char c) { return ascii_lower(c); });
  out.advance_to(end);
}

constexpr double kLeastOf16Digits = 1e15;

/// Cuts a double to about ten digits, so that it hashes like its rounding to 15. That rounding is slow, and is needed
/// only beside a whole number, or beside the place where the kept digits change.
Value coarsened(double real) {
  constexpr std::int64_t kStep = 1 << 20;
  constexpr std::int64_t kRoundingReach = 128;
  if (real == std::rint(real) && std::abs(real) < kLeastOf16Digits)
    return Value::integer(static_cast<std::int64_t>(real));
  const Value number = Value::real(real);
  const bool is_near_step = ((number.number & (kStep - 1)) + kRoundingReach) % kStep < 2 * kRoundingReach;
  const bool is_near_whole = std::abs(real - std::rint(real)) < 1e-13 * std::abs(real);
  Value coarse = is_near_step || is_near_whole ? to_15_digits(real) : number;
  if (coarse.kind == Value::Kind::Real) coarse.number &= -kStep;
  return coarse;
}

/// Where a column stores no decimals, one in a canonical key is a cell's text that could not be converted.
bool is_key_text(const ColumnType& type, const Value& canonical) {
  return canonical.kind == Value::Kind::Text || (canonical.kind == Value::Kind::Decimal && !type.stores.decimals);
}

/// The hash of a key's likeness, taken a value at a time. It reads each text where it lies and ignores the bit that
/// sets a letter's case, because a lower-case copy of every key would cost more than the hash itself.
class LikenessHash {
 public:
  void add(const Value& value) {
    value.has_bytes() ? add_text(value.bytes) : mix(static_cast<std::uint64_t>(value.number));
  }

  [[gnu::always_inline]] void add_text(std::string_view text) {
    const std::size_t size = text.size();
    state_ += size;
    if (size >= 8) {
      for (std::size_t at = 0; at + 8 < size; at += 8) mix_letters(word_at<std::uint64_t>(text, at));
      mix_letters(word_at<std::uint64_t>(text, size - 8));
    } else if (size >= 4) {
      mix_letters(word_at<std::uint32_t>(text, 0) << 32U | word_at<std::uint32_t>(text, size - 4));
    } else {
      std::uint64_t word = 0;
      for (const char byte : text) word = word << 8U | static_cast<unsigned char>(byte);
      mix_letters(word);
    }
  }

  /// Adds `text` and returns true if it is all ASCII. Otherwise changes nothing.
  [[gnu::always_inline]] bool add_if_ascii(std::string_view text) {
    const std::uint64_t before = state_;
    bits_seen_ = 0;
    add_text(text);
    if ((bits_seen_ & 0x80 * kEveryByte) == 0) return true;
    state_ = before;
    return false;
  }

  std::uint32_t result() const { return static_cast<std::uint32_t>(state_ * kOddMultiplier >> 32U); }

 private:
  static constexpr std::uint64_t kEveryByte = 0x0101'0101'0101'0101;
  static constexpr std::uint64_t kOddMultiplier = 0x9E37'79B9'7F4A'7C15;

  template <typename Word>
  static std::uint64_t word_at(std::string_view text, std::size_t at) {
    const char* start = text.data() + at;
    return encoding::take_fixed<Word>(start);
  }

  void mix_letters(std::uint64_t word) {
    bits_seen_ |= word;
    mix(word | 0x20 * kEveryByte);
  }

  void mix(std::uint64_t word) {
    state_ = (state_ ^ word) * kOddMultiplier;
    state_ ^= state_ >> 32U;
  }

  std::uint64_t state_ = 1;
  std::uint64_t bits_seen_ = 0;
};

}  // namespace

bool may_look_alike(const ColumnType& type) {
  return type.type == Type::Text || type.type == Type::Untyped || (type.type == Type::Uuid && !type.stores.uuids);
}

std::string key_part(ValueComparer& comparer, const Column& column, const Value& value) {
  const Equality equality = column.equality == Equality::FoldedByServer ? Equality::IgnoringAsciiCase : column.equality;
  Bytes key;
  append_key_part(key, comparer.canonical(column.type, value), equality);
  return std::string(key.view());
}

std::uint64_t hash_bytes(std::string_view bytes) { return XXH3_64bits(bytes.data(), bytes.size()); }

void append_key_part(Bytes& out, const Value& canonical, Equality equality) {
  const bool is_text = canonical.kind == Value::Kind::Text;
  if (is_text && equality == Equality::IgnoringAsciiCase) {
    append_lower_case(out, canonical.bytes);
  } else if (is_text && equality == Equality::IgnoringTrailingSpaces) {
    append_cell(out, Value::text(without_trailing_spaces(canonical.bytes)));
  } else {
    append_cell(out, canonical);
  }
}

KeyEncoder::KeyEncoder(const ScanSpec& rows, bool refuses_look_alikes)
    : key_columns_(rows.columns.begin(), rows.columns.begin() + static_cast<std::ptrdiff_t>(rows.key_size)),
      width_(rows.columns.size()),
      has_look_alikes_(refuses_look_alikes && std::ranges::any_of(key_columns_, may_look_alike, &Column::type)),
      comparer_(rows.timezone) {}

// A column with no type of its own may store text such as ` 2024-01-31` or `$5`, which a file's cell would be converted
// from. The stored text must have the hash of that conversion, or the table's own dump would not find its row.
Value KeyEncoder::likeness_of_converted_text(const Column& column, const Value& text) {
  const Type type = column.type.type;
  const std::string_view trimmed = trim(text.bytes);
  if (trimmed.empty()) return Value::null();
  if ((type == Type::Integer || type == Type::Real || type == Type::Decimal) && !column.type.as_text) {
    Value number;
    if (Converter converter(column, {}); converter.convert({Cell::Kind::Bare, trimmed}, number)) {
      respelt_ = encode_cell(comparer_.canonical(column.type, number));
      return decode_cell(respelt_);
    }
    // A number that is refused for its many digits may still name a stored double.
    if (const auto real =
            type == Type::Decimal && !column.type.stores.decimals ? parse_double(trimmed) : std::nullopt) {
      return comparer_.canonical(column.type, Value::real(*real));
    }
  }
  if (trimmed.size() == text.bytes.size()) return text;
  respelt_ = trimmed;  // It may lie in the comparer's own memory.
  return comparer_.canonical(column.type, Value::text(respelt_));
}

bool KeyEncoder::folds_letters(const Column& column) const {
  return has_look_alikes_ || column.equality == Equality::IgnoringAsciiCase || column.type.type == Type::Uuid;
}

// The likeness is needed even where look-alikes are allowed: a record must land in the same partition as a stored row
// whose key equals the record's literal.
[[gnu::noinline]] Value KeyEncoder::likeness_of_part(const Column& column, const Value& canonical) {
  if (!may_look_alike(column.type)) {
    if (!is_key_text(column.type, canonical)) return canonical;
    if (column.type.holds_any_text()) return likeness_of_converted_text(column, canonical);
    return canonical.bytes.empty() ? Value::null() : canonical;
  }
  const bool is_number = canonical.has_content() && !canonical.has_bytes();
  if (is_number) respelt_ = to_text(canonical);
  return Value::text(likeness_of(is_number ? respelt_ : canonical.bytes, folds_letters(column), scratch_));
}

/// A likeness that a double shares with its rounding to 15 digits.
Value KeyEncoder::coarse_likeness(const Column& column, const Value& canonical) {
  const Value likeness = likeness_of_part(column, canonical);
  if (likeness.kind == Value::Kind::Real) return coarsened(likeness.as_real());
  if (likeness.kind == Value::Kind::Integer && column.type.type == Type::Real) return coarsened(likeness.as_double());
  // A longer number is an id, all of whose digits count.
  const std::optional<double> real = column.type.type == Type::Untyped ? parse_double(likeness.bytes) : std::nullopt;
  return real && std::abs(*real) < kLeastOf16Digits ? coarsened(*real) : likeness;
}

std::string KeyEncoder::likeness(std::span<const Value> values) {
  Bytes likeness;
  for (std::size_t i = 0; i < key_columns_.size(); ++i) {
    const Column& column = key_columns_[i];
    const bool ignores_case = may_look_alike(column.type) && folds_letters(column);
    append_key_part(likeness, likeness_of_part(column, comparer_.canonical(column.type, values[i])),
                    ignores_case ? Equality::IgnoringAsciiCase : column.equality);
  }
  return std::string(likeness.view());
}

[[gnu::flatten]] bool KeyEncoder::hash_and_canonicalise(std::span<const Value> values, Row& row) {
  LikenessHash hash;
  bool is_respelt = false;
  std::size_t next_folded = width_;
  for (std::size_t i = 0; i < key_columns_.size(); ++i) {
    const Column& column = key_columns_[i];
    const Value* value = &values[column.equality == Equality::FoldedByServer ? next_folded++ : i];
    Value canonical;
    if (!ValueComparer::is_known_canonical(column.type, *value)) {
      value = &(canonical = comparer_.canonical(column.type, *value));
    }
    if (!is_respelt && (value != &values[i] || column.equality != Equality::Exact)) {
      is_respelt = true;
      encode_cells(key_, values.first(i));
    }
    if (is_respelt) append_key_part(key_, *value, column.equality);

    const bool is_text = is_key_text(column.type, *value);
    const bool may_be_own_likeness = column.type.type == Type::Text || column.type.holds_dates();
    if (holds_doubles(column.type)) {
      hash.add(coarse_likeness(column, *value));
    } else if (!is_text && !may_look_alike(column.type)) {
      hash.add(*value);
    } else if (!is_text || !may_be_own_likeness || !has_plain_ends(value->bytes) || !hash.add_if_ascii(value->bytes)) {
      hash.add(likeness_of_part(column, *value));
    }
  }
  row.hash = hash.result();
  return is_respelt;
}

void KeyEncoder::assign(std::span<const Value> values, Row& row) {
  row.key = hash_and_canonicalise(values, row) ? key_.view() : encode_cells(key_, values.first(key_columns_.size()));
}

[[gnu::flatten]] void KeyEncoder::encode(std::span<const Value> values, Row& row) {
  const std::size_t key_bytes = encode_cells(cells_, values.first(key_columns_.size())).size();
  append_cells(cells_, values.first(width_).subspan(key_columns_.size()));
  row.cells = cells_.view();
  row.key = hash_and_canonicalise(values, row) ? key_.view() : row.cells.substr(0, key_bytes);
}

}  // namespace upsert
