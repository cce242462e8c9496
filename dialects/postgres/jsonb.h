// Computing PostgreSQL's text form of simple jsonb values locally, so that the server need not be asked.
#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "core/base/bytes.h"

namespace upsert::postgres {

/// The server puts a space after each comma and colon, and orders keys by their length and then their bytes.
class JsonbSpeller {
 public:
  /// The result is valid until the next call. Returns nothing if `json` is invalid or deeply nested, or has an
  /// exponent, a negative zero, a repeated key, a key that is not plain ASCII, or an escape that the server would
  /// rewrite.
  std::optional<std::string_view> respell(std::string_view json);

 private:
  struct Member {
    std::string_view key;
    std::size_t start;  ///< The offset of the member's text in `out_`.
    std::size_t size;
  };

  // Each parser consumes one part from the front of `rest_`, and returns false if that part must be left to the server.
  bool value(int depth);
  bool array(int depth);
  bool object(int depth);
  bool member(int depth);
  bool string();
  bool number();
  bool word(std::string_view text);
  bool punctuation(char mark, std::string_view spelling);

  bool order_members(std::size_t first);
  void skip_spaces();
  void copy(std::size_t size);

  std::string_view rest_;
  Bytes out_;
  Bytes unordered_;
  std::vector<Member> members_;  ///< The members of all objects that are still open.
};

}  // namespace upsert::postgres
