// A shop is copied night after night while its application writes and migrates. The application's transactions are
// numbered, so a second database can replay them up to the one that a copy has seen, and must then equal that copy.
#include <array>
#include <map>

#include "tests/behaviour/harness/load_test.h"

namespace upsert::test {
namespace {

constexpr const char* kShop = R"(
  create table clock(id int primary key, tick int not null);
  create table countries(code char(2) primary key, name text not null unique);
  create table tax_rates(country char(2) references countries, since date, price_rate numeric(5,4), primary key (country, since));
  create table accounts(id int primary key, mail varchar(20) not null unique, is_active boolean, made_at timestamptz);
  create table addresses(id int primary key, account int not null references accounts on delete cascade, country char(2) references countries);
  create table sessions(token uuid primary key, account int references accounts on delete cascade);
  create table staff(id int primary key, boss int references staff, name text);
  create table categories(id int primary key, parent int references categories, name text);
  create table suppliers(id int primary key, country char(2) references countries, fax text);
  create table products(sku text primary key, category int references categories, supplier int references suppliers, price numeric(6,2), specs jsonb);
  create table tags(name text not null unique);
  create table product_tags(sku text references products, tag text references tags(name), primary key (sku, tag));
  create table warehouses(id smallint primary key, manager int references staff);
  create table stock(warehouse smallint references warehouses, sku text references products, qty smallint, primary key (warehouse, sku));
  create table coupons(code text primary key, price_off numeric(4,2));
  create table orders(id int primary key, account int not null references accounts, address int references addresses, coupon text references coupons, state varchar(6));
  create table order_lines(ord int references orders on delete cascade, line int, sku text not null references products, qty int check (qty > 0), primary key (ord, line));
  create table payments(id bigint primary key, ord int not null references orders on delete cascade, price numeric(8,2));
  create table refunds(payment bigint primary key references payments on delete cascade, clerk int references staff);
  create table shipments(ord int primary key references orders on delete cascade, warehouse smallint references warehouses, day date);
  create table reviews(account int references accounts on delete cascade, sku text references products, body text, primary key (account, sku));
  create table events(id int, day date, account int, primary key (id, day)) partition by range (day);
  create table events_early partition of events for values from (minvalue) to ('2031-01-10');
  create table events_late partition of events default;
  create table page_views(page text, account int);
)";

constexpr const char* kOpeningStock = R"(
  insert into clock values (1, 0);
  insert into countries values ('DE', 'Germany'), ('NA', 'Namibia');
  insert into tax_rates select code, '2030-01-01', 0.19 from countries;
  insert into staff select n, nullif(n + 1, 6), 'Zoë ' || n from generate_series(1, 5) n;
  insert into categories select n, nullif(n / 2, 0), '00' || n from generate_series(1, 7) n;
  insert into suppliers values (1, 'DE', '555'), (2, 'NA', '');
  insert into products select 'p' || n, n % 7 + 1, n % 2 + 1, n + 0.5, jsonb_build_object('n', n) from generate_series(0, 99) n;
  insert into tags values ('new'), ('NEW'), (' sale ');
  insert into product_tags select sku, name from products, tags;
  insert into warehouses values (1, 1), (2, 2);
  insert into stock select id, sku, 100 from warehouses, products;
  insert into coupons values ('007', 0.1);
)";

/// Each is a format of the transaction's number. Every table is written by one that also writes another.
constexpr std::array kBusiness{
    "insert into accounts values ({0}, 'a{0}@example.com', true, '2031-01-01Z'::timestamptz + {0} * interval '1 min');"
    "insert into addresses values ({0}, {0}, 'NA'); insert into sessions values (md5('{0}')::uuid, {0});"
    "insert into orders values ({0}, {0}, {0}, '007', 'open'); insert into payments values ({0}, {0}, 9.99);"
    "insert into order_lines select {0}, n, 'p' || ({0} + n) % 100, n from generate_series(1, 3) n",
    "insert into shipments select max(id), 1, date '2031-01-01' + {0} from orders;"
    "update orders set state = 'sent' where id = {0} - 1; update stock set qty = qty - 1 where sku = 'p' || {0} % 100;"
    "insert into events values ({0}, date '2031-01-01' + {0} % 20, {0} - 1); insert into page_views values ('/', null)",
    "insert into reviews values ({0} - 2, 'p1', e'line\\n\"{0}\"'); insert into refunds values ({0} - 2, 1);"
    "update products set price = price + 0.01, specs = '[{0}]' where sku = 'p' || {0} % 100;"
    "update accounts set is_active = false where id = {0} - 2; update staff set name = 'n{0}' where id = {0} % 5 + 1",
    "delete from orders where id = {0} - 11 and id % 3 = 0; delete from accounts where id = {0} - 11 and id % 3 = 0;"
    "insert into categories values (-{0}, 1, 'c'); update categories set parent = -{0} where id = 7;"
    "update events set day = day + 9 where id = {0} - 6; delete from product_tags where sku = 'p' || {0} and tag = "
    "'new'",
};

/// One for each night but the first.
constexpr std::array kMigrations{
    "alter table orders add column note text default 'none', alter state type varchar(20);"
    "update orders set state = 'waiting for stock' where id % 8 = 1",
    "create table returns(ord int primary key, reason text); insert into returns select id, 'late' from orders",
    "alter table stock alter qty type int; update stock set qty = 100000 where sku = 'p3'",
    "alter table products alter price type numeric(9,4), drop column supplier; update products set price = 12345.6789 "
    "where sku = 'p4'",
};

class CopyNights : public LoadTest {
 protected:
  CopyNights() {
    for (TestDatabase* each : {&source_, &replay_}) each->execute(std::string(kShop) + kOpeningStock);
    if (db.is_postgres()) db.execute(kShop);  // With all its constraints, whereas SQLite's tables are left to the copy.
    while (committed_.size() < 40) do_business();
  }

  void do_business(const std::string& also = "") {
    const std::size_t tick = committed_.size() + 1;
    committed_.push_back(fmt::format("update clock set tick = {}; {}; {}", tick,
                                     fmt::format(fmt::runtime(kBusiness.at((tick - 1) % kBusiness.size())), tick),
                                     also));
    source_.execute(committed_.back());
  }

  /// Copies while the application works. Its `migration` meets the copy at whatever stage that has reached.
  void copy_during_business(const std::string& flags, const std::string& migration = "") {
    Process copy = start(fmt::format("copy --from-db '{}' --max-deletes 100% --json {}", source_.url(), flags));
    for (int i = 0; i < 60 && (i <= 10 || copy.running()); ++i) {
      do_business(i == 10 ? migration : "");
      source_.execute("select pg_sleep(0.003)");
    }
    const Outcome outcome = finish(copy);
    ASSERT_EQ(outcome.exit, 0) << outcome;
  }

  void expect_ok(const std::string& line) {
    const Outcome outcome = run(line);
    EXPECT_EQ(outcome.exit, 0) << line << outcome;
  }

  /// For each table of the replay, a query that gives the same text on both engines.
  std::map<std::string, std::string> queries(bool is_postgres) {
    std::map<std::string, std::string> found;
    for (const std::string& row : replay_.rows("select relname, attname from pg_class c join pg_attribute on attrelid "
                                               "= c.oid where relkind in ('r', 'p') and "
                                               "relnamespace = 'public'::regnamespace and not relispartition and "
                                               "attnum > 0 and not attisdropped order by attnum")) {
      const std::string column = row.substr(row.find('|') + 1);
      std::string value = "{}";
      if (column.starts_with("price")) value = "cast(round({} * 10000) as bigint)";
      if (column.starts_with("is_")) value = "cast({} as int)";
      if (column.ends_with("_at")) value = is_postgres ? "extract(epoch from {})::bigint" : "strftime('%s', {})";
      std::string& list = found[row.substr(0, row.find('|'))];
      list += (list.empty() ? "select " : ", ") + fmt::format(fmt::runtime(value), column);
    }
    for (auto& [name, query] : found) query += " from " + name;
    return found;
  }

  /// Replays the application up to the copy's tick, and compares. Returns the rows of each query of the target.
  std::map<std::string, Rows> expect_one_state() {
    const std::size_t tick = std::stoul(db.rows("select tick from clock").at(0));
    while (replayed_ < tick) replay_.execute(committed_.at(replayed_++));
    const auto of_target = queries(db.is_postgres());
    std::map<std::string, Rows> state;
    for (const auto& [name, query] : queries(true))
      expect_rows(of_target.at(name), state[of_target.at(name)] = replay_.rows(query));
    EXPECT_GE(state.size(), 23);
    return state;
  }

  void expect_state(const std::map<std::string, Rows>& state) {
    for (const auto& [query, rows] : state) expect_rows(query, rows);
  }

 private:
  TestDatabase source_{Engine::Postgres};
  TestDatabase replay_{Engine::Postgres};
  std::vector<std::string> committed_;
  std::size_t replayed_ = 0;
};
ON_BOTH_ENGINES(CopyNights);

TEST_P(CopyNights, EachEqualsOneStateOfTheSourceAndCanBePreviewedAndUndone) {
  copy_during_business("");
  std::map<std::string, Rows> last_night = expect_one_state();
  for (int night = 2; const char* migration : kMigrations) {
    SCOPED_TRACE(migration);
    const Rows before = db.snapshot();
    copy_during_business(fmt::format("--dry-run --changes plan{}.jsonl", night), migration);
    EXPECT_EQ(db.snapshot(), before);
    expect_ok(fmt::format("apply plan{0}.jsonl --changes applied{0}.jsonl", night));
    expect_one_state();
    expect_ok(fmt::format("undo applied{}.jsonl", night));
    expect_state(last_night);

    copy_during_business(fmt::format("--changes copied{}.jsonl", night));
    expect_one_state();
    expect_ok(fmt::format("undo copied{}.jsonl", night++));
    expect_state(last_night);

    copy_during_business("");
    last_night = expect_one_state();
  }
}

}  // namespace
}  // namespace upsert::test
