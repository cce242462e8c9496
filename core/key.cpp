#include "core/key.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <algorithm>

#include "core/text.h"

namespace upsert {
namespace {

[[gnu::always_inline]] inline void append_lower_case(Bytes& out, std::string_view text) {
  char* end = put_cell(out.room(encoded_size_at_most(Value::text(text))), Value::text(text));
  std::ranges::transform(text, end - text.size(), [](char c) { return ascii_lower(c); });
  out.advance_to(end);
}

void append_folded_likeness(Bytes& out, std::string_view text) {
  text = trim(text);
  if (text.ends_with('.')) text = trim(text.substr(0, text.size() - 1));
  while (text.size() > 1 && text.front() == '0') text.remove_prefix(1);
  append_lower_case(out, text);
}

void append_text_likeness(Bytes& out, std::string_view text) {
  if (std::ranges::any_of(text, [](char c) { return static_cast<unsigned char>(c) >= 0x80; })) {
    append_folded_likeness(out, fold_unicode(text));
  } else {
    append_folded_likeness(out, text);
  }
}

bool may_look_alike(const PlanColumn& column) {
  return column.type().type == Type::Text || column.type().type == Type::Untyped;
}

}  // namespace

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

KeyEncoder::KeyEncoder(const Plan& plan) : plan_(&plan), meaning_(plan.timezone) {
  const auto key = std::span(plan.columns).first(plan.key_size);
  has_look_alikes_ = !plan.exact_keys && !plan.keyless && std::ranges::any_of(key, may_look_alike);
}

inline void KeyEncoder::append(const PlanColumn& column, const Value& canonical) {
  append_key_part(key_, canonical, column.column.equality);
  if (!has_look_alikes_) return;
  if (!may_look_alike(column)) {
    append_key_part(likeness_, canonical, column.column.equality);
  } else if (canonical.has_bytes() || canonical.is_null()) {
    append_text_likeness(likeness_, canonical.bytes);
  } else {
    append_text_likeness(likeness_, to_text(canonical));
  }
}

void KeyEncoder::assign(std::span<const Value> values, Row& row) {
  key_.clear();
  likeness_.clear();
  std::size_t next_folded = plan_->columns.size();
  for (std::size_t i = 0; i < plan_->key_size; ++i) {
    const PlanColumn& column = plan_->columns[i];
    const Value& value = values[column.column.equality == Equality::FoldedByServer ? next_folded++ : i];
    if (Meaning::has_one_form(column.type(), value)) {
      append(column, value);
    } else {
      append(column, meaning_.canonical(column.type(), value));
    }
  }
  row.key = key_.view();
  row.hash = static_cast<std::uint32_t>(hash_bytes(has_look_alikes_ ? likeness_.view() : row.key));
}

}  // namespace upsert
