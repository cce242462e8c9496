#include "core/plan/key.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <algorithm>

#include "core/base/text.h"
#include "core/rows/look_alikes.h"
#include "core/values/conversion.h"

namespace upsert {
namespace {

[[gnu::always_inline]] inline void append_lower_case(Bytes& out, std::string_view text) {
  char* end = put_cell(out.room(encoded_size_at_most(Value::text(text))), Value::text(text));
  std::ranges::transform(text, end - text.size(), [](char c) { return ascii_lower(c); });
  out.advance_to(end);
}

}  // namespace

bool may_look_alike(const ColumnType& type) {
  return type.type == Type::Text || type.type == Type::Untyped || (type.type == Type::Uuid && type.emulated);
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

KeyEncoder::KeyEncoder(const Plan& plan) : plan_(&plan), comparer_(plan.timezone) {
  const auto key = std::span(plan.columns).first(plan.key_size);
  has_look_alikes_ = !plan.exact_keys && !plan.keyless && std::ranges::any_of(key, may_look_alike, &PlanColumn::type);
}

// A column with no type of its own may store text such as ` 2024-01-31` or `$5`, which a file's cell would be converted
// from. The stored text must have the hash of that conversion, or the table's own dump would not find its row.
void KeyEncoder::append_likeness_of_text(const Column& column, const Value& text) {
  const Type type = column.type.type;
  const std::string_view trimmed = trim(text.bytes);
  if (type == Type::Integer || type == Type::Real || type == Type::Decimal) {
    Value number;
    if (Converter converter(column, {});
        !column.type.as_text && converter.convert({Cell::Kind::Bare, trimmed}, number)) {
      append_key_part(likeness_, comparer_.canonical(column.type, number), column.equality);
      return;
    }
  }
  const Value likeness =
      trimmed.size() < text.bytes.size() ? comparer_.canonical(column.type, Value::text(trimmed)) : text;
  append_key_part(likeness_, trimmed.empty() ? Value::null() : likeness, column.equality);
}

inline void KeyEncoder::append(const PlanColumn& column, const Value& canonical) {
  append_key_part(key_, canonical, column.column.equality);
  // The likeness is needed even where look-alikes are allowed: a record must land in the same partition as a stored row
  // whose key equals the record's literal.
  const bool folds_letters =
      has_look_alikes_ || column.column.equality == Equality::IgnoringAsciiCase || column.type().type == Type::Uuid;
  if (!may_look_alike(column.type())) {
    if (canonical.kind == Value::Kind::Text && column.type().lacks_own_type()) {
      append_likeness_of_text(column.column, canonical);
    } else {
      const bool is_empty = canonical.kind == Value::Kind::Text && canonical.bytes.empty();
      append_key_part(likeness_, is_empty ? Value::null() : canonical, column.column.equality);
    }
  } else if (canonical.has_bytes() || canonical.is_null()) {
    append_likeness(likeness_, canonical.bytes, folds_letters);
  } else {
    append_likeness(likeness_, to_text(canonical), folds_letters);
  }
}

void KeyEncoder::assign(std::span<const Value> values, Row& row) {
  key_.clear();
  likeness_.clear();
  std::size_t next_folded = plan_->columns.size();
  for (std::size_t i = 0; i < plan_->key_size; ++i) {
    const PlanColumn& column = plan_->columns[i];
    const Value& value = values[column.column.equality == Equality::FoldedByServer ? next_folded++ : i];
    if (ValueComparer::is_known_canonical(column.type(), value)) {
      append(column, value);
    } else {
      append(column, comparer_.canonical(column.type(), value));
    }
  }
  row.key = key_.view();
  row.hash = static_cast<std::uint32_t>(hash_bytes(likeness_.view()));
}

}  // namespace upsert
