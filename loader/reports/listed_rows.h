// Changes, rejects and problems as rows of a table for a person to read. A report and the service show the same rows.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "loader/reports/report.h"

namespace upsert {

/// In the order in which rows are listed.
enum class ListedKind : std::uint8_t { Update, Insert, Delete, Reject, Problem };
inline constexpr std::array<std::string_view, 5> kListedKindNames{"update", "insert", "delete", "reject", "problem"};

inline std::string_view name_of(ListedKind kind) { return kListedKindNames.at(static_cast<std::size_t>(kind)); }
ListedKind listed_kind(Operation operation);

struct ListedColumn {
  std::string name;
  bool is_key = false;
  bool is_number = false;
};
using ListedColumns = std::vector<ListedColumn>;

struct ListedCell {
  Value value;
  Value old;  ///< Absent unless an update replaces it with `value`.
};

/// What a change of this `kind` shows of one column.
ListedCell listed_cell(ListedKind kind, const Value& before, const Value& after);

struct ListedRow {
  ListedKind kind = ListedKind::Update;
  std::uint64_t line = 0;  ///< In the loaded file. 0 if the row has none, as a delete of a sync.
  std::vector<ListedCell> cells;
  std::optional<Effect> effect;  ///< Only a change has one.
};

/// What a person reads for the row's kind, such as "marked as deleted" or "reject".
inline std::string_view label_of(const ListedRow& row) {
  return row.effect ? words_for(*row.effect) : name_of(row.kind);
}

/// The whole characters among the first `size` bytes.
std::string_view first_of(std::string_view text, std::size_t size);
/// The whole characters among the last `size` bytes.
std::string_view last_of(std::string_view text, std::size_t size);

/// Lists the changes of one load. The key's columns come first, then those that changed, then the rest.
class ChangeLister {
 public:
  /// `preview` must outlive the lister.
  explicit ChangeLister(const Preview& preview);

  const ListedColumns& columns() const { return columns_; }

  /// The result points into `change`, and is valid until the next call.
  ListedRow& list(const Preview::Change& change);

 private:
  const Preview* preview_;
  std::vector<std::size_t> order_;  ///< For each listed column, its index among the preview's columns.
  ListedColumns columns_;
  std::vector<Value> before_;
  std::vector<Value> after_;
  ListedRow row_;
};

}  // namespace upsert
