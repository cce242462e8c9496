#include "loader/inspect/cell_check.h"

#include <algorithm>

#include "core/base/text.h"
#include "core/plan/key.h"
#include "loader/planning/column_names.h"

namespace upsert {
namespace {

Column target_of(const ColumnProfile& profile) {
  if (profile.stored) return *profile.stored;
  // A guess's precision only tells a database which type to choose.
  return {.name = profile.name, .type = {.type = profile.own_type().type}, .declared = "its type"};
}

class ColumnCheck {
 public:
  ColumnCheck(const ColumnProfile& profile, const Spelling& spelling, const LoadOptions& options)
      : field_(profile.field),
        column_(target_of(profile)),
        converter_({column_, spelling}),
        comparer_(options.timezone),
        needs_value_(column_.not_null && !column_.is_id &&
                     std::ranges::none_of(options.defaults, [&](const auto& each) {
                       return loose_name(each.first) == loose_name(column_.name);
                     })) {}

  /// A cell that does not fit is hashed as text.
  std::uint64_t check_and_hash(const Record& record) {
    const Cell cell = field_ < record.cells.size() ? record.cells[field_] : Cell{};
    Value value;
    if (!converter_.convert(cell, value)) {
      misfits_.add(converter_.problem(), record.line);
      return hash_bytes(trim(cell.text));
    }
    if (value.is_null() && needs_value_) {
      misfits_.add({.code = "null-value"_code,
                    .message = "the cell is empty, and the column is NOT NULL",
                    .column = column_.name},
                   record.line);
    }
    if (!value.has_content() || (value.kind == Value::Kind::Text && value.bytes.empty())) return HashMatrix::kEmpty;
    if (column_.equality != Equality::Exact) return hash_bytes(key_part(comparer_, column_, value));
    if (!ValueComparer::is_known_canonical(column_.type, value)) value = comparer_.canonical(column_.type, value);
    if (value.has_bytes()) return hash_bytes(value.bytes);
    return hash_bytes({reinterpret_cast<const char*>(&value.number), sizeof value.number});
  }

  const CountedProblem& misfits() const { return misfits_; }

 private:
  std::size_t field_;
  Column column_;
  CellReader converter_;
  ValueComparer comparer_;
  bool needs_value_;
  CountedProblem misfits_;
};

}  // namespace

CheckedCells check_cells(const Subject& subject, const LoadOptions& options, const Profile& profile,
                         std::span<const std::size_t> hashed) {
  std::vector<ColumnCheck> checks;
  checks.reserve(profile.columns.size());
  for (const ColumnProfile& column : profile.columns)
    checks.emplace_back(column, profile.reading.columns[checks.size()].spelling, options);

  CheckedCells checked{.hashes = HashMatrix(hashed.size())};
  std::vector<std::uint64_t> row(checks.size());
  subject.read(options, "checking the cells", [&](const RecordSource& /*source*/, const Record& record) {
    if (record.defect) return;
    for (std::size_t i = 0; i < checks.size(); ++i) row[i] = checks[i].check_and_hash(record);
    for (std::size_t i = 0; i < hashed.size(); ++i) row[i] = row[hashed[i]];
    checked.hashes.add_row(row);
  });
  for (const ColumnCheck& check : checks) checked.misfits.push_back(check.misfits());
  return checked;
}

}  // namespace upsert
