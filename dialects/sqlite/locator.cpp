#include "dialects/sqlite/locator.h"

#include <fmt/core.h>

#include "dialects/sql.h"

namespace upsert::sqlite {
namespace {

constexpr std::uint64_t kRowidSign = std::uint64_t{1} << 63U;

/// A deleted rowid is given out again, so where a trigger may delete, the key must vouch for it.
std::size_t columns_to_check(const Plan& plan) {
  if (!plan.table.address.empty()) return plan.addresses_hold ? 0 : plan.key_size;
  return plan.key_names_one_row() ? plan.key_size : plan.columns.size();
}

}  // namespace

void append_address(Bytes& out, std::int64_t rowid) {
  out.append_big_endian(static_cast<std::uint64_t>(rowid) ^ kRowidSign);
}

std::string_view collation_of(Equality equality) {
  if (equality == Equality::IgnoringAsciiCase) return "NOCASE";
  return equality == Equality::IgnoringTrailingSpaces ? "RTRIM" : "BINARY";
}

// One comparison of row values, because a chain of ANDs may be at most 1,000 deep.
std::string columns_equal_parameters(std::span<const Column> columns) {
  const auto column = [&](std::size_t i) { return stored_value(columns[i]); };
  const auto parameter = [&](std::size_t i) { return fmt::format("? COLLATE {}", collation_of(columns[i].equality)); };
  return fmt::format("({}) IS ({})", join_pieces(columns.size(), ", ", column),
                     join_pieces(columns.size(), ", ", parameter));
}

Locator::Locator(const Plan& plan) : by_rowid_(!plan.table.address.empty()), columns_(columns_to_check(plan)) {
  if (by_rowid_) condition_ = fmt::format("t.{} = ?{}", plan.table.address.front(), columns_ > 0 ? " AND " : "");
  std::vector<Column> checked;
  for (std::size_t i = 0; i < columns_; ++i) {
    checked.push_back(plan.columns[i].column);
    // Outside the key, the collation would find rows that differ.
    if (i >= plan.key_size) checked.back().equality = Equality::Exact;
  }
  if (columns_ > 0) condition_ += columns_equal_parameters(checked);
}

void Locator::bind(Statement& statement, const Row& change) const {
  if (by_rowid_) {
    statement.bind(
        Value::integer(static_cast<std::int64_t>(load_big_endian<std::uint64_t>(change.address.data()) ^ kRowidSign)));
  }
  const char* cells = change.before.data();
  for (std::size_t i = 0; i < columns_; ++i) statement.bind(take_cell(cells));
}

}  // namespace upsert::sqlite
