// Delimited text under any layout.
#include <array>

#include "formats/registry.h"
#include "tests/fuzz/fuzzing.h"

namespace upsert::fuzz {

void test_input(std::string_view input) {
  Layout layout{.format = "csv", .skip_rows = take_choice(input, 3), .skip_footer = take_choice(input, 3)};
  if (take_choice(input, 4) == 0) layout.quote = "";
  if (take_choice(input, 2) == 0) layout.escape = "\\";
  if (take_choice(input, 4) == 0) layout.columns = {"k", "v"};
  if (take_choice(input, 8) == 0) layout.encoding = "cp1252";
  constexpr std::array kDumps{"copy", "postgres", "mysql"};
  if (const unsigned choice = take_choice(input, 9); choice < kDumps.size()) layout.format = kDumps.at(choice);
  constexpr std::array kDelimiters{" ", "\\040", "\\000", "~|~", "||", "¦"};
  if (const unsigned choice = take_choice(input, 12); choice < kDelimiters.size())
    layout.delimiter = kDelimiters.at(choice);
  layout.short_rows = take_choice(input, 2) == 1;
  layout.guesses_header = take_choice(input, 4) == 1;
  const HeaderTest is_header = take_header_test(input);
  const File file = file_in_memory("in.csv", input);
  read_or_refuse([&] { return open_source(file, layout, is_header); });
}

}  // namespace upsert::fuzz
