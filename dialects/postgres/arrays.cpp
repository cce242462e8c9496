#include "dialects/postgres/arrays.h"

#include <algorithm>
#include <charconv>

#include "core/base/text.h"

namespace upsert::postgres {
namespace {

bool is_control(char c) { return static_cast<unsigned char>(c) < ' '; }

/// Whether an element that has `c` must be in quotes.
bool is_special(char c) {
  return static_cast<unsigned char>(c) <= ' ' || c == ',' || c == '"' || c == '\\' || c == '{' || c == '}';
}

bool is_null_word(std::string_view text) { return text.size() == 4 && equal_ignoring_ascii_case(text, "null"); }

bool is_plain_integer(std::string_view text, std::int64_t greatest) {
  std::int64_t number = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
  return error == std::errc() && end == text.end() && number <= greatest && number >= -greatest &&
         (text == "0" || text[text.starts_with('-') ? 1 : 0] != '0');
}

}  // namespace

std::optional<ArraySpeller> ArraySpeller::of(const Column& column) {
  const std::string& type = column.declared;
  if (type == "text[]" || type == "character varying[]") return ArraySpeller(std::nullopt);
  if (type == "smallint[]") return ArraySpeller(INT16_MAX);
  if (type == "integer[]") return ArraySpeller(INT32_MAX);
  if (type == "bigint[]") return ArraySpeller(INT64_MAX);
  return std::nullopt;
}

std::optional<std::string_view> ArraySpeller::respell(std::string_view array) {
  const bool is_json = array.starts_with('[') && array.ends_with(']');
  if (!is_json && !(array.starts_with('{') && array.ends_with('}'))) return std::nullopt;
  rest_ = array.substr(1, array.size() - 2);
  out_.clear();
  out_.push_back('{');
  for (bool has_more = !rest_.empty(); has_more;) {
    if (!(skip('"') ? quoted_element() : bare_element(is_json))) return std::nullopt;
    has_more = skip(',');
    if (has_more) out_.push_back(',');
  }
  out_.push_back('}');
  return rest_.empty() ? std::optional(out_.view()) : std::nullopt;
}

// The two escapes that are taken mean the same in JSON, and the server writes them back as they are.
bool ArraySpeller::quoted_element() {
  std::size_t size = 0;
  for (; size < rest_.size() && rest_[size] != '"'; ++size) {
    if (is_control(rest_[size])) return false;
    if (rest_[size] != '\\') continue;
    ++size;
    if (size == rest_.size() || (rest_[size] != '"' && rest_[size] != '\\')) return false;
  }
  if (size == rest_.size()) return false;
  const std::string_view text = rest_.substr(0, size);
  rest_.remove_prefix(size + 1);
  if (greatest_ || !(text.empty() || is_null_word(text) || std::ranges::any_of(text, is_special))) return add(text);
  out_.push_back('"');
  out_.append(text);
  out_.push_back('"');
  return true;
}

bool ArraySpeller::bare_element(bool is_json) {
  const std::string_view text(rest_.begin(), std::ranges::find_if(rest_, is_special));
  rest_.remove_prefix(text.size());
  if (is_json ? text == "null" : is_null_word(text)) {
    out_.append("NULL");
    return true;
  }
  return !text.empty() && (!is_json || greatest_) && add(text);
}

bool ArraySpeller::add(std::string_view element) {
  out_.append(element);
  return !greatest_ || is_plain_integer(element, *greatest_);
}

/// Consumes any spaces, and then `mark` if that comes next.
bool ArraySpeller::skip(char mark) {
  while (rest_.starts_with(' ')) rest_.remove_prefix(1);
  const bool is_next = rest_.starts_with(mark);
  if (is_next) rest_.remove_prefix(1);
  return is_next;
}

}  // namespace upsert::postgres
