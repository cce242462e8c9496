#include "dialects/postgres/sequences.h"

#include <fmt/format.h>

#include <limits>

#include "core/base/problem.h"

namespace upsert::postgres {
namespace {

// An identity column owns its sequence; a default only depends on one.
constexpr const char* kFindSequence = R"(
  SELECT seqrelid::regclass, seqstart, seqmax, has_sequence_privilege(seqrelid, 'SELECT'),
         has_sequence_privilege(seqrelid, 'USAGE'), has_sequence_privilege(seqrelid, 'UPDATE')
  FROM pg_sequence WHERE seqincrement > 0 AND seqrelid IN (
    SELECT pg_get_serial_sequence(coalesce(pg_partition_root($1::text::regclass)::text, $1::text), $2::text)::regclass
    UNION ALL
    SELECT refobjid FROM pg_attribute JOIN pg_attrdef d ON adrelid = attrelid AND adnum = attnum
    JOIN pg_depend ON classid = 'pg_attrdef'::regclass AND objid = d.oid
    WHERE attrelid = $1::text::regclass AND attname = $2::text))";

/// Returns nothing if this role cannot tell. With only USAGE, a sequence shows no value until it is used after a reset.
std::optional<std::int64_t> last_id_given(Connection& connection, const std::string& sequence, bool may_select,
                                          bool may_use) {
  if (may_select) return connection.execute("SELECT last_value - (NOT is_called)::int FROM " + sequence).integer(0, 0);
  if (!may_use) return std::nullopt;
  const Result last = connection.query("SELECT pg_sequence_last_value($1::regclass)", {sequence});
  return last.field(0, 0) ? std::optional(last.integer(0, 0)) : std::nullopt;
}

}  // namespace

std::int64_t& Sequences::greatest_id(const std::string& table_id, const std::string& column) {
  return greatest_ids_.try_emplace({table_id, column}, std::numeric_limits<std::int64_t>::min()).first->second;
}

void Sequences::prepare(Connection& connection, bool are_final) {
  for (const auto& [place, greatest] : greatest_ids_) {
    const Result found = connection.query(kFindSequence, {place.first, place.second});
    if (found.rows() == 0 || greatest < found.integer(0, 1)) continue;
    const std::string name = found.text(0, 0);
    const std::optional<std::int64_t> last_given =
        last_id_given(connection, name, found.boolean(0, 3), found.boolean(0, 4));
    if (last_given && greatest <= *last_given) continue;
    if (!are_final && greatest > found.integer(0, 2) / 2) continue;
    if (!last_given || !found.boolean(0, 5)) {
      throw setup_error(
          "no-permission"_code,
          fmt::format("the load writes ids up to {}, and may not move sequence {} past them", greatest, name),
          fmt::format("GRANT SELECT, UPDATE ON SEQUENCE {} to this role", name));
    }
    std::int64_t& target = lagging_.try_emplace(name, *last_given).first->second;
    target = std::max(target, std::min(greatest, found.integer(0, 2)));
  }
}

void Sequences::advance(Connection& connection) const {
  for (const auto& [name, value] : lagging_) {  // The application may have passed the value meanwhile.
    connection.query("SELECT setval($1::regclass, $2) WHERE (pg_sequence_last_value($1::regclass) >= $2) IS NOT TRUE",
                     {name, std::to_string(value)});
  }
}

}  // namespace upsert::postgres
