// JSON Lines and JSON arrays.
#include "formats/registry.h"
#include "tests/fuzz/fuzzing.h"

namespace upsert::fuzz {

void test_input(std::string_view input) {
  const char* name = take_choice(input, 2) == 0 ? "in.json" : "in.jsonl";
  const File file = file_in_memory(name, input);
  read_or_refuse([&] { return open_source(file, {}, {}); });
}

}  // namespace upsert::fuzz
