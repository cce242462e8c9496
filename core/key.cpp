#include "core/key.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <algorithm>

#include "core/text.h"

namespace upsert {
namespace {

constexpr std::uint64_t kSignBit = std::uint64_t{1} << 63U;

/// Bytes end at a zero, so 0 and 1 are written as two bytes that keep their order.
void append_terminated(Bytes& out, std::string_view bytes, bool lower_case) {
  char* next = out.room(2 * bytes.size() + 1);
  for (const char byte : bytes) {
    if (byte == 0 || byte == 1) {
      *next++ = 1;
      *next++ = static_cast<char>(byte + 1);
    } else {
      *next++ = lower_case ? ascii_lower(byte) : byte;
    }
  }
  *next++ = 0;
  out.advance_to(next);
}

/// The count of whole digits comes first, so that positive decimals sort by size.
void append_decimal_key(Bytes& out, std::string_view digits) {
  out.append_big_endian(static_cast<std::uint16_t>(std::min(digits.find('.'), digits.size())));
  append_terminated(out, digits, false);
}

void append_text_likeness(Bytes& out, std::string_view text) {
  std::string folded;
  if (std::ranges::any_of(text, [](char c) { return static_cast<unsigned char>(c) >= 0x80; })) {
    folded = fold_unicode(text);
    text = folded;
  }
  text = trim(text);
  if (text.ends_with('.')) text = trim(text.substr(0, text.size() - 1));
  while (text.size() > 1 && text.front() == '0') text.remove_prefix(1);
  append_terminated(out, text, true);
}

bool may_look_alike(const PlanColumn& column) {
  return column.type().type == Type::Text || column.type().type == Type::Untyped;
}

}  // namespace

std::uint64_t hash_bytes(std::string_view bytes) { return XXH3_64bits(bytes.data(), bytes.size()); }

void append_key_part(Bytes& out, const Value& canonical, Equality equality) {
  using enum Value::Kind;
  out.push_back(static_cast<char>(canonical.kind));
  const auto bits = static_cast<std::uint64_t>(canonical.number);
  switch (canonical.kind) {
    case Absent:
    case Null: break;
    case Real: out.append_big_endian((bits & kSignBit) != 0 ? ~bits : bits ^ kSignBit); break;
    case Decimal: append_decimal_key(out, canonical.bytes); break;
    case Blob: append_terminated(out, canonical.bytes, false); break;
    case Text: {
      const bool unpadded = equality == Equality::IgnoringTrailingSpaces;
      append_terminated(out, unpadded ? without_trailing_spaces(canonical.bytes) : canonical.bytes,
                        equality == Equality::IgnoringAsciiCase);
      break;
    }
    default: out.append_big_endian(bits ^ kSignBit);
  }
}

KeyEncoder::KeyEncoder(const Plan& plan) : plan_(&plan), meaning_(plan.timezone) {
  const auto key = std::span(plan.columns).first(plan.key_size);
  has_look_alikes_ = !plan.exact_keys && !plan.keyless && std::ranges::any_of(key, may_look_alike);
}

void KeyEncoder::assign(std::span<const Value> values, Row& row) {
  key_.clear();
  likeness_.clear();
  std::size_t next_folded = plan_->columns.size();
  for (std::size_t i = 0; i < plan_->key_size; ++i) {
    const PlanColumn& column = plan_->columns[i];
    const Value value = meaning_.canonical(
        column.type(), values[column.column.equality == Equality::FoldedByServer ? next_folded++ : i]);
    const std::size_t start = key_.size();
    append_key_part(key_, value, column.column.equality);
    if (!has_look_alikes_) continue;
    if (!may_look_alike(column)) {
      likeness_.append(key_.view().substr(start));
    } else if (value.has_bytes() || value.is_null()) {
      append_text_likeness(likeness_, value.bytes);
    } else {
      append_text_likeness(likeness_, to_text(value));
    }
  }
  row.key = key_.view();
  row.hash = static_cast<std::uint32_t>(hash_bytes(has_look_alikes_ ? likeness_.view() : row.key));
}

}  // namespace upsert
