// Cutting a JSON file into the texts of its records, so that each can be parsed alone.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "formats/stream/byte_finder.h"
#include "formats/stream/line_cutter.h"
#include "formats/stream/text_window.h"

namespace upsert {

class JsonFramer {
 public:
  enum class Style : std::uint8_t {
    Lines,     ///< One record on each line.
    Document,  ///< The elements of an array, or else values that simply follow one another.
  };

  struct Frame {
    std::string_view text;  ///< Not empty, and followed by `TextWindow::kPadding` readable bytes.
    std::uint64_t line = 0;
    bool ends_line = false;  ///< Whether a line end delimits the record, even if the record is malformed.
  };

  /// With a `resumed_line`, the window starts there, in the middle of a file, and may be blank.
  JsonFramer(TextWindow window, Style style, std::optional<std::uint64_t> resumed_line = std::nullopt);

  /// The text after the last frame, if each line is a record. The framer can then only be destroyed.
  std::optional<LineCutter> hand_over();

  /// The next record's text, valid until the next call. An empty file and a malformed or cut array are refused.
  std::optional<Frame> next();
  double progress() const { return window_.progress(); }

  // The following walk through an object at the start of a Document, so that a list inside it can be streamed.

  /// Steps into the object, or into that of the member in hand. Returns false if there is something else.
  bool enter_object();
  /// Moves to the next member's value and returns the member's name, still quoted and escaped. Returns nothing at the
  /// object's end. The value must then be passed, with `take_value`, or with `enter_array` and `next`.
  std::optional<std::string> next_member();
  /// Steps into the value if it is an array. `next` then gives its elements, and stops at its end.
  bool enter_array();
  Frame take_value();
  /// Whether only white space is left.
  bool is_at_end() { return !peek(); }

 private:
  bool take(char byte);
  std::string take_name();
  [[noreturn]] void refuse_object() const;
  std::optional<char> peek();
  bool reach_element();
  std::size_t find_end_of_value() const;
  void slide();

  TextWindow window_;
  Style style_;
  ByteFinder finder_;
  std::size_t position_ = 0;
  std::uint64_t line_;
  bool after_carriage_return_ = false;
  bool in_array_ = false;
  bool has_elements_ = false;
  bool in_object_ = false;
  bool has_members_ = false;
};

}  // namespace upsert
