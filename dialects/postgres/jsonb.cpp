#include "dialects/postgres/jsonb.h"

#include <algorithm>
#include <span>

#include "core/base/text.h"

namespace upsert::postgres {
namespace {

constexpr int kDeepest = 32;
constexpr std::size_t kLongestNumber = 100;
constexpr std::string_view kEscapesThatStay = "\"\\bfnrt";

/// The server would sort any other key after unescaping it, or in the server's encoding.
bool is_plain_key(std::string_view key) {
  return std::ranges::none_of(key, [](char c) { return c == '\\' || static_cast<unsigned char>(c) >= 0x80; });
}

}  // namespace

std::optional<std::string_view> JsonbSpeller::respell(std::string_view json) {
  rest_ = json;
  out_.clear();
  members_.clear();
  if (!value(0)) return std::nullopt;
  skip_spaces();
  return rest_.empty() ? std::optional(out_.view()) : std::nullopt;
}

// NOLINTBEGIN(misc-no-recursion): kDeepest bounds it.
bool JsonbSpeller::value(int depth) {
  if (depth > kDeepest) return false;
  if (punctuation('{', "{")) return object(depth + 1);
  if (punctuation('[', "[")) return array(depth + 1);
  if (rest_.starts_with('"')) return string();
  return number() || word("true") || word("false") || word("null");
}

bool JsonbSpeller::array(int depth) {
  if (punctuation(']', "]")) return true;
  while (value(depth)) {
    if (!punctuation(',', ", ")) return punctuation(']', "]");
  }
  return false;
}

bool JsonbSpeller::object(int depth) {
  if (punctuation('}', "}")) return true;
  const std::size_t first = members_.size();
  while (member(depth)) {
    if (!punctuation(',', ", ")) return order_members(first) && punctuation('}', "}");
  }
  return false;
}

bool JsonbSpeller::member(int depth) {
  skip_spaces();
  const std::string_view from = rest_;
  const std::size_t start = out_.size();
  if (!rest_.starts_with('"') || !string()) return false;
  const std::string_view key = from.substr(1, from.size() - rest_.size() - 2);
  if (!is_plain_key(key) || !punctuation(':', ": ") || !value(depth)) return false;
  members_.push_back({key, start, out_.size() - start});
  return true;
}
// NOLINTEND(misc-no-recursion)

bool JsonbSpeller::string() {
  for (std::size_t at = 1; at < rest_.size() && static_cast<unsigned char>(rest_[at]) >= ' '; ++at) {
    if (rest_[at] == '"') {
      copy(at + 1);
      return true;
    }
    if (rest_[at] != '\\') continue;
    ++at;
    if (at == rest_.size() || kEscapesThatStay.find(rest_[at]) == std::string_view::npos) break;
  }
  return false;
}

bool JsonbSpeller::number() {
  const auto after_digits = [this](std::size_t at) {
    while (at < rest_.size() && is_digit(rest_[at])) ++at;
    return at;
  };
  const std::size_t start = rest_.starts_with('-') ? 1 : 0;
  const std::size_t point = after_digits(start);
  if (point == start || (rest_[start] == '0' && point > start + 1)) return false;
  const std::size_t end = rest_.substr(point).starts_with('.') ? after_digits(point + 1) : point;
  const bool is_negative_zero = start == 1 && rest_.find_first_not_of("-0.") >= end;
  if (end == point + 1 || end > kLongestNumber || is_negative_zero) return false;
  copy(end);
  return true;
}

bool JsonbSpeller::word(std::string_view text) {
  if (!rest_.starts_with(text)) return false;
  copy(text.size());
  return true;
}

bool JsonbSpeller::punctuation(char mark, std::string_view spelling) {
  skip_spaces();
  if (!rest_.starts_with(mark)) return false;
  rest_.remove_prefix(1);
  out_.append(spelling);
  return true;
}

/// Sorts the members from `first` on, which are at the end of `out_`, and drops them from `members_`. Returns false if
/// a key repeats.
bool JsonbSpeller::order_members(std::size_t first) {
  const std::span members = std::span(members_).subspan(first);
  const std::size_t start = members.front().start;
  std::ranges::sort(members, {}, [](const Member& each) { return std::pair(each.key.size(), each.key); });
  if (std::ranges::adjacent_find(members, {}, &Member::key) != members.end()) return false;
  unordered_.clear();
  unordered_.append(out_.view().substr(start));
  out_.truncate(start);
  for (const Member& each : members) {
    if (out_.size() > start) out_.append(", ");
    out_.append(unordered_.view().substr(each.start - start, each.size));
  }
  members_.resize(first);
  return true;
}

void JsonbSpeller::skip_spaces() {
  const auto is_space = [](char c) { return c == ' ' || c == '\n' || c == '\r' || c == '\t'; };
  while (!rest_.empty() && is_space(rest_.front())) rest_.remove_prefix(1);
}

void JsonbSpeller::copy(std::size_t size) {
  out_.append(rest_.substr(0, size));
  rest_.remove_prefix(size);
}

}  // namespace upsert::postgres
