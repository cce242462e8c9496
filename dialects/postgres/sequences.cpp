#include "dialects/postgres/sequences.h"

#include <fmt/core.h>

#include <limits>

#include "core/problem.h"

namespace upsert::postgres {
namespace {

// An identity column owns its sequence; a default only depends on one.
constexpr const char* kFindSequence = R"(
  SELECT seqrelid::regclass, seqstart, seqmax, has_sequence_privilege(seqrelid, 'SELECT'),
         has_sequence_privilege(seqrelid, 'USAGE'), has_sequence_privilege(seqrelid, 'UPDATE')
  FROM pg_sequence WHERE seqincrement > 0 AND seqrelid IN (
    SELECT pg_get_serial_sequence($1::text, $2::text)::regclass
    UNION ALL
    SELECT refobjid FROM pg_attribute JOIN pg_attrdef d ON adrelid = attrelid AND adnum = attnum
    JOIN pg_depend ON classid = 'pg_attrdef'::regclass AND objid = d.oid
    WHERE attrelid = $1::text::regclass AND attname = $2::text))";

}  // namespace

std::int64_t& Sequences::greatest_id(const std::string& table_id, const std::string& column) {
  return greatest_ids_.try_emplace({table_id, column}, std::numeric_limits<std::int64_t>::min()).first->second;
}

void Sequences::prepare(Connection& connection) {
  for (const auto& [place, greatest] : greatest_ids_) {
    const Result found = connection.query(kFindSequence, {place.first, place.second});
    if (found.rows() == 0 || greatest < found.integer(0, 1)) continue;
    const std::string name = found.text(0, 0);
    std::int64_t last_given = found.integer(0, 1) - 1;
    if (found.boolean(0, 3)) {
      last_given = connection.execute("SELECT last_value - (NOT is_called)::int FROM " + name).integer(0, 0);
    } else if (found.boolean(0, 4)) {
      last_given =
          std::max(last_given, connection.query("SELECT pg_sequence_last_value($1::regclass)", {name}).integer(0, 0));
    }
    if (greatest <= last_given) continue;
    if (!found.boolean(0, 5) || !(found.boolean(0, 3) || found.boolean(0, 4))) {
      throw Failure(Exit::Setup,
                    fmt::format("the load writes ids up to {}, and may not move sequence {} past them", greatest, name),
                    fmt::format("GRANT SELECT, UPDATE ON SEQUENCE {} to this role", name));
    }
    std::int64_t& target = lagging_.try_emplace(name, last_given).first->second;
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
