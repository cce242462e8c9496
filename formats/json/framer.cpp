#include "formats/json/framer.h"

#include <utility>

#include "formats/stream/file_limits.h"

namespace upsert {

JsonFramer::JsonFramer(TextWindow window, Style style, std::optional<std::uint64_t> resumed_line)
    : window_(std::move(window)),
      style_(style),
      finder_(style == Style::Lines ? "\r\n" : "\r\n\"\\{}[],"),
      line_(resumed_line.value_or(1)) {
  const std::optional<char> first = peek();
  if (!first && !resumed_line) refuse_empty_file(window_.file());
  in_array_ = style == Style::Document && first == '[';
  if (in_array_) ++position_;
}

std::optional<LineCutter> JsonFramer::hand_over() {
  if (style_ != Style::Lines) return std::nullopt;
  return LineCutter(window_.take_rest(position_), line_, std::nullopt);
}

std::optional<JsonFramer::Frame> JsonFramer::next() {
  if (in_array_ ? !reach_element() : in_object_ || !peek()) return std::nullopt;
  return take_value();
}

JsonFramer::Frame JsonFramer::take_value() {
  const auto find_end = [&] { return style_ == Style::Lines ? finder_.from(position_).next() : find_end_of_value(); };
  std::size_t end = find_end();
  for (; end == window_.text().size() && !window_.is_last(); end = find_end()) slide();
  if (end == position_) refuse(window_.file(), line_, "bad-json"_code, "a JSON value is missing");

  const Frame frame{.text = window_.text().substr(position_, end - position_),
                    .line = line_,
                    .ends_line = style_ == Style::Lines && end < window_.text().size()};
  position_ = end;
  const bool spans_lines = frame.text.find('\n') != std::string::npos || frame.text.find('\r') != std::string::npos;
  if (spans_lines) line_ += count_line_ends(frame.text);
  return frame;
}

bool JsonFramer::enter_object() {
  if (in_array_ || !take('{')) return false;
  in_object_ = true;
  has_members_ = false;
  return true;
}

std::optional<std::string> JsonFramer::next_member() {
  const bool follows_member = std::exchange(has_members_, true);  // After its end, the object is itself a member.
  if (take('}')) return std::nullopt;
  if (follows_member && !take(',')) refuse_object();
  std::string name = take_name();
  if (!take(':') || !peek()) refuse_object();
  return name;
}

bool JsonFramer::enter_array() {
  has_elements_ = false;
  in_array_ = take('[');
  return in_array_;
}

/// Passes over white space, and then over `byte` if that comes next.
bool JsonFramer::take(char byte) {
  const bool found = peek() == byte;
  if (found) ++position_;
  return found;
}

std::string JsonFramer::take_name() {
  if (peek() != '"') refuse_object();
  for (;; slide()) {
    const std::string_view rest = window_.text().substr(position_);
    std::size_t end = 1;
    while (end < rest.size() && rest[end] != '"') end += rest[end] == '\\' ? 2U : 1U;
    if (end < rest.size()) {
      position_ += end + 1;
      return std::string(rest.substr(0, end + 1));
    }
    if (window_.is_last()) refuse_object();
  }
}

void JsonFramer::refuse_object() const {
  refuse(window_.file(), line_, "bad-json"_code, "the JSON object is cut off or is not valid JSON");
}

/// Passes over white space and returns the byte after it.
std::optional<char> JsonFramer::peek() {
  for (;; slide()) {
    for (const std::string_view text = window_.text(); position_ < text.size(); ++position_) {
      const char byte = text[position_];
      const bool ends_crlf = std::exchange(after_carriage_return_, byte == '\r') && byte == '\n';
      if (byte != ' ' && byte != '\t' && byte != '\r' && byte != '\n') return byte;
      if ((byte == '\r' || byte == '\n') && !ends_crlf) ++line_;
    }
    if (window_.is_last()) return std::nullopt;
  }
}

/// Moves to the start of the array's next element, or returns false at its end.
bool JsonFramer::reach_element() {
  const File& file = window_.file();
  if (peek() == ']') {
    ++position_;
    in_array_ = false;
    if (!in_object_ && peek()) refuse(file, line_, "bad-json"_code, "text follows the JSON array");
    return false;
  }
  if (std::exchange(has_elements_, true) && peek()) {
    if (peek() != ',') refuse(file, line_, "bad-json"_code, "a comma is missing between the JSON array's elements");
    ++position_;
  }
  if (!peek()) refuse(file, line_, "cut-file"_code, "the JSON array is cut off");
  return true;
}

/// Tracks only strings and brackets. The parser validates the rest.
std::size_t JsonFramer::find_end_of_value() const {
  const std::string_view text = window_.text();
  std::size_t depth = 0;
  bool in_string = false;
  std::size_t escaped = text.size();
  ByteFinder::Cursor marks = finder_.from(position_);
  for (std::size_t mark = marks.next(); mark < text.size(); mark = marks.next()) {
    const char byte = text[mark];
    if (mark == escaped) continue;
    if (byte == '"') {
      in_string = !in_string;
    } else if (in_string) {
      if (byte == '\\') escaped = mark + 1;
    } else if (byte == '{' || byte == '[') {
      ++depth;
    } else if (depth == 0) {
      return mark;
    } else if ((byte == '}' || byte == ']') && --depth == 0) {
      return mark + 1;
    }
  }
  return text.size();
}

void JsonFramer::slide() {
  window_.slide(std::exchange(position_, 0), line_);
  finder_.mark(window_.text());
}

}  // namespace upsert
