// What the program says of itself.
#pragma once

#include <string>
#include <string_view>

namespace upsert {

/// `0.2.0`
std::string_view program_version();
/// One sentence, without its period.
std::string_view program_summary();

/// For --version: the database libraries in use, the others as they were at the build, and whether Parquet is there.
std::string version_text();

}  // namespace upsert
