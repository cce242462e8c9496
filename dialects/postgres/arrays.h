// Computing PostgreSQL's text form of simple arrays locally, so that the server need not be asked.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "core/base/bytes.h"
#include "core/values/table.h"

namespace upsert::postgres {

/// Reads a list of integers or of text, in PostgreSQL's braces or as JSON.
class ArraySpeller {
 public:
  /// Nothing unless `column` is such an array, with no domain and no limit on lengths.
  static std::optional<ArraySpeller> of(const Column& column);

  /// The result is valid until the next call. Returns nothing if `array` is invalid, has bounds or several dimensions,
  /// or has a control character, a rare escape or a number that the server would rewrite.
  std::optional<std::string_view> respell(std::string_view array);

 private:
  explicit ArraySpeller(std::optional<std::int64_t> greatest) : greatest_(greatest) {}

  // Each consumes one element from the front of `rest_`, and returns false if that must be left to the server.
  bool quoted_element();
  bool bare_element(bool is_json);

  bool add(std::string_view element);
  bool skip(char mark);

  std::optional<std::int64_t> greatest_;  ///< Set if the elements are integers.
  std::string_view rest_;
  Bytes out_;
};

}  // namespace upsert::postgres
