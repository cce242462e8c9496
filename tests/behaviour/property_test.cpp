// Random tables, files, modes, column roles, worker counts and batch sizes, held against the model.
#include <fmt/ranges.h>
#include <filesystem>
#include <random>
#include <regex>
#include <set>

#include "tests/behaviour/harness/delivery.h"
#include "tests/behaviour/harness/load_test.h"
#include "tests/behaviour/harness/model.h"
#include "tests/behaviour/harness/watched_link.h"

namespace upsert::test {
namespace {

constexpr std::string_view kPropertyColumns = "a, b, part, v, w, rev, sent, owner, source, since, until";
constexpr std::string_view kPropertyTable = R"(
  drop table if exists t;
  drop table if exists people;
  drop table if exists loads;
  create table people(id text primary key, name text);
  insert into people values ('ann', 'Ann Lee'), ('bo', 'Bo Ek');
  create table t(a int, b text, part int, v double precision check (v < 99), w text default 'preset', rev int, sent text,
                 owner text, source text, since int, until int, touched timestamp, gone boolean not null default false);)";

/// One random load, and the table that it meets. Values come from small sets, so that they often coincide.
class Scenario {
 public:
  explicit Scenario(unsigned seed) : chance_(seed), key_range_(pick<int>({4, 30, 200})) {
    load.mode = pick({"upsert", "upsert", "insert", "update", "sync", "sync", "sync", "sync", "append", "delete"});
    flags = fmt::format("--mode {} --workers {} --batch-size {}", load.mode, pick<int>({1, 2, 3, 5}),
                        pick<int>({1, 3, 50, 10'000}));
    if (load.mode == "sync") flags += " --max-deletes 100%";
    if (one_in(4)) {
      add_flag("--scope part=1", load.scope["part"], "1");
    } else if (one_in(4)) {
      turn_on(load.has_window, pick({"--scope 'part<3'", "--scope part=1 --scope part=2", "--scope 'part!=3'"}));
    }
    if (one_in(4)) turn_on(load.skips_tests, pick({"--where state=live", "--where 'state!=test'"}));
    if (one_in(4)) turn_on(looks_up, "--look-up owner=people.name");
    if (load.mode != "append" && (load.mode != "sync" || !one_in(4))) choose_key_and_roles();
    is_json = !load.key.empty() && one_in(3);
    fill_table();
    fill_file();
    load.tells_null_from_empty = is_json;
  }

  ModelLoad load;
  std::string flags;
  bool is_json = false;
  bool is_unique = false;
  bool looks_up = false;
  bool has_rejects = false;
  bool has_index = false;
  bool has_trigger = false;
  bool is_doubled = false;  ///< The records come twice, so that two files may well be equal.
  ModelRows table;
  ModelRows records;

  bool one_in(unsigned count) { return chance_() % count == 0; }

  /// The records with names in place of the ids that are looked up.
  ModelRows written_records() const {
    ModelRows written = records;
    for (ModelRow& record : written) {
      if (looks_up) record["owner"] = record["owner"] == "ann" ? "Ann Lee" : "Bo Ek";
    }
    return written;
  }

  /// Adds flags that must not change what becomes of the rows. The table's column `live` is for `--current`.
  void add_flags_of_the_run(bool is_postgres, bool has_files) {
    for (const char* flag : {"--exact-keys", "--type rev=integer", "--max-changes 100%", "--memory 100M"}) {
      if (one_in(5)) flags += std::string(" ") + flag;
    }
    if (load.mode == "sync" && load.as_of.empty() && load.soft_delete.empty() && one_in(3)) flags += " --cascade";
    if (load.mode != "delete" && one_in(5)) flags += " --create";
    if (load.mode != "append" && one_in(is_doubled ? 1 : 4)) flags += " --log-table loads";
    if (has_files && flags.ends_with("loads")) flags += load.mode == "sync" ? " --once" : " --once --resent load";
    if (!load.as_of.empty() && one_in(2)) flags += " --current live";
    if (!load.as_of.empty() && one_in(2)) flags += " --history-end 9";
    const bool has_plain_key = is_unique && has_index && load.as_of.empty() && !load.has_window && load.group.empty();
    if (is_postgres && has_plain_key && !has_trigger && flags.find("--workers 1") == std::string::npos && one_in(2)) {
      flags += " --writers 2";
      return;
    }
    if (load.mode != "delete" && one_in(5)) flags += " --add-columns";
    if (one_in(5))
      flags += " --before 'update t set part = part' --check 'select * from people where id = :who' --var who=cy";
    if (one_in(5)) flags += " --after 'delete from people'";
  }

 private:
  template <typename Value = const char*>
  Value pick(std::initializer_list<Value> values) {
    return std::data(values)[chance_() % values.size()];
  }

  void add_flag(const std::string& flag, std::string& setting, const std::string& value) {
    flags += " " + flag;
    setting = value;
  }

  void turn_on(bool& setting, const std::string& flag) {
    flags += " " + flag;
    setting = true;
  }

  void choose_key_and_roles() {
    load.key = one_in(2) ? Texts{"a"} : Texts{"a", "b"};
    flags += fmt::format(" --key {}", fmt::join(load.key, ","));
    if (one_in(4)) {
      add_flag("--scope b", load.group, "b");
      load.key = {"a", "b"};
    }
    if (load.mode != "delete" && one_in(3)) turn_on(load.has_markers, "--delete-when op=D");
    const bool deletes = load.mode == "sync" || load.mode == "delete" || load.has_markers;
    if (one_in(3)) add_flag("--history since,until --as-of 5", load.as_of, "5");
    if (one_in(3)) add_flag("--no-compare sent", load.no_compare, "sent");
    if (one_in(3)) add_flag("--insert-only owner", load.insert_only, "owner");
    if (deletes && load.mode != "insert" && load.as_of.empty() && one_in(3)) {
      add_flag("--soft-delete gone", load.soft_delete, "gone");
    } else {
      if (one_in(3)) add_flag("--set source=feed", load.constants["source"], "feed");
      if (one_in(3)) add_flag("--stamp touched", load.constants["touched"], "1");
    }
    if (load.mode != "insert" && one_in(3)) {
      add_flag("--newer rev", load.newer, "rev");
    } else if (one_in(3)) {
      load.first_repeat_wins = true;
      flags += " --duplicates first";
    } else {
      flags += " --duplicates last";
    }
    is_unique = !load.newer.empty() || !load.as_of.empty() || !one_in(3);
    if (!is_unique) flags += " --multiple-matches all";
    const bool is_refused_anyway = load.has_window && !load.as_of.empty();
    if (is_refused_anyway || (is_unique && one_in(3)))
      turn_on(has_rejects, "--rejects rejects.jsonl --max-rejects 100%");
  }

  ModelRow random_values() {
    return {{"a", std::to_string(chance_() % key_range_)},
            {"b", pick({"x", "ÿ, z", "~"})},
            {"part", load.scope.empty() ? pick({"1", "2"}) : "1"},
            {"v", pick({"0.5", "-3", "~"})},
            {"w", pick({"", "line\nbreak", "~"})},
            {"rev", pick({"-1", "2", "10", "~"})},
            {"sent", pick({"mon", "tue"})},
            {"owner", pick({"ann", "bo"})}};
  }

  ModelRow random_stored_row() {
    ModelRow row = !table.empty() && one_in(8) ? table.back() : random_values();
    row.insert({{"source", "~"}, {"touched", "~"}, {"gone", !load.soft_delete.empty() && one_in(4) ? "1" : "0"}});
    row.insert({{"since", load.as_of.empty() ? "~" : pick({"1", "1", "5"})}, {"until", "~"}});
    if ((!load.scope.empty() || load.has_window) && one_in(3)) row["part"] = "3";
    return row;
  }

  void fill_table() {
    std::set<Texts> keys;
    for (unsigned count = chance_() % (2 * key_range_); count > 0; --count) {
      ModelRow row = random_stored_row();
      const bool is_apart = row["part"] == "3" && (load.as_of.empty() || !load.has_window);
      Texts key{is_apart ? "apart" : ""};
      for (const std::string& column : load.key) key.push_back(row[column]);
      if (!keys.insert(key).second && is_unique) continue;
      if (!load.as_of.empty() && one_in(3)) {
        table.push_back(row);
        table.back()["since"] = "0";
        table.back()["until"] = "1";
        if (one_in(2)) continue;
      }
      table.push_back(row);
    }
  }

  /// Most records repeat a stored row, or nearly so.
  ModelRow random_record() {
    ModelRow record = random_values();
    if (table.empty() || one_in(3)) return record;
    const ModelRow& stored = table[chance_() % table.size()];
    for (auto& [column, value] : record) {
      if (!load.scope.contains(column) && !one_in(10)) value = stored.at(column);
    }
    return record;
  }

  void choose_operation(ModelRow& record) {
    if (load.has_markers) record["op"] = pick({"I", "U", "D"});
    const bool deletes = load.mode == "delete" || (load.has_markers && record["op"] == "D");
    if (deletes && !load.newer.empty() && !has_rejects && record["rev"] == "~") record["rev"] = "2";
  }

  void fill_file() {
    const bool lacks_w = !load.key.empty() && one_in(4);
    const bool lacks_part = !load.scope.empty() && one_in(2);
    for (unsigned count = 1 + chance_() % (2 * key_range_); count > 0; --count) {
      ModelRow record = random_record();
      if (record["part"] == "3") record["part"] = "2";
      if (has_rejects && one_in(8)) record["v"] = (one_in(2) ? kUnreadable : kRefused).second;
      choose_operation(record);
      if (load.skips_tests) record["state"] = pick({"live", "live", "test"});
      if (lacks_w || (is_json && one_in(3))) record.erase("w");
      if (lacks_part) record.erase("part");
      records.push_back(record);
    }
    is_doubled = !load.key.empty() && one_in(5);
    for (const ModelRow& record : is_doubled ? records : ModelRows()) records.push_back(record);
  }

  std::mt19937 chance_;
  unsigned key_range_;
};

std::string as_csv(const ModelRows& records) {
  std::string header;
  for (const auto& [column, value] : records.front()) header += column + ",";
  std::string text = header;
  for (const ModelRow& record : records) {
    text.back() = '\n';
    for (const auto& [column, value] : record) text += value == "~" ? "," : '"' + value + "\",";
  }
  text.back() = '\n';
  return text;
}

std::string as_json_lines(const ModelRows& records) {
  std::string text;
  for (const ModelRow& record : records) text += as_json_object(record) + '\n';
  return text;
}

/// The values of `row` in the table's order, each passed through `spell`.
std::string spelt(const ModelRow& row, std::string_view separator, std::string (*spell)(const std::string&)) {
  Texts values;
  for (const std::string& column : words("a b part v w rev sent owner source since until touched gone")) {
    values.push_back(spell(row.at(column)));
  }
  return fmt::format("{}", fmt::join(values, separator));
}

class Property : public LoadTest {
 protected:
  /// Builds the table, runs the model, and returns the file's contents with the model's counts.
  std::pair<std::string, Counts> set_up(Scenario& scenario) {
    build_table(scenario);
    file = scenario.is_json ? "in.jsonl" : "in.csv";
    const ModelRows written = scenario.written_records();
    return {scenario.is_json ? as_json_lines(written) : as_csv(written), run_model(scenario)};
  }

  static Counts run_model(Scenario& scenario) {
    ModelRow defaults{{"w", "preset"}, {"gone", "0"}};
    for (const std::string& column : words("a b part v rev sent owner source since until touched"))
      defaults[column] = "~";
    return apply_model(scenario.load, scenario.records, defaults, scenario.table);
  }

  void expect_the_models_rows(const Scenario& scenario) {
    Rows rows;
    for (const ModelRow& row : scenario.table) {
      rows.push_back(spelt(row, "|", [](const std::string& value) { return value; }));
    }
    expect_rows(
        fmt::format("select {}, cast(touched > '2020-01-01' as int), cast(gone as int) from t", kPropertyColumns),
        rows);
  }

  void build_table(Scenario& scenario) {
    std::string sql(kPropertyTable);
    for (const ModelRow& row : scenario.table) {
      const auto literal = [](const std::string& value) { return value == "~" ? "null" : "'" + value + "'"; };
      sql += fmt::format("insert into t values ({});", spelt(row, ", ", literal));
    }
    scenario.has_index = !scenario.load.key.empty() && scenario.one_in(2);
    if (scenario.has_index) {
      const ModelLoad& load = scenario.load;
      sql += fmt::format("create {} index i on t({}{}) {}", scenario.is_unique ? "unique" : "",
                         !load.scope.empty() || (load.has_window && load.as_of.empty()) ? "part, " : "",
                         fmt::join(load.key, ", "), load.as_of.empty() ? "" : "where until is null");
    }
    db.execute(sql);
    // A trigger makes the load write by key instead of by row address.
    scenario.has_trigger = scenario.one_in(4);
    if (scenario.has_trigger) add_trigger("after update", by_engine("select 1", "null"));
  }
};
ON_BOTH_ENGINES(Property);

TEST_P(Property, CountsAndRowsAreTheModels) {
  for (unsigned seed = 1; seed <= 200 && !HasFailure(); ++seed) {
    Scenario scenario(seed);
    SCOPED_TRACE(fmt::format("seed {}: {}", seed, scenario.flags));
    const auto [contents, counts] = set_up(scenario);
    // A diff cannot know what the database would refuse.
    if (scenario.load.mode != "append" && !scenario.has_rejects && scenario.one_in(5)) {
      expect_load(contents, scenario.flags, counts);
    } else {
      expect_success(load(contents, scenario.flags), counts);
    }
    expect_the_models_rows(scenario);
  }
}

/// The options that `load --help` declares, and that neither the `drawn` flags nor the list here name.
Texts forgotten_options(const std::string& help, std::string drawn) {
  drawn += " --db --table --json --quiet --show --report --wait --deadline";  // They say where, and what to show.
  drawn += " --latest";                                                       // It chooses among files.
  drawn += " --strict-columns --max-age";                                     // They can only refuse.
  drawn += " --as-of-column --unchanged";                                     // The tests of feeds draw them.
  drawn += " --base --skip-conflicts";                                        // The test of edited files draws them.
  drawn += " --except --tracked-by --widen-columns";                          // The test of copies draws them.
  drawn += " --dry-run --changes ";                                           // The test of apply and undo draws them.

  const std::regex declared("\n  (--[a-z-]+)");
  Texts forgotten;
  for (auto found = std::sregex_iterator(help.begin(), help.end(), declared); found != std::sregex_iterator();
       ++found) {
    if (drawn.find(found->str(1) + " ") == std::string::npos) forgotten.push_back(found->str(1));
  }
  return forgotten;
}

TEST_P(Property, EveryOptionAndSourceGivesTheModelsCountsAndRows) {
  const unsigned first = number_from_environment("PROPERTY_SEED", 3001);
  std::string drawn = by_engine("--writers ", "");
  launch.environment["PATH"] = std::filesystem::path(RCLONE).parent_path().string() + ":/usr/bin:/bin";
  launch.environment[fmt::format("RCLONE_CONFIG_{}_TYPE", RandomDelivery::kStore)] = "local";
  for (unsigned seed = first; seed < first + number_from_environment("PROPERTY_ROUNDS", 150) && !HasFailure(); ++seed) {
    Scenario scenario(seed);
    const RandomDelivery delivery(seed, folder, scenario.written_records(), !scenario.load.key.empty());
    scenario.load.tells_null_from_empty = delivery.tells_null_from_empty;
    build_table(scenario);
    scenario.add_flags_of_the_run(db.is_postgres(), delivery.has_files);
    if (scenario.flags.find("--resent") != std::string::npos) {
      std::erase_if(scenario.records, [&](const ModelRow& each) {
        return delivery.is_resent[static_cast<std::size_t>(&each - scenario.records.data())];
      });
    }
    const Counts counts = run_model(scenario);
    const std::string line = fmt::format("load {} --table t --json {} ", delivery.arguments, scenario.flags);
    SCOPED_TRACE(fmt::format("seed {}: {}", seed, line));
    drawn += line;
    const auto has = [&](const char* flag) { return line.find(flag) != std::string::npos; };

    db.execute(std::string(RandomDelivery::kAddColumns) +
               "; alter table t add live boolean; update t set live = until is null");
    if (has("--history-end")) db.execute("update t set until = 9 where until is null");
    launch.input = delivery.input;
    expect_success(run(line), counts);
    if (has("--history-end")) expect_rows("select * from t where until is null", {});
    db.execute("update t set until = null where until = 9");
    if (has("--current")) expect_rows("select * from t where (live = (until is null)) is not true", {});
    expect_rows(RandomDelivery::kMisread, {});
    expect_the_models_rows(scenario);
  }
  if (!HasFailure()) {
    EXPECT_THAT(forgotten_options(run("load --help").out, drawn), testing::IsEmpty());
  }
}

using PostgresProperty = Property;
ON_POSTGRES(PostgresProperty);

TEST_P(PostgresProperty, DigestsGiveTheModelsCountsAndRows) {
  WatchedLink link(WatchedLink::kSlow);
  url = link.url(db.name());
  // Only some scenarios suit digests, and on a busy machine a load may misjudge the link. So it draws until enough
  // have.
  const int wanted = reads_page_ranges(db) ? 12 : 0;
  int by_digests = 0;
  for (unsigned seed = 2001; (seed <= 2100 || by_digests < wanted) && seed <= 3000 && !HasFailure(); ++seed) {
    Scenario scenario(seed);
    SCOPED_TRACE(fmt::format("seed {}: {}", seed, scenario.flags));
    const auto [contents, counts] = set_up(scenario);
    expect_success(load(contents, scenario.flags), counts);
    expect_the_models_rows(scenario);
    by_digests += link.take_traffic().count("sha256");
  }
  EXPECT_GE(by_digests, wanted);
  EXPECT_EQ(by_digests > 0, reads_page_ranges(db));
}

TEST_P(Property, AnApplyIsTheLoadAndAnUndoTakesItBack) {
  for (unsigned seed = 1001; seed <= 1100 && !HasFailure(); ++seed) {
    Scenario scenario(seed);
    SCOPED_TRACE(fmt::format("seed {}: {}", seed, scenario.flags));
    const auto [contents, counts] = set_up(scenario);
    const Rows before = db.rows("select * from t");
    std::string changes = fmt::format("{}.jsonl", seed);
    const bool previews = !scenario.one_in(3);
    expect_success(
        load(contents, fmt::format("{} --changes {} {}", scenario.flags, changes, previews ? "--dry-run" : "")),
        counts);
    if (previews) {
      const Outcome applied = run(fmt::format("apply {0} --changes applied-{0}", changes));
      EXPECT_EQ(applied.exit, 0) << applied;
      // A preview does not know the time that its apply will write.
      const bool is_timed = scenario.flags.find("--stamp") != std::string::npos ||
                            scenario.flags.find("--soft-delete") != std::string::npos;
      if (is_timed || scenario.one_in(2)) changes.insert(0, "applied-");
    }
    expect_the_models_rows(scenario);
    const Outcome undone = run("undo --workers 2 " + changes);
    EXPECT_EQ(undone.exit, 0) << undone;
    expect_rows("select * from t", before);
  }
}

}  // namespace
}  // namespace upsert::test
