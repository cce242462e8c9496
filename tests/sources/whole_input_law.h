// The law of whole input: however a source is cut or fails, a load commits all its rows or none.
#pragma once

#include <fmt/format.h>
#include <gmock/gmock.h>

#include <functional>
#include <map>
#include <string>

#include "tests/behaviour/harness/chance.h"
#include "tests/support/session.h"

namespace upsert::test {

struct Round {
  Chance chance;
  bool is_faulty = false;  ///< The source is to be cut, or to fail, at a random point.
  bool syncs = false;
  std::map<int, int> records;  ///< `v` by `k`.

  std::string csv() const {
    std::string text = "k,v\n";
    for (const auto& [k, v] : records) text += fmt::format("{},{}\n", k, v);
    return text;
  }

  std::string inserts_into(const std::string& table) const {
    std::string sql = fmt::format("delete from {0}; insert into {0} values ", table);
    for (const auto& [k, v] : records) sql += fmt::format("({}, {}),", k, v);
    sql.pop_back();
    return sql;
  }

  /// The limit on deletes would hide a cut.
  std::string flags() const { return syncs ? " --mode sync --max-deletes 100%" : ""; }
};

/// `load` brings a round's records into `db`'s table `t(k, v)`, and returns the exit code. The first round has no
/// fault.
inline void check_whole_input(Session& db, unsigned usual_rounds, const std::function<int(Round&)>& load) {
  const unsigned first_seed = number_from_environment("PROPERTY_SEED", 1);
  const unsigned rounds = number_from_environment("PROPERTY_ROUNDS", usual_rounds);
  std::map<int, int> table;
  unsigned failures = 0;
  for (unsigned i = 0; i <= rounds && !testing::Test::HasFailure(); ++i) {
    SCOPED_TRACE(fmt::format("round {} of PROPERTY_SEED={}", i, first_seed));
    Round round{.chance = Chance(first_seed + i), .is_faulty = i > 0};
    round.syncs = round.chance.one_in(2);
    const unsigned count = 3 + round.chance.below(round.chance.one_in(6) ? 12'000 : 600);
    for (int k = 0; round.records.size() < count;) {
      round.records[k += 1 + static_cast<int>(round.chance.below(3))] =
          static_cast<int>(round.chance.below(1'000'000'000));
    }

    const int exit = load(round);
    EXPECT_TRUE(round.is_faulty || exit == 0) << exit;
    if (exit == 0) {
      if (round.syncs) table.clear();
      for (const auto& [k, v] : round.records) table[k] = v;
    } else {
      ++failures;
    }
    Rows expected;
    for (const auto& [k, v] : table) expected.push_back(fmt::format("{}|{}", k, v));
    EXPECT_TRUE(db.rows("select k, v from t order by k") == expected) << "a part was committed, with exit " << exit;
  }
  EXPECT_GT(failures, 0) << "no fault had any effect";
}

}  // namespace upsert::test
