// The law of exact values: a database's value arrives unchanged or is refused. The parameter is the source's engine.
// PostgreSQL's own casts judge what is unchanged, so the model shares nothing with the loader.
#include <algorithm>
#include <map>

#include "tests/behaviour/harness/chance.h"
#include "tests/behaviour/harness/load_test.h"

namespace upsert::test {
namespace {

/// Text that people would read as another type, or as NULL. It may arrive only as itself.
const Texts& disguises() {
  static const Texts texts{"01234",      "(12)",       "12-",        "$5",         "41%",   "1,234", "1,5", " 7",
                           "7 ",         "+7",         "",           " ",          "NULL",  "\\N",   "NA",  "Total",
                           "2026/01/01", "31.01.2026", "03/04/2026", "1 May 2026", "\\x41", "1 000", "x ",  "it's"};
  return texts;
}

const Texts& plain_texts() {
  static const Texts texts{"12",
                           "-3",
                           "1.50",
                           "0.1",
                           "1.005",
                           "20260501",
                           "4.00638E+12",
                           "9007199254740993",
                           "true",
                           "2026-01-01",
                           "2026-05-01T10:00:00Z",
                           "2026-05-01 23:59:59.7",
                           "2026-05-01 10:00:00.123456789",
                           "09:30:00.25",
                           "a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11",
                           "A0EEBC999C0B4EF8BB6D6BB9BD380A11",
                           "{\"a\": [1, null]}",
                           "buy",
                           "BUY",
                           "é\n|"};
  return texts;
}

std::string sql_text(const std::string& text) {
  std::string literal = "'";
  for (const char c : text) literal.append(c == '\'' ? 2 : 1, c);
  return literal + '\'';
}

struct ColumnKind {
  std::string declared;
  std::string meaning;  ///< The type in which the judge compares its values. Empty for text and bytes.
  Texts values;         ///< In SQL. If there are none, it takes any of the texts.
};

std::vector<ColumnKind> mysql_kinds(const Texts& doubles, const Texts& times) {
  return {{"text", ""},
          {"varchar(60)", ""},
          {"varchar(60) character set latin1", ""},
          {"text character set latin2", ""},
          {"enum('007', '12', 'NULL', 'true')", "", {"'007'", "'12'", "'NULL'", "'true'"}},
          {"set('1', '234')", "", {"''", "'1,234'"}},
          {"tinyint(1)", "numeric", {"0", "1", "2", "-128"}},
          {"bigint", "numeric", {"20260501", "9007199254740993", "-9223372036854775807"}},
          {"bigint unsigned", "numeric", {"7", "9223372036854775808", "18446744073709551615"}},
          {"bit(9)", "numeric", {"0", "1", "49", "511"}},
          {"year", "numeric", {"1901", "2026"}},
          {"decimal(8,2)", "numeric", {"1.50", "-0.01", "999999.99"}},
          {"decimal(40,20)", "numeric", {"0.12345678901234567891", "12345678901234567890"}},
          {"float", "numeric", {"0.5", "1234567", "16777216"}},
          {"double", "numeric", doubles},
          {"date", "timestamptz", {"'2026-01-01'", "'1900-02-28'", "'0000-00-00'", "'2026-02-30'"}},
          {"datetime(6)", "timestamptz", times},
          {"timestamp(3) null", "timestamptz", {"'2026-10-25 00:30:00.5'", "'2026-05-01'"}},
          {"time(1)", "interval", {"'09:30:00'", "'23:59:59.7'", "'-01:00:00'", "'100:00:00'"}},
          {"json", "jsonb", {R"('{"b": 1,  "a": "007"}')", R"('"12"')", "'[]'", "'null'"}},
          {"blob", "", {"x'00ff'", "'12'", "''", "x'a0eebc999c0b4ef8bb6d6bb9bd380a11'"}}};
}

std::vector<ColumnKind> column_kinds(Engine engine) {
  const Texts integers{"0", "1", "-12", "32767"};
  const Texts doubles{"0.5", "0.1", "2", "0.30000000000000004", "51.123456789", "1e18", "-1e300", "5e-300"};
  const Texts times{"'2026-05-01 00:00:00'", "'2026-05-01T10:00:00'", "'2026-05-01 23:59:59.7'",
                    "'1969-12-31 10:00:00.123456'"};
  if (engine == Engine::Mysql) return mysql_kinds(doubles, times);
  std::vector<ColumnKind> kinds{
      {"text", ""},
      {"varchar(60)", ""},
      {"smallint", "numeric", integers},
      {"bigint", "numeric", {"20260501", "9007199254740993", "-9223372036854775807"}},
      {"numeric", "numeric", {"1.5", "1.2345", "-7", "123456789012.345"}},
      {"double precision", "numeric", doubles},
      {"boolean", "boolean", {"true", "false"}},
      {"date", "timestamptz", {"'2026-01-01'", "'1900-02-28'"}},
      {"timestamp", "timestamptz", times},
      {"time", "time", {"'09:30:00'", "'23:59:59.7'"}},
      {"uuid", "uuid", {"'a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11'", "'00000000-0000-4000-8000-000000000001'"}},
      {"json", "jsonb", {R"('{"b": 1,  "a": "007"}')", R"('"12"')", "'[]'", "'null'"}}};
  const std::vector<ColumnKind> own =
      engine == Engine::Postgres
          ? std::vector<ColumnKind>{{"numeric(8,2)", "numeric", {"1.50", "-0.01", "999999.99"}},
                                    {"numeric(40,20)", "numeric", {"0.12345678901234567891", "12345678901234567890"}},
                                    {"real", "numeric", {"0.5", "0.1", "16777216"}},
                                    {"timestamp(0)", "timestamptz", times},
                                    {"timestamptz", "timestamptz", {"'2026-10-25 02:30:00.5+02'", "'2026-05-01Z'"}},
                                    {"time(0)", "time", {"'09:30:00'"}},
                                    {"interval", "interval", {"'1 mon -2 days 00:00:03.5'"}},
                                    {"jsonb", "jsonb", {"'{\"a\": 1.10}'", "'1.50'"}},
                                    {"bytea",
                                     "",
                                     {R"('\x00ff')", "'12'", "''", R"('\xa0eebc999c0b4ef8bb6d6bb9bd380a11')"}},
                                    {"int[]", "int[]", {"'{1,NULL}'", "'{}'", "'{{1,2},{3,4}}'"}},
                                    {"text[]", "text[]", {R"('{"x y",NULL,"NULL",7,"a\"\\,}"}')"}}}
          : std::vector<ColumnKind>{
                {"", "", {"1", "'1'", "1.0", "0.1", "'007'", "x'3132'", "''"}},
                {"string", "", {"12", "'abc'", "1.5"}},
                {"datetime", "timestamptz", {"'2026-05-01T10:00:00+02:00'", "'2026-05-01'", "1900000000", "'soon'"}},
                {"blob", "", {"x'00ff'", "x''", "'hi'", "x'a0eebc999c0b4ef8bb6d6bb9bd380a11'"}}};
  kinds.insert(kinds.end(), own.begin(), own.end());
  return kinds;
}

/// A value as its database holds it.
struct Held {
  std::string storage;  ///< `null`, `blob`, `real`, `text`, or another word.
  std::string hex;      ///< Of its bytes, or of its text.

  std::string sql() const {
    const std::string text = fmt::format("convert_from('\\x{}', 'UTF8')", hex);
    return storage == "real" ? text + "::float8::text" : text;
  }
};

/// The SQL for how MySQL holds the column `{0}`. It shows only six digits of a `float`.
std::string mysql_pattern(const std::string& declared) {
  const std::map<std::string, std::string> patterns{{"blob", "'blob'), lower(ifnull(hex({0}"},
                                                    {"float", "'real'), lower(ifnull(hex(concat({0} + 0e0)"},
                                                    {"double", "'real'), lower(ifnull(hex(concat({0})"},
                                                    {"bit(9)", "'typed'), lower(ifnull(hex(concat({0} + 0)"}};
  const bool is_text = std::ranges::any_of(Texts{"text", "varchar", "enum", "set"},
                                           [&](const std::string& each) { return declared.starts_with(each); });
  const std::string as_text =
      fmt::format("'{}'), lower(ifnull(hex(convert({{0}} using utf8mb4)", is_text ? "text" : "typed");
  return "if({0} <=> null, 'null', " + (patterns.contains(declared) ? patterns.at(declared) : as_text) + "), ''))";
}

/// The values of one column, by their rows' numbers.
std::map<std::string, Held> read_column(TestDatabase& database, const std::string& column,
                                        const std::string& declared) {
  std::string pattern = "typeof({0}), lower(hex(iif(typeof({0}) = 'real', quote({0}), {0})))";
  if (database.engine() == Engine::Mysql) pattern = mysql_pattern(declared);
  if (database.is_postgres()) {
    const std::map<std::string, std::string> storages{
        {"bytea", "blob"}, {"real", "real"}, {"double precision", "real"}, {"text", "text"}, {"varchar(60)", "text"}};
    pattern = fmt::format("case when {{0}} is null then 'null' else '{}' end, coalesce(encode({}, 'hex'), '')",
                          storages.contains(declared) ? storages.at(declared) : "typed",
                          declared == "bytea" ? "{0}" : "convert_to({0}::text, 'UTF8')");
  }
  std::map<std::string, Held> values;
  for (const std::string& row : database.rows("select n, " + fmt::format(fmt::runtime(pattern), column) + " from t")) {
    const std::size_t first = row.find('|');
    const std::size_t last = row.rfind('|');
    values[row.substr(0, first)] = {row.substr(first + 1, last - first - 1), row.substr(last + 1)};
  }
  return values;
}

class ExactValuesLaw : public LoadTest {
 protected:
  ExactValuesLaw() { judge_.execute("set timezone = 'UTC'"); }

  void check_copies_into(Engine engine) {
    TestDatabase target(engine);
    url = target.url();
    for (TestDatabase* each : {&db, &target}) {
      if (each->is_postgres()) each->execute("set timezone = 'UTC'");
    }
    const unsigned first = number_from_environment("PROPERTY_SEED", 1);
    const unsigned rounds = number_from_environment("PROPERTY_ROUNDS", 40);
    for (unsigned seed = first; seed < first + rounds && !HasFailure(); ++seed) {
      SCOPED_TRACE(fmt::format("seed {}", seed));
      Chance chance(seed);
      check_copy(chance, target);
    }
    EXPECT_GT(arrived_, rounds * 10) << "refusing everything would keep the law too";
    EXPECT_GT(refused_, 0);
  }

 private:
  struct Pair {
    ColumnKind from;
    ColumnKind to;
  };

  static std::string any_value(Chance& chance, const ColumnKind& kind) {
    if (chance.one_in(4)) return "null";
    if (!kind.values.empty()) return chance.pick(kind.values);
    return sql_text(chance.pick(chance.one_in(2) ? disguises() : plain_texts()));
  }

  std::vector<Pair> draw_columns(Chance& chance, const TestDatabase& target) const {
    const std::vector<ColumnKind> sources = column_kinds(db.engine());
    const std::vector<ColumnKind> targets = column_kinds(target.engine());
    const bool are_twins = db.engine() == target.engine() && chance.one_in(4);
    std::vector<Pair> pairs;
    for (unsigned count = are_twins ? 8 : 1 + chance.below(3); count > 0; --count) {
      const ColumnKind& from = sources[chance.one_in(3) ? 0 : chance.below(sources.size())];
      Pair pair{from, are_twins ? from : targets[chance.below(targets.size())]};
      for (int tries = chance.one_in(2) ? 20 : 0; tries > 0 && pair.to.meaning != from.meaning; --tries)
        pair.to = targets[chance.below(targets.size())];
      pairs.push_back(std::move(pair));
    }
    return pairs;
  }

  /// Returns the number of rows. Their keys are all the texts, and the target starts with one that looks like a date.
  std::size_t make_tables(Chance& chance, const std::vector<Pair>& pairs, TestDatabase& target) {
    std::string from;
    std::string to;
    for (std::size_t i = 0; i < pairs.size(); ++i) {
      from += fmt::format(", c{} {}", i, pairs[i].from.declared);
      to += fmt::format(", c{} {}", i, pairs[i].to.declared);
    }
    constexpr std::string_view kCreate = "drop table if exists t; create table t(k {}, n int{});";
    Texts keys = disguises();
    keys.insert(keys.end(), plain_texts().begin(), plain_texts().end());
    std::string sql = fmt::format(kCreate, db.engine() == Engine::Mysql ? "text" : "text primary key", from) +
                      "insert into t values ";
    for (std::size_t row = 0; row < keys.size(); ++row) {
      sql += fmt::format("{}({}, {}", row == 0 ? "" : ", ", sql_text(keys[row]), row);
      for (const Pair& pair : pairs) sql += ", " + any_value(chance, pair.from);
      sql += ')';
    }
    db.execute(sql);
    target.execute(fmt::format(kCreate, "text primary key", to) +
                   (chance.one_in(2) ? "insert into t(k, n) values ('2025-12-31', -1)" : ""));
    return keys.size();
  }

  void check_copy(Chance& chance, TestDatabase& target) {
    std::vector<Pair> pairs = draw_columns(chance, target);
    const auto rows = static_cast<std::int64_t>(make_tables(chance, pairs, target));
    const std::string source = chance.one_in(2) ? "from-table = 't'" : "from-query = 'select * from t'";
    folder.write("job.toml",
                 fmt::format("[[load]]\ntable = 't'\nfrom-db = '{}'\n{}\nrejects = 'bad.jsonl'\nmax-rejects = {}\n",
                             db.url(), source, rows));
    const Outcome outcome = run("run job.toml --json");
    const bool are_twins = db.engine() == target.engine() && std::ranges::all_of(pairs, [](const Pair& pair) {
                             return pair.from.declared == pair.to.declared;
                           });
    const std::int64_t arrived = std::stoll(target.value("select count(*) from t where n >= 0"));
    expect_success(outcome, {.inserts = are_twins ? rows : arrived, .rejects = are_twins ? 0 : rows - arrived});
    arrived_ += arrived;
    refused_ += rows - arrived;
    expect_success(run("run job.toml --json"), {.unchanged = arrived, .rejects = rows - arrived});

    compare_column("k", {{"text"}, {"text"}}, target, true);
    for (std::size_t i = 0; i < pairs.size(); ++i) compare_column(fmt::format("c{}", i), pairs[i], target, are_twins);
  }

  void compare_column(const std::string& column, const Pair& pair, TestDatabase& target, bool are_twins) {
    const std::map<std::string, Held> sent = read_column(db, column, pair.from.declared);
    for (const auto& [row, got] : read_column(target, column, pair.to.declared)) {
      if (row == "-1") continue;
      const Held& given = sent.at(row);
      const bool is_same = given.hex == got.hex && (given.storage == "null") == (got.storage == "null");
      EXPECT_TRUE(are_twins ? is_same && given.storage == got.storage : is_same || means_the_same(pair, given, got))
          << pair.from.declared << " " << shown(given) << " became " << pair.to.declared << " " << shown(got);
    }
  }

  std::string shown(const Held& value) {
    return value.storage + ' ' + (value.storage == "blob" ? value.hex : judge_.value("select " + value.sql()));
  }

  bool means_the_same(const Pair& pair, const Held& given, const Held& got) try {
    if (given.storage == "null" || got.storage == "null" || got.storage == "blob") return false;
    if (given.storage == "blob") return holds(fmt::format("'{}'::uuid = {}::uuid", given.hex, got.sql()));
    const bool is_text = given.storage == "text" && pair.from.meaning.empty();
    if (is_text && pair.to.meaning.empty()) return false;
    // JSON's grammar is strict enough to judge for itself, and it allows outer spaces.
    if (is_text && pair.to.meaning != "jsonb" &&
        std::ranges::count(disguises(), judge_.value("select " + given.sql())) > 0)
      return false;
    // A double holds 2^63 exactly, although its shortest spelling is another number's.
    if (got.storage == "real" && pair.to.declared != "real" && pair.from.declared.starts_with("bigint") &&
        fmt::format("{:.30f}", std::stod(judge_.value("select " + got.sql()))) ==
            judge_.value("select " + given.sql()) + '.' + std::string(30, '0')) {
      return true;
    }
    // A boolean may become 1, and SQLite's JSON columns take any text. The source's type then says what is meant.
    const bool is_loose = pair.to.meaning.empty() || pair.to.meaning == "jsonb" || pair.from.meaning == "boolean";
    std::string type = is_loose && !pair.from.meaning.empty() ? pair.from.meaning : pair.to.meaning;
    if (type.empty()) type = "numeric";
    if (pair.from.meaning.ends_with("[]") && !pair.to.meaning.ends_with("[]"))
      return holds(fmt::format("to_jsonb({}::{}) = {}::jsonb", given.sql(), pair.from.meaning, got.sql()));
    if (pair.from.meaning == "jsonb" && pair.to.meaning.ends_with("[]"))
      return holds(fmt::format("{}::jsonb = to_jsonb({}::{})", given.sql(), got.sql(), pair.to.meaning));
    if (type == "time" && holds(given.sql() + " ~ '^[0-9]{4}-'")) return false;  // The cast would drop the date too.
    std::string expected = fmt::format("{}::{}", given.sql(), type);
    // The one exception to the law: a floating-point number is rounded to a decimal column's scale.
    if (given.storage == "real" && pair.to.declared.starts_with("numeric(")) expected += "::" + pair.to.declared;
    return holds(fmt::format("{} = {}::{}", expected, got.sql(), type));
  } catch (const std::exception&) {  // The judge cannot even read it as that type.
    return false;
  }

  bool holds(const std::string& condition) { return judge_.value(fmt::format("select ({})::int", condition)) == "1"; }

  TestDatabase judge_{Engine::Postgres};
  std::int64_t arrived_ = 0;
  std::int64_t refused_ = 0;
};
ON_ENGINES(ExactValuesLaw, Engine::Sqlite, Engine::Postgres, Engine::Mysql);

TEST_P(ExactValuesLaw, IntoSqlite) { check_copies_into(Engine::Sqlite); }
TEST_P(ExactValuesLaw, IntoPostgres) { check_copies_into(Engine::Postgres); }

}  // namespace
}  // namespace upsert::test
