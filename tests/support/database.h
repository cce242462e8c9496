// A fresh database of any engine, and the fixture that runs a test on several.
#pragma once

#include <gtest/gtest.h>

#include <cstdint>
#include <memory>
#include <ostream>
#include <string>

#include "tests/support/scratch.h"
#include "tests/support/session.h"

namespace upsert::test {

/// The first two can be loaded, and are what tests call both engines.
enum class Engine : std::uint8_t { Sqlite, Postgres, Mysql };
std::ostream& operator<<(std::ostream& out, Engine engine);

/// An empty database that is dropped when this object goes, or in MySQL with the server. It is itself a session on that
/// database.
class TestDatabase final : public Session {
 public:
  explicit TestDatabase(Engine engine);
  ~TestDatabase() override;

  Engine engine() const { return engine_; }
  bool is_postgres() const { return engine_ == Engine::Postgres; }
  /// What `--db` takes.
  const std::string& url() const { return url_; }
  /// Its name on the engine's shared server.
  const std::string& name() const { return name_; }

  Rows rows(const std::string& sql) override { return session_->rows(sql); }
  /// A further session, to stand for another program.
  std::unique_ptr<Session> connect() const;
  /// The name, the number of columns and the sorted rows of every table: equal snapshots mean that nothing changed.
  Rows snapshot();

 private:
  Engine engine_;
  Scratch folder_;
  std::string name_;
  std::string url_;
  std::unique_ptr<Session> session_;
};

/// A fixture with a fresh database for each case:
///
///     using Keys = DatabaseTest;
///     ON_BOTH_ENGINES(Keys);
///     TEST_P(Keys, MatchNull) { db.execute("create table ..."); }
class DatabaseTest : public testing::TestWithParam<Engine> {
 protected:
  /// Chooses between two spellings of what the engines say differently.
  std::string by_engine(const std::string& sqlite, const std::string& postgres) const {
    return db.is_postgres() ? postgres : sqlite;
  }

  TestDatabase db{GetParam()};
};

}  // namespace upsert::test

#define ON_ENGINES(suite, ...) \
  INSTANTIATE_TEST_SUITE_P(, suite, testing::Values(__VA_ARGS__), testing::PrintToStringParamName())
#define ON_SQLITE(suite) ON_ENGINES(suite, ::upsert::test::Engine::Sqlite)
#define ON_POSTGRES(suite) ON_ENGINES(suite, ::upsert::test::Engine::Postgres)
#define ON_BOTH_ENGINES(suite) ON_ENGINES(suite, ::upsert::test::Engine::Sqlite, ::upsert::test::Engine::Postgres)
