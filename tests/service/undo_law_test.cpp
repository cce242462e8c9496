// An undo is exact: it takes back its own load, and never a later edit. The model is the table's rows, as plain text.
#include <fmt/ranges.h>

#include <algorithm>
#include <filesystem>
#include <map>
#include <sstream>

#include "tests/behaviour/harness/chance.h"
#include "tests/service/service_test.h"

namespace upsert::test {
namespace {

/// Each is a load of the job, by its name.
const std::map<std::string, std::string> kShapes{
    {"upsert", "key = 'k'"},
    {"sync", "key = 'k'\nmode = 'sync'"},
    {"marks", "key = 'k'\nmode = 'sync'\nsoft-delete = 'gone'"},
    {"history", "key = 'k'\nmode = 'sync'\nhistory = 'since,until'"},
    {"twins-append", "mode = 'append'"},
    {"twins-sync", "mode = 'sync'"},
    {"twins-marks", "mode = 'sync'\nsoft-delete = 'gone'"},
    {"twins-shared", "key = 'k'\nmode = 'sync'\nmultiple-matches = 'all'"},
};

const Texts kRoutes{"load", "recorded apply", "bare apply", "posted load", "posted apply"};

Texts cells_of(const std::string& row) {
  Texts cells;
  std::istringstream text(row);
  for (std::string cell; std::getline(text, cell, '|');) cells.push_back(cell);
  return cells;
}

class UndoLaw : public ServiceTest {
 protected:
  struct Column {
    std::string name;
    std::string declared;
    std::string edited;  ///< A value that no load writes.
  };
  /// One cell of a row with the key `k`.
  struct Edit {
    std::string k;
    std::size_t column = 0;
    std::string value;
  };

  UndoLaw() {
    std::string job;
    for (const auto& [name, keys] : kShapes) {
      for (const std::string stamp : {"", "stamp = 'touched'"}) {
        job += fmt::format("[[load]]\nname = '{}{}'\nfile = 'in.csv'\ntable = 't'\n{}\n{}\n{}\n", name,
                           stamp.empty() ? "" : "-stamped", keys, stamp,
                           keys.find("sync") == std::string::npos ? "" : "max-deletes = '100%'");
      }
    }
    serve("--quiet", job);
  }

  void make_table(Chance& chance, bool has_twins) {
    const std::string time = "2001-02-03 04:05:06";
    columns = {{"k", "int", "777"}, {"v", "text", "edited"}, {"note", "text default 'n'", "edited"}};
    for (const char* name : {"touched", "gone", "since", "until"}) columns.push_back({name, "timestamp", time});
    if (chance.one_in(2)) {
      columns.push_back(
          {"token", by_engine("text default (hex(randomblob(8)))", "text default gen_random_uuid()"), "edited"});
    }
    if (!has_twins && chance.one_in(2))
      columns.push_back({"id", by_engine("integer primary key", "serial primary key"), "777"});
    const bool has_trigger = chance.one_in(3);
    columns.push_back({"loud", "text", "edited"});
    std::string declared;
    for (const Column& each : columns) declared += (declared.empty() ? "" : ", ") + each.name + ' ' + each.declared;
    db.execute("drop table t; create table t(" + declared + ")");
    if (has_trigger) {
      add_trigger(by_engine("after insert", "before insert"),
                  by_engine("update t set loud = upper(v) where rowid = new.rowid and loud is null",
                            "new.loud := coalesce(new.loud, upper(new.v))"));
    }
    for (int k = 1; k <= 5; ++k) {
      for (unsigned copies = chance.below(has_twins ? 3 : 2); copies > 0; --copies) {
        db.execute(fmt::format("insert into t(k, v, since) values ({}, '{}', '2020-01-01 00:00:00')", k,
                               chance.pick({"a", "b"})));
      }
    }
  }

  static std::string draw_file(Chance& chance, bool may_repeat) {
    std::string contents = "k,v\n9,b\n";
    for (int k = 1; k <= 6; ++k) {
      for (unsigned copies = chance.below(may_repeat ? 3 : 2); copies > 0; --copies) {
        contents += fmt::format("{},{}\n", k, chance.pick({"a", "b"}));
      }
    }
    return contents;
  }

  /// Commits `contents`, and returns what undoes that. That returns false if it was refused.
  std::function<bool()> commit_by(const std::string& route, const std::string& load, const std::string& contents) {
    if (route.starts_with("posted")) {
      Answer answer = post(fmt::format("/loads/{}?file=in.csv&dry_run={}", load, route == "posted apply"), contents);
      if (route == "posted apply" && answer.status == 200) answer = apply(answer.report().at("/id"));
      expect_answer(answer, 200);
      return [this, id = answer.report().at("/id")] {
        const Answer undone = post("/runs/" + id + "/undo");
        EXPECT_THAT(undone.status, testing::AnyOf(200, 409)) << undone.body;
        return undone.status == 200;
      };
    }
    folder.write("in.csv", contents);
    for (const char* name : {"first.jsonl", "second.jsonl"}) std::filesystem::remove(folder.path(name));
    Outcome outcome =
        run(fmt::format("run job.toml --only {} --changes first.jsonl {}", load, route == "load" ? "" : "--dry-run"));
    const bool records = route == "recorded apply";
    if (route != "load" && outcome.exit == 0)
      outcome = run(records ? "apply first.jsonl --changes second.jsonl" : "apply first.jsonl");
    EXPECT_EQ(outcome.exit, 0) << outcome;
    was_warned = outcome.err.find("will be refused") != std::string::npos;
    return [this, records] {
      const Outcome undone = run(records ? "undo second.jsonl" : "undo first.jsonl");
      EXPECT_THAT(undone.exit, testing::AnyOf(0, 4)) << undone;
      refusal = undone.err;
      return undone.exit == 0;
    };
  }

  Edit edit_a_cell(Chance& chance) {
    const std::string address = by_engine("rowid", "ctid");
    const Texts row = cells_of(chance.pick(db.rows(fmt::format("select {}, k from t", address))));
    const std::size_t column = chance.below(columns.size());
    const bool clears = column > 0 && columns[column].name != "id" && chance.one_in(4);
    db.execute(fmt::format("update t set {} = {} where {} = '{}'", columns[column].name,
                           clears ? "null" : "'" + columns[column].edited + "'", address, row[0]));
    return {row[1], column, clears ? "~" : columns[column].edited};
  }

  Rows table_now() {
    Rows rows = db.rows("select * from t");
    std::ranges::sort(rows);
    return rows;
  }

  /// The tables that result if `edit` is made to any one of the rows with its key.
  static std::vector<Rows> edited_versions_of(const Rows& rows, const Edit& edit) {
    std::vector<Rows> tables;
    for (std::size_t i = 0; i < rows.size(); ++i) {
      Texts cells = cells_of(rows[i]);
      if (cells.front() != edit.k) continue;
      cells[edit.column] = edit.value;
      tables.emplace_back(rows)[i] = fmt::to_string(fmt::join(cells, "|"));
      std::ranges::sort(tables.back());
    }
    return tables;
  }

  std::vector<Column> columns;
  bool was_warned = false;
  std::string refusal;
};
ON_BOTH_ENGINES(UndoLaw);

TEST_P(UndoLaw, ARandomEditIsKeptOrMakesTheUndoRefuse) {
  const unsigned first = number_from_environment("PROPERTY_SEED", 1);
  const unsigned rounds = number_from_environment("PROPERTY_ROUNDS", 100);
  unsigned kept = 0;
  unsigned refused = 0;
  for (unsigned seed = first; seed < first + rounds && !HasFailure(); ++seed) {
    Chance chance(seed);
    const std::string shape = std::next(kShapes.begin(), chance.below(kShapes.size()))->first;
    const std::string load = shape + chance.pick({"", "-stamped"});
    const std::string route = chance.pick(kRoutes);
    const bool has_twins = shape.starts_with("twins");
    make_table(chance, has_twins);
    const Rows before = table_now();
    const std::string contents = draw_file(chance, has_twins && shape != "twins-shared");
    SCOPED_TRACE(
        fmt::format("seed {}: {} by {}\n{}\ninto {}", seed, load, route, contents, testing::PrintToString(before)));
    was_warned = false;
    refusal.clear();
    const std::function<bool()> undo = commit_by(route, load, contents);
    const Rows loaded = table_now();
    const Edit edit = chance.one_in(5) ? Edit() : edit_a_cell(chance);
    const Rows edited = table_now();

    if (!undo()) {
      ++refused;
      EXPECT_EQ(table_now(), edited);
      EXPECT_TRUE(edited != loaded || was_warned) << "nothing stood in the way of the undo: " << refusal;
    } else if (edited == loaded) {
      EXPECT_EQ(table_now(), before);
      EXPECT_FALSE(was_warned);
    } else {
      ++kept;
      EXPECT_THAT(edited_versions_of(before, edit), testing::Contains(table_now()))
          << columns[edit.column].name << " of key " << edit.k << " became " << edit.value;
    }
  }
  EXPECT_GT(kept, rounds / 20);
  EXPECT_GT(refused, rounds / 20);
}

}  // namespace
}  // namespace upsert::test
