#include "core/base/text.h"
#include "dialects/registry.h"
#include "tests/dialects/dialect_test.h"

namespace upsert::test {
namespace {

using Spellings = std::vector<std::pair<std::string, std::string>>;

TEST(DatabaseUrl, IsShownWithoutItsPassword) {
  const Spellings names{
      {"shop.db", "shop.db"},
      {"day=2021-03-04/shop.db", "day=2021-03-04/shop.db"},
      {"sqlite:///shop.db", "shop.db"},
      {"sqlite:////data/shop.db", "/data/shop.db"},
      {"sqlite+pysqlite:///shop.db", "shop.db"},
      {"file:shop.db", "shop.db"},
      {"file:///data/shop.db", "/data/shop.db"},
      {"./odd:name+1?.db", "./odd:name+1?.db"},
      {"source=erp/shop.db", "source=erp/shop.db"},
      {"postgresql+psycopg://ann:secret@db/shop", "postgresql://ann@db/shop"},
      {"postgres://ann:secret@db:6432/shop", "postgresql://ann@db:6432/shop"},
      {"postgresql:///shop?password=secret&host=/run/db", "postgresql:///shop?host=/run/db"},
      {"host=db dbname=shop password='se cret'", "postgresql://db/shop"},
  };
  for (const auto& [url, name] : names) EXPECT_EQ(describe_database(url).name, name);
}

TEST(DatabaseUrl, IsRefusedWithoutBeingRepeated) {
  for (const char* url :
       {"", "oracle://ann:secret@db/shop", "mysql://ann:secret#a@db/shop", "mysql://ann:secret@db",
        "postgres://ann:secret%zz@db/shop", "postgres://ann:a@secret@db/shop", "postgres://ann:secret/a@db/shop",
        "host=db password='secret", "host=db user= password=secret", "dbname= password=secret",
        "host=db password=top secret", "host=db password='top' secret", "Server=db;Pwd=secret",
        "postgres://ann:a?secret=1/@db/shop", "postgres://ann:secret@[db/shop", "postgres://db/shop?password=a&secret",
        "sqlite:///a.db?key=secret"}) {
    EXPECT_THAT([&] { describe_database(url); },
                testing::ThrowsMessage<Failure>(testing::Not(testing::HasSubstr("secret"))))
        << url;
  }
}

TEST(DatabaseUrl, IsRefusedWithItsReason) {
  const Spellings reasons{
      {":memory:", "in memory"},
      {"sqlite://", "in memory"},
      {"sqlite:///:memory:", "in memory"},
      {"file::memory:?cache=shared", "in memory"},
      {"file:shared?mode=memory", "in memory"},
      {"sqlite:///a.db?timeout=10", "\"a.db\" has parameters"},
      {"sqlite:///file:a.db?mode=ro&uri=true", "\"a.db\" has parameters"},
      {"a.db?_foreign_keys=on", "\"a.db\" has parameters"},
      {"file:a%20b.db", "escapes"},
      {"sqlite:a.db", "no known kind"},
      {"jdbc:sqlite:a.db", "no known kind"},
      {"hots=db dbname=shop", "invalid connection option \"hots\""},
      {"host=db password=secret sslmod=require", "invalid connection option \"sslmod\""},
      {"Server=db;Database=shop;Password=secret", "invalid connection option \"Server\""},
      {"postgresql://ann:secret@db/shop?schema=public", "invalid URI query parameter: \"schema\""},
  };
  for (const auto& each : reasons) {
    EXPECT_THAT([&] { describe_database(each.first); },
                testing::ThrowsMessage<Failure>(testing::HasSubstr(each.second)))
        << each.first;
  }
}

TEST(WithoutPasswords, MasksThemAndKeepsTheRest) {
  const Spellings masked{
      {"postgres://ann:secret@db/shop", "postgres://ann:***@db/shop"},
      {"postgres://ann:s@c:r/t@db/shop", "postgres://ann:***@db/shop"},
      {"a://u:one@h and b://v:two@i", "a://u:***@h and b://v:***@i"},
      {"postgres://ann@db:5432/shop", "postgres://ann@db:5432/shop"},
      {"postgres://db/shop?password=secret", "postgres://db/shop?password=***"},
      {"host=db password = secret user=ann", "host=db password = *** user=ann"},
      {"password\t=\tsecret", "password\t=\t***"},
      {R"(password='it\'s secret' sslpassword=a\ b)", "password=*** sslpassword=***"},
      {"password=not quoted user=ann", "password=*** user=ann"},
      {"postgres://db/?password=a b&user=ann", "postgres://db/?password=***&user=ann"},
      {"password='open", "password=***"},
      {"wrong password for ann", "wrong password for ann"},
  };
  for (const auto& [text, expected] : masked) EXPECT_EQ(without_passwords(text), expected);
}

TEST(WithoutSecrets, AlsoMasksAUrlsQueryAndToken) {
  const Spellings masked{
      {"https://token@h/a.csv?sig=a b&c", "https://***@h/a.csv?***"},
      {"https://h/job.toml?sig=a: b: cannot be opened", "https://h/job.toml?***: cannot be opened"},
      {R"(--mode "http://h/a?b"c": expected a mode)", R"(--mode "http://h/a?***": expected a mode)"},
      {R"(cannot fetch "http://h/a@b": why?)", R"(cannot fetch "http://h/a@b": why?)"},
      {"in/?.csv", "in/?.csv"},
  };
  for (const auto& [text, expected] : masked) EXPECT_EQ(without_secrets(text), expected);
}

}  // namespace
}  // namespace upsert::test
