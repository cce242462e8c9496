// The first line of a changes file, which says what the other lines are. docs/changes.md is the format's definition:
// users keep these files, so whatever has been released must stay readable.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "loader/job/options.h"
#include "loader/planning/schema_changes.h"

namespace upsert {

/// Every changes file starts with these bytes.
inline constexpr std::string_view kChangesSignature = R"({"format":"upsert-changes",)";
inline constexpr int kChangesVersion = 1;

/// How a change finds its row.
enum class Identity : std::uint8_t {
  Key,
  SharedKey,  ///< Several rows may have the key, so their values tell them apart.
  Values,     ///< There is no key. Equal rows are counted.
  None,       ///< There is no key, and equal rows are of no concern.
};

/// One load's changes, which are the next `changes` lines.
struct Section {
  std::string table;
  Identity identity = Identity::Key;
  std::vector<std::string> key;
  std::vector<std::string> columns;  ///< All others that its lines may name.
  std::vector<std::string> always;   ///< Those of `columns` that every line names.
  std::vector<std::string> unsure;   ///< Those whose `after` a trigger may well have overwritten.
  std::vector<std::pair<std::string, std::optional<std::string>>> scope;
  std::string timezone;
  bool cascade = false;
  SchemaChange made;
  std::vector<std::string> files;
  std::vector<std::string> digests;
  std::uint64_t changes = 0;
};

std::string format_header(const Report& report, Intent intent, const std::vector<Section>& sections);

/// Throws a Failure with Exit::BadFile unless `line` is a header of a version that this program reads.
std::vector<Section> parse_header(std::string_view line);

}  // namespace upsert
