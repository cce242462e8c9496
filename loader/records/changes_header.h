// The first line of a changes file, which says what the other lines are. docs/changes.md is the format's definition:
// users keep these files, so whatever has been released must stay readable.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "loader/merge/delivery.h"
#include "loader/options/options.h"
#include "loader/planning/schema_changes.h"

namespace upsert {

/// Every changes file starts with these bytes.
inline constexpr std::string_view kChangesSignature = R"({"format":"upsert-changes",)";
inline constexpr int kChangesVersion = 2;

/// How a change finds its row.
enum class Identity : std::uint8_t {
  Key,
  SharedKey,  ///< Several rows may have the key, so their values tell them apart.
  Values,     ///< There is no key. Equal rows are counted.
  None,       ///< An append's rows have no key, and an apply adds them whatever is there.
};

/// The columns in which a load kept the versions of its rows.
struct SectionHistory {
  std::string from;
  std::string to;
  std::optional<std::string> end;  ///< What `to` holds in a current version.
};

/// A column to which a preview gave its own time. An apply puts its time in place of that.
struct SectionTime {
  std::string column;
  Type type = Type::Text;  ///< As the load read the column.
  std::string value;
  bool is_updated = true;  ///< If not, only inserts get the time.
};

/// A column that holds ids of another table, which the load looked up.
struct SectionLookUp {
  std::string column;
  std::string table;
  std::string id;
};

/// Some inserts leave the key's `column` for the table to fill. Their rows get ids `above` this one.
struct SectionNewIds {
  std::string column;
  std::int64_t above = 0;
};

/// One load's changes, which are the next `changes` lines.
struct Section {
  std::string table;
  Identity identity = Identity::Key;
  bool appends = false;
  bool is_counted = false;  ///< Under Identity::None: each line says how many equal rows the table had before.
  std::vector<std::string> key;
  std::vector<std::string> columns;  ///< The non-key columns that the section's lines may name.
  std::vector<std::string> always;   ///< The `columns` that every line names.
  std::vector<std::string> unsure;   ///< The columns whose `after` value a trigger may have overwritten.
  std::vector<std::pair<std::string, std::optional<std::string>>> scope;
  std::vector<Condition> bounds;        ///< The rest of the scope, with its values in their stored form.
  std::vector<std::string> conditions;  ///< As in a Plan.
  std::optional<SectionHistory> history;
  std::vector<SectionTime> times;
  std::vector<SectionLookUp> look_ups;
  std::optional<SectionNewIds> new_ids;
  std::string timezone;
  bool cascade = false;
  SchemaChange made;
  Delivery delivery;
  std::uint64_t changes = 0;
};

struct ChangesHeader {
  std::int64_t version = kChangesVersion;
  bool is_preview = false;
  std::string started;
  std::string database;       ///< As the run's report names it.
  DatabaseIdentity identity;  ///< A version 1 file gives only the name.
  std::vector<Section> sections;
};

std::string format_header(const ChangesHeader& header);

/// Throws a Failure of kind BadFile unless `line` is a header of a version that this program reads.
ChangesHeader parse_header(std::string_view line);

}  // namespace upsert
