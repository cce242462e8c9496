// What the fuzz targets share. Each takes its options from the first bytes of its input.
#pragma once

#include <sys/mman.h>

#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <span>
#include <string_view>

#include "core/base/file.h"
#include "core/base/problem.h"
#include "core/base/text.h"
#include "core/values/cell.h"
#include "formats/common/record_source.h"

namespace upsert::fuzz {

/// Each target defines it.
void test_input(std::string_view input);

inline void require(bool holds) {
  if (!holds) std::abort();
}

/// Takes a number below `bound` off the front of `input`.
inline unsigned take_choice(std::string_view& input, unsigned bound) {
  if (input.empty()) return 0;
  const auto byte = static_cast<unsigned char>(input.front());
  input.remove_prefix(1);
  return byte % bound;
}

/// Either no test, or one that looks for the column `k`.
inline HeaderTest take_header_test(std::string_view& input) {
  if (take_choice(input, 2) == 1) return nullptr;
  return [](std::span<const std::string> names) { return static_cast<std::size_t>(std::ranges::count(names, "k")); };
}

inline File file_in_memory(const char* name, std::string_view bytes) {
  File file(::memfd_create(name, MFD_CLOEXEC), name);
  file.write(bytes);
  return file;
}

/// Reads all that `open` gives, which must keep the promises of a RecordSource or refuse the file.
template <typename Open>
void read_or_refuse(Open open) {
  try {
    const std::unique_ptr<RecordSource> source = open();
    std::uint64_t line = 1;
    while (const Record* record = source->next()) {
      require(record->line >= line && record->cells.size() == source->fields().size());
      line = record->line;
      if (record->defect) continue;
      for (const Cell& cell : record->cells) require(is_utf8(cell.text));
    }
    for (const Field& field : source->fields()) require(is_utf8(field.name));
  } catch (const Failure& failure) {
    require(failure.kind() == ErrorKind::BadFile || failure.kind() == ErrorKind::Setup);
  }
}

}  // namespace upsert::fuzz

// NOLINTNEXTLINE(readability-identifier-naming,misc-definitions-in-headers): libFuzzer's entry, once in each target.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* bytes, std::size_t size) {
  upsert::fuzz::test_input({reinterpret_cast<const char*>(bytes), size});
  return 0;
}
