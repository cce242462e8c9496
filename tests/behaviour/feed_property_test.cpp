// One record at a time: random feeds, cut at random into files and runs, held against a plain map.
#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <optional>
#include <set>

#include "tests/behaviour/harness/chance.h"
#include "tests/behaviour/harness/load_test.h"

namespace upsert::test {
namespace {

struct FeedEvent {
  unsigned key = 0;
  unsigned number = 0;  ///< Its place in the feed. It serves as its version, and as its own time.
  bool deletes = false;
  std::map<std::string, std::string> fields;
};
using FeedEvents = std::vector<FeedEvent>;

struct FeedRow {
  std::map<std::string, std::string> fields{{"a", "~"}, {"b", "preset"}};
  unsigned version = 0;
  bool is_live = true;
};

enum class Deleting : std::uint8_t { Remove, Mark, Close };

/// The table as a map, on which a run's events are played one after another.
struct FeedModel {
  std::string mode = "upsert";
  Deleting deleting = Deleting::Remove;
  bool has_versions = false;
  std::map<unsigned, FeedRow> rows;

  void play(std::optional<FeedRow>& row, const FeedEvent& event) const {
    if (has_versions && row && event.number < row->version) return;
    if (event.deletes) {
      if (!row && deleting != Deleting::Remove && has_versions) row.emplace();
      if (deleting == Deleting::Remove) row.reset();
      if (!row) return;
    } else if (!row || (!row->is_live && deleting == Deleting::Close)) {
      row.emplace();
    }
    for (const auto& [name, value] : event.fields) row->fields[name] = value;
    row->version = event.number;
    row->is_live = !event.deletes;
  }

  void take_net_result(unsigned key, FeedRow after, const std::set<std::string>& filled) {
    const auto before = rows.find(key);
    if (before == rows.end() || (deleting == Deleting::Close && !before->second.is_live && after.is_live)) {
      if (mode != "update" && (after.is_live || deleting == Deleting::Mark || has_versions)) rows[key] = after;
      return;
    }
    if (mode == "insert" && after.is_live) return;
    for (auto& [name, value] : after.fields) {
      if (mode == "insert" || !filled.contains(name)) value = before->second.fields[name];
    }
    before->second = after;
  }

  void run(FeedEvents events) {
    if (has_versions) std::ranges::sort(events, {}, &FeedEvent::number);
    std::map<unsigned, std::optional<FeedRow>> after;
    std::set<std::string> filled;
    for (const FeedEvent& event : events) {
      const auto [entry, is_first] = after.try_emplace(event.key);
      if (is_first && rows.contains(event.key)) entry->second = rows[event.key];
      play(entry->second, event);
      for (const auto& [name, value] : event.fields) filled.insert(name);
    }
    for (auto& [key, row] : rows) row.is_live = row.is_live && (mode != "sync" || after.contains(key));
    for (const auto& [key, row] : after) row ? take_net_result(key, *row, filled) : void(rows.erase(key));
    if (deleting == Deleting::Remove) std::erase_if(rows, [](const auto& each) { return !each.second.is_live; });
  }

  /// With a soft delete, the marked rows too.
  Rows shown(bool only_live) const {
    Rows lines;
    for (const auto& [key, row] : rows) {
      if (!row.is_live && (only_live || deleting != Deleting::Mark)) continue;
      lines.push_back(fmt::format("{}|{}|{}|{}|{:d}", key, row.fields.at("a"), row.fields.at("b"),
                                  has_versions ? std::to_string(row.version) : "~", !row.is_live));
    }
    return lines;
  }
};

class FeedProperty : public LoadTest {
 protected:
  static constexpr const char* kShown = "select k, a, b, version, cast(gone as int) from t where until is null";

  /// Calls `check` once for each seed, with an empty table.
  void for_each_seed(const std::function<void()>& check) {
    const unsigned first = number_from_environment("PROPERTY_SEED", 1);
    for (seed = first; seed < first + number_from_environment("PROPERTY_ROUNDS", 30) && !HasFailure(); ++seed) {
      SCOPED_TRACE(fmt::format("seed {}", seed));
      chance = Chance(seed);
      db.execute(
          "drop table if exists t; create table t(k int, a text, b text default 'preset', version int, since int,"
          "until int, gone boolean not null default false)");
      if (chance.one_in(2)) db.execute("create unique index i on t(k) where until is null");
      if (chance.one_in(4)) add_trigger("after update", by_engine("select 1", "null"));
      check();
    }
  }

  FeedEvents random_feed(bool has_patches, bool has_repeats) {
    FeedEvents events;
    const unsigned keys = 1 + chance.below(8);
    for (unsigned number = 1, last = 1 + chance.below(40); number <= last; ++number) {
      FeedEvent event{chance.below(keys), number, chance.one_in(4)};
      for (const char* name : {"a", "b"}) {
        if (!event.deletes && !(has_patches && chance.one_in(2))) event.fields[name] = chance.pick({"x", "y", "~"});
      }
      events.insert(events.end(), has_repeats && chance.one_in(8) ? 2 : 1, event);
    }
    return events;
  }

  void shuffle(FeedEvents& events) {
    for (std::size_t i = events.size(); i > 1; --i) std::swap(events[i - 1], events[chance.below(i)]);
  }

  std::vector<FeedEvents> cut(const FeedEvents& events, unsigned one_in) {
    std::vector<FeedEvents> pieces;
    for (const FeedEvent& event : events) {
      if (pieces.empty() || chance.one_in(one_in)) pieces.emplace_back();
      pieces.back().push_back(event);
    }
    return pieces;
  }

  /// Loads `events` from one or more files, in which their numbers are the field `numbered`, if that is not empty.
  void deliver(const FeedEvents& events, const std::string& flags, const std::string& numbered) {
    std::string line =
        fmt::format("load --table t --key k --delete-when op=D --workers {} {}", 1 + chance.below(3), flags);
    for (const FeedEvents& piece : cut(events, 6)) {
      std::string text;
      for (const FeedEvent& event : piece) {
        text += fmt::format(R"({{"op": "{}", "k": {})", event.deletes ? "D" : "U", event.key);
        if (!numbered.empty()) text += fmt::format(R"(, "{}": {})", numbered, event.number);
        for (const auto& [name, value] : event.fields) {
          text += fmt::format(R"(, "{}": {})", name, value == "~" ? "null" : '"' + value + '"');
        }
        text += "}\n";
      }
      line += " " + folder.write(fmt::format("{}.jsonl", ++files), text);
    }
    SCOPED_TRACE(line);
    if (chance.one_in(4)) {
      const Rows before = db.rows("select * from t");
      const std::string changes = fmt::format("{}.jsonl", ++files);
      expect_passes(line + " --changes " + changes);
      expect_passes("undo " + changes);
      expect_rows("select * from t", before);
      line = "apply " + changes;
    }
    expect_passes(line);
  }

  void expect_passes(const std::string& line) {
    const Outcome outcome = run(line);
    EXPECT_EQ(outcome.exit, 0) << outcome;
  }

  unsigned seed = 0;
  Chance chance{0};
  unsigned files = 0;
};
ON_BOTH_ENGINES(FeedProperty);

TEST_P(FeedProperty, EachRunWritesTheNetResultOfItsRecords) {
  for_each_seed([&] {
    FeedModel model{chance.pick({"upsert", "upsert", "insert", "update", "sync"}), static_cast<Deleting>(seed % 3),
                    chance.one_in(2)};
    FeedEvents events = random_feed(chance.one_in(2), true);
    if (model.has_versions && !chance.one_in(3)) shuffle(events);
    const std::string mode = std::exchange(model.mode, "upsert");  // The first run fills the table.
    for (unsigned day = 0; const FeedEvents& some : cut(events, 10)) {
      std::string flags = fmt::format("--mode {} --max-deletes 100%", model.mode);
      if (model.has_versions) flags += " --newer version";
      if (model.deleting == Deleting::Mark) flags += " --soft-delete gone";
      if (model.deleting == Deleting::Close) flags += fmt::format(" --history since,until --as-of {}", ++day);
      deliver(some, flags, model.has_versions ? "version" : "");
      model.run(some);
      expect_rows(kShown, model.shown(false));
      model.mode = mode;
    }
  });
}

TEST_P(FeedProperty, WholeRecordsWithVersionsGiveTheSameLiveRowsInAnyOrder) {
  for_each_seed([&] {
    FeedEvents events = random_feed(false, true);
    FeedModel in_order{.has_versions = true};
    for (const FeedEvent& event : events) in_order.run({event});
    shuffle(events);
    for (unsigned day = 0; const FeedEvents& some : cut(events, 10)) {
      const std::string keeping =
          seed % 2 == 0 ? "--soft-delete gone" : fmt::format("--history since,until --as-of {}", ++day);
      deliver(some, "--newer version " + keeping, "version");
    }
    expect_rows(std::string(kShown) + " and not gone", in_order.shown(true));
  });
}

/// The versions that `events` give, if each takes effect at its own number.
Rows history_of(const FeedEvents& events) {
  const FeedModel model{.deleting = Deleting::Close};
  std::map<unsigned, std::optional<FeedRow>> rows;
  std::map<unsigned, Rows> versions;  // The last one lacks its end while it is current.
  for (const FeedEvent& event : events) {
    std::optional<FeedRow>& row = rows[event.key];
    const std::optional<FeedRow> before = row && row->is_live ? row : std::nullopt;
    model.play(row, event);
    if (before && row->is_live && before->fields == row->fields) continue;
    if (before) versions[event.key].back() += std::to_string(event.number);
    if (event.deletes) continue;
    versions[event.key].push_back(
        fmt::format("{}|{}|{}|{}|", event.key, row->fields["a"], row->fields["b"], event.number));
  }
  Rows expected;
  for (const auto& [key, lines] : versions) {
    for (const std::string& line : lines) expected.push_back(line.ends_with('|') ? line + "~" : line);
  }
  return expected;
}

TEST_P(FeedProperty, RecordsWithTheirOwnTimesGiveOneHistoryHoweverTheyAreCut) {
  for_each_seed([&] {
    const FeedEvents events = random_feed(chance.one_in(2), true);
    for (FeedEvents some : cut(events, 10)) {
      shuffle(some);
      deliver(some, "--history since,until --as-of-column at", "at");
    }
    expect_rows("select k, a, b, since, until from t", history_of(events));
  });
}

}  // namespace
}  // namespace upsert::test
