#include "dialects/sqlite/locator.h"

#include <fmt/format.h>

#include "dialects/common/sql.h"

namespace upsert::sqlite {
namespace {

constexpr std::uint64_t kRowidSign = std::uint64_t{1} << 63U;

/// SQLite reuses a deleted rowid, so where a trigger may delete rows, the key is checked as well as the rowid.
std::vector<std::size_t> columns_to_check(const WriteSpec& spec) {
  if (spec.rows.table.address.empty()) return identifying_columns(spec);
  return spec.addresses_are_stable ? std::vector<std::size_t>() : key_columns(spec.rows);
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
std::string columns_equal_parameters(std::span<const Column> columns, std::string_view qualifier) {
  const auto column = [&](std::size_t i) { return stored_value(columns[i], qualifier); };
  const auto parameter = [&](std::size_t i) { return fmt::format("? COLLATE {}", collation_of(columns[i].equality)); };
  return fmt::format("({}) IS ({})", join_pieces(columns.size(), ", ", column),
                     join_pieces(columns.size(), ", ", parameter));
}

Locator::Locator(const WriteSpec& spec, std::string_view qualifier)
    : by_rowid_(!spec.rows.table.address.empty()), columns_(columns_to_check(spec)) {
  if (by_rowid_) {
    condition_ = fmt::format("{}{} = ?{}", qualifier, spec.rows.table.address.front(), columns_.empty() ? "" : " AND ");
  }
  std::vector<Column> checked;
  for (const std::size_t i : columns_) {
    checked.push_back(spec.rows.columns[i]);
    // Unless it is in the key or fixed, the column's own collation could match rows whose values differ.
    if (i >= spec.rows.key_size && !spec.rows.is_fixed(i)) checked.back().equality = Equality::Exact;
  }
  if (!checked.empty()) condition_ += columns_equal_parameters(checked, qualifier);
}

void Locator::bind(Statement& statement, const Row& change) const {
  if (by_rowid_) {
    statement.bind(
        Value::integer(static_cast<std::int64_t>(load_big_endian<std::uint64_t>(change.address.data()) ^ kRowidSign)));
  }
  statement.bind_some(change.before.data(), columns_);
}

}  // namespace upsert::sqlite
