// What a reader has learnt at the top of a file, by which another process can read a slice from the middle.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "formats/common/record_source.h"
#include "formats/stream/cutter.h"

namespace upsert {

struct LineSyntax {
  std::vector<std::string> names;  ///< The fields so far.
  enum class Records : std::uint8_t { Text, Typed, Parquet };
  Records records = Records::Text;
  std::optional<Layout> json;  ///< Set for JSON Lines.

  // For delimited text: see CsvScanner and open_grid.
  char delimiter = ',';
  std::optional<char> quote;
  std::optional<char> escape;
  bool is_compressed = false;
  bool has_key = false;
  bool allows_short_rows = false;
  bool is_whole = false;
  std::uint64_t possible_title = 0;
};

/// The lines of a file that its reader has not read.
struct RemainingLines {
  LineSyntax syntax;
  std::unique_ptr<Cutter> cutter;
};

}  // namespace upsert
