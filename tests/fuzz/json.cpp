// JSON Lines, JSON arrays, and objects that wrap their records.
#include "formats/registry.h"
#include "tests/fuzz/fuzzing.h"

namespace upsert::fuzz {

void test_input(std::string_view input) {
  const char* name = take_choice(input, 4) == 0 ? "in.jsonl" : "in.json";
  Layout layout;
  if (take_choice(input, 4) == 0) layout.records = take_choice(input, 2) == 0 ? "rows" : "a.rows,b";
  if (take_choice(input, 2) == 0) {
    using enum FieldPath::Use;
    layout.nesting = {.paths = {{"a.b", Loaded}, {"a.k", Ignored}, {"../k", Tested}, {"../../b.k", Loaded}},
                      .flatten = take_choice(input, 2) == 0,
                      .columns = {"k", "b_k"},
                      .keeps_empty_lists = true};
  }
  const HeaderTest is_header = take_header_test(input);
  const HeaderTest names_columns = take_header_test(input);
  const File file = file_in_memory(name, input);
  read_or_refuse([&] { return open_source(file, layout, is_header, names_columns); });
}

}  // namespace upsert::fuzz
