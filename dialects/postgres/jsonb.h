// The text that the server would make of a jsonb value, for values so plain that it need not be asked.
#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "core/base/bytes.h"

namespace upsert::postgres {

/// The server puts a space after each comma and colon, and orders keys by their length and then their bytes.
class JsonbSpeller {
 public:
  /// The result lives until the next call. There is none unless `json` is valid, is nested only a little, and has no
  /// exponent, negative zero, repeated key, key that is not plain ASCII, or escape that the server would respell.
  std::optional<std::string_view> respell(std::string_view json);

 private:
  struct Member {
    std::string_view key;
    std::size_t start;  ///< Of its text in `out_`.
    std::size_t size;
  };

  // Each takes one part from the front of `rest_`, and returns whether it was plain.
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
  std::vector<Member> members_;  ///< Of all the objects that are open.
};

}  // namespace upsert::postgres
