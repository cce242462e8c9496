// Random edits to an export and to its table, against a three-way merge of plain maps.
#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <set>
#include <span>

#include "tests/behaviour/harness/chance.h"
#include "tests/behaviour/harness/load_test.h"

namespace upsert::test {
namespace {

/// The cells beside the id, as a Session shows them. Few values make for many coincidences.
using SheetRow = Texts;
using Sheet = std::map<int, SheetRow>;
const Texts sheet_columns{"name", "qty", "price", "due", "state"};
const std::vector<Texts> sheet_values{{"~", "mug", "007", "a, \"b\"", " padded ", "=1+1"},
                                      {"~", "0", "-3"},
                                      {"~", "2.5", "0.30000000000000004"},
                                      {"~", "2031-01-31", "1899-12-31"},
                                      {"~", "new", "sold"}};
constexpr std::size_t kDefaultedColumn = 4;

struct EditedFile {
  Sheet rows;
  std::vector<SheetRow> without_ids;
};

/// What a load must make of the rows that have ids.
struct ThreeWayMerge {
  Sheet rows;
  std::int64_t conflicts = 0;

  ThreeWayMerge(const Sheet& base, const Sheet& file, Sheet table, bool syncs) : rows(std::move(table)) {
    for (const auto& [id, row] : file) base.contains(id) ? edit(id, base.at(id), row) : add(id, row);
    for (const auto& [id, row] : base) {
      if (!syncs || file.contains(id) || !rows.contains(id)) continue;
      rows.at(id) == row ? static_cast<void>(rows.erase(id)) : static_cast<void>(++conflicts);
    }
  }

  void add(int id, const SheetRow& row) { conflicts += rows.try_emplace(id, row).first->second == row ? 0 : 1; }

  void edit(int id, const SheetRow& was, const SheetRow& row) {
    if (row == was) return;
    bool clashes = !rows.contains(id);
    SheetRow merged = clashes ? row : rows.at(id);
    for (std::size_t i = 0; i < row.size(); ++i) {
      if (row[i] == was[i]) continue;
      clashes = clashes || (merged[i] != was[i] && merged[i] != row[i]);
      merged[i] = row[i];
    }
    conflicts += clashes ? 1 : 0;
    if (!clashes) rows[id] = merged;
  }
};

/// The most `records` that can each have one of `rows` to themselves, found by trying every way.
std::size_t most_pairs(std::span<const SheetRow> records, const std::vector<SheetRow>& rows) {
  if (records.empty()) return 0;
  const auto fits = [](const std::string& given, const std::string& held) { return given == "~" || given == held; };
  std::size_t most = most_pairs(records.subspan(1), rows);
  for (std::size_t i = 0; i < rows.size(); ++i) {
    if (!std::ranges::equal(records.front(), rows[i], fits)) continue;
    std::vector<SheetRow> others = rows;
    others.erase(others.begin() + static_cast<std::ptrdiff_t>(i));
    most = std::max(most, 1 + most_pairs(records.subspan(1), others));
  }
  return most;
}

class EditsProperty : public LoadTest {
 protected:
  void play(unsigned seed) {
    SCOPED_TRACE(fmt::format("PROPERTY_SEED={}", seed));
    chance_ = Chance(seed);
    base_ = edited({});
    file_ = {edited(base_), new_rows()};
    table_ = edited(base_);
    for (const SheetRow& row : new_rows()) table_.try_emplace(static_cast<int>(13 + chance_.below(4)), row);
    const bool syncs = chance_.one_in(2);
    const ThreeWayMerge merge(base_, file_.rows, table_, syncs);
    const std::string line = prepare() + (syncs ? " --mode sync --max-deletes 100% --expect-rows " +
                                                      std::to_string(file_.rows.size() + file_.without_ids.size())
                                                : "");

    const Rows before = db.snapshot();
    if (merge.conflicts > 0) {
      const Outcome refused = run("load " + line);
      ASSERT_EQ(refused.exit, 4) << refused;
      EXPECT_EQ(refused.report().number("/problem_count"), merge.conflicts) << refused;
      EXPECT_EQ(db.snapshot(), before);
    }
    const std::string rest = line + (merge.conflicts > 0 ? " --skip-conflicts" : "");
    const std::string changes = commit(rest, seed);
    expect_merged(merge.rows);
    const Rows after = db.snapshot();
    const Counts again = succeed("load " + rest).report().counts();
    EXPECT_EQ(again.inserts + again.changed + again.deletes, 0) << again;
    EXPECT_EQ(db.snapshot(), after);
    succeed("undo " + changes);
    EXPECT_EQ(db.snapshot(), before);
  }

 private:
  SheetRow random_row() {
    SheetRow row;
    for (const Texts& values : sheet_values) row.push_back(chance_.pick(values));
    return row;
  }

  Sheet edited(Sheet rows) {
    const bool is_first = rows.empty();
    for (int id = 1; id <= 12; ++id) {
      if (!rows.contains(id)) {
        if (chance_.one_in(3) != is_first)
          rows[id] = chance_.one_in(2) ? random_row() : SheetRow{"mug", "0", "~", "~", "new"};
      } else if (chance_.one_in(6)) {
        rows.erase(id);
      } else {
        for (std::size_t i = 0; i < sheet_values.size(); ++i) {
          if (chance_.one_in(7)) rows[id][i] = chance_.pick(sheet_values[i]);
        }
      }
    }
    return rows;
  }

  std::vector<SheetRow> new_rows() {
    std::vector<SheetRow> rows(chance_.below(5));
    for (SheetRow& row : rows)
      row = {"mug", chance_.pick({"~", "0"}), chance_.pick({"~", "2.5"}), "~", chance_.pick({"~", "new", "sold"})};
    return rows;
  }

  void insert(const std::string& name, const std::string& id, SheetRow row) {
    for (std::string& cell : row) cell = cell == "~" ? "null" : fmt::format("'{}'", cell);
    db.execute(fmt::format("insert into {} values ({}, {})", name, id, fmt::join(row, ", ")));
  }

  void fill_table(const Sheet& rows) {
    db.execute("delete from t");
    for (const auto& [id, row] : rows) insert("t", std::to_string(id), row);
  }

  /// Makes the table and both files. Returns the load's arguments.
  std::string prepare() {
    const std::string columns = "name text, qty int, price double precision, due date, state text default 'new'";
    db.execute(fmt::format("drop table if exists t; create table t(id {} primary key, {})",
                           by_engine("integer", "int generated by default as identity (start with 17)"), columns));
    fill_table(base_);
    const std::string sent = chance_.pick({"sent.csv", "sent.xlsx"});
    succeed("export --table t --to " + sent);
    fill_table(table_);
    const std::string returned = chance_.one_in(2) ? write_csv() : write_workbook(columns);
    return fmt::format("{} --base {} --table t --json {}", returned, sent,
                       chance_.pick({"", "--workers 2 --batch-size 2"}));
  }

  std::vector<std::pair<std::string, SheetRow>> shuffled_records() {
    std::vector<std::pair<std::string, SheetRow>> records;
    for (const auto& [id, row] : file_.rows) records.emplace_back(std::to_string(id), row);
    for (const SheetRow& row : file_.without_ids) records.emplace_back("", row);
    for (std::size_t i = 1; i < records.size(); ++i) std::swap(records[i], records[chance_.below(i + 1)]);
    return records;
  }

  /// With the id last, and some values in other spellings.
  std::string write_csv() {
    const std::map<std::string, Texts> spellings{{"~", {""}},
                                                 {"a, \"b\"", {R"("a, ""b""")"}},
                                                 {" padded ", {"\" padded \""}},
                                                 {"2.5", {"2.5", "2.50", "25e-1"}},
                                                 {"2031-01-31", {"2031-01-31", "31 Jan 2031"}}};
    std::string text = fmt::format("{},id\n", fmt::join(sheet_columns, ","));
    for (const auto& [id, row] : shuffled_records()) {
      for (const std::string& cell : row)
        text += (spellings.contains(cell) ? chance_.pick(spellings.at(cell)) : cell) + ',';
      text += id + '\n';
    }
    folder.write("returned.csv", text);
    return "returned.csv";
  }

  std::string write_workbook(const std::string& columns) {
    db.execute(fmt::format("create table sheet(id int, {})", columns));
    for (const auto& [id, row] : shuffled_records()) insert("sheet", id.empty() ? "null" : id, row);
    succeed("export --table sheet --to returned.xlsx");
    db.execute("drop table sheet");
    return brings_padded_text() ? "returned.xlsx --keep-spaces" : "returned.xlsx";
  }

  /// A workbook has no quotes, so without a flag its text keeps outer spaces only where the base has them.
  bool brings_padded_text() const {
    return std::ranges::any_of(file_.rows, [&](const auto& each) {
      const std::string& name = each.second.front();
      return name.starts_with(' ') && (!base_.contains(each.first) || base_.at(each.first).front() != name);
    });
  }

  Outcome succeed(const std::string& line) {
    Outcome outcome = run(line);
    EXPECT_EQ(outcome.exit, 0) << line << '\n' << outcome;
    return outcome;
  }

  /// Loads at once, or applies a preview. Returns a changes file to undo.
  std::string commit(const std::string& line, unsigned seed) {
    const std::string plan = fmt::format("plan-{}.jsonl", seed);
    std::string done = fmt::format("done-{}.jsonl", seed);
    if (chance_.one_in(2)) {
      succeed(fmt::format("load {} --changes {}", line, done));
      return done;
    }
    succeed(fmt::format(fmt::runtime(chance_.pick({"diff {} --changes {}", "load {} --changes {} --dry-run"})), line,
                        plan));
    succeed(fmt::format("apply {} --changes {}", plan, done));
    return chance_.pick({plan, done});
  }

  void expect_merged(const Sheet& merged) {
    std::set<int> known{0};
    std::vector<SheetRow> added_since;
    for (const Sheet* sheet : {&base_, &file_.rows, &table_}) {
      for (const auto& [id, row] : *sheet) {
        if (known.insert(id).second && sheet == &table_) added_since.push_back(row);
      }
    }
    Rows keyed;
    for (const auto& [id, row] : merged) keyed.push_back(fmt::format("{}|{}", id, fmt::join(row, "|")));
    expect_rows(fmt::format("select * from t where id in ({})", fmt::join(known, ",")), keyed);

    Rows allowed;
    for (SheetRow row : file_.without_ids) {
      if (row[kDefaultedColumn] == "~") row[kDefaultedColumn] = "new";
      allowed.push_back(fmt::to_string(fmt::join(row, "|")));
    }
    const Rows added = db.rows(
        fmt::format("select {} from t where id not in ({})", fmt::join(sheet_columns, ","), fmt::join(known, ",")));
    EXPECT_THAT(added, testing::IsSubsetOf(allowed));
    EXPECT_EQ(added.size(), allowed.size() - most_pairs(file_.without_ids, added_since));
  }

  Chance chance_{0};
  Sheet base_;
  EditedFile file_;
  Sheet table_;
};
ON_BOTH_ENGINES(EditsProperty);

TEST_P(EditsProperty, ALoadIsTheThreeWayMergeOrAConflict) {
  const unsigned first = number_from_environment("PROPERTY_SEED", db.is_postgres() ? 1000 : 1);
  const unsigned rounds = number_from_environment("PROPERTY_ROUNDS", db.is_postgres() ? 12 : 40);
  for (unsigned seed = first; seed < first + rounds && !HasFailure(); ++seed) play(seed);
}

}  // namespace
}  // namespace upsert::test
