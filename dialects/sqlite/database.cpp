#include <fmt/core.h>
#include <unistd.h>

#include <filesystem>

#include "dialects/registry.h"
#include "dialects/sqlite/catalog.h"
#include "dialects/sqlite/orphans.h"
#include "dialects/sqlite/reader.h"
#include "dialects/sqlite/writer.h"

namespace upsert::sqlite {
namespace {

std::optional<DatabaseInfo> describe(const std::string& url) {
  constexpr std::string_view kScheme = "sqlite:///";
  const std::string path = url.starts_with(kScheme) ? url.substr(kScheme.size()) : url;
  if (path.empty() || path.find("://") != std::string::npos) return std::nullopt;
  return DatabaseInfo{.name = path, .path = path};
}

/// The file to open. One that the run makes is removed again if nothing was committed to it.
class DatabaseFile {
 public:
  explicit DatabaseFile(const ConnectionSettings& settings) : path_(describe_database(settings.url).path) {
    if (::access(path_.c_str(), F_OK) == 0 || errno != ENOENT) return;
    if (!settings.create) {
      throw Failure(Exit::Setup, fmt::format("there is no database \"{}\"", path_),
                    "check --db; a load makes it if given --create");
    }
    const std::filesystem::path folder = std::filesystem::absolute(path_).parent_path();
    if (settings.intent != Intent::Read && ::access(folder.c_str(), W_OK) != 0) {
      throw_errno(fmt::format("create database \"{}\"", path_), Exit::Setup);
    }
    is_new_ = true;
    if (settings.intent != Intent::Commit) path_.clear();
  }
  DatabaseFile(const DatabaseFile&) = delete;
  DatabaseFile& operator=(const DatabaseFile&) = delete;

  ~DatabaseFile() {
    std::error_code ignored;
    // A journal means that another run is about to fill it.
    if (is_new_ && std::filesystem::file_size(path_, ignored) == 0 &&
        !std::filesystem::exists(path_ + "-journal", ignored)) {
      std::filesystem::remove(path_, ignored);
    }
  }

  const std::string& path() const { return path_; }
  bool is_new() const { return is_new_; }

 private:
  std::string path_;
  bool is_new_ = false;
};

class SqliteDatabase final : public Database {
 public:
  explicit SqliteDatabase(const ConnectionSettings& settings)
      : settings_(settings),
        file_(settings),
        connection_(file_.path(), file_.is_new(), settings.wait_seconds),
        catalog_(connection_) {
    connection_.execute("PRAGMA foreign_keys = ON");
    // With less, a power cut soon after the commit can bring the journal back, and so undo the load.
    connection_.execute("PRAGMA synchronous = EXTRA");
    // Not a read-only open, which could not roll back the journal that a killed writer left.
    if (settings.intent == Intent::Read) connection_.execute("PRAGMA query_only = ON");
  }

  Catalog& catalog() override { return catalog_; }
  std::unique_ptr<TableReader> reader(const Plan& plan) override { return make_reader(connection_, plan); }

  std::unique_ptr<TableWriter> writer(const Plan& plan) override {
    // Only now: a scan is faster through a small cache, whose pages it uses over and over.
    connection_.execute(fmt::format("PRAGMA cache_size = -{}", settings_.cache_bytes / 1024));
    orphans_.watch(plan.table);
    return make_writer(connection_, plan, settings_.batch_rows);
  }

  void begin(const TransactionSettings& settings) override {
    constraints_at_once_ = settings.constraints_at_once;
    orphans_ = OrphanWatch(connection_);
    connection_.execute(settings_.intent == Intent::Read ? "BEGIN" : "BEGIN IMMEDIATE");
  }

  std::optional<Refusal> attempt(const std::function<void()>& work) override {
    std::optional<Refusal> refused;
    connection_.execute("SAVEPOINT attempt");
    try {
      work();
      if (constraints_at_once_ && orphans_.finds_new_orphans()) throw foreign_key_refusal();
    } catch (const Refusal& refusal) {
      if (refusal.cause() == Refusal::Cause::Fatal) return refusal;
      connection_.execute("ROLLBACK TO attempt");
      orphans_.forget_undone();
      refused = refusal;
    }
    connection_.execute("RELEASE attempt");
    return refused;
  }

  std::string prepare_commit() override {
    if (orphans_.finds_new_orphans()) throw Setback(Remedy::CheckConstraintsAtOnce, foreign_key_refusal());
    return {};
  }

  void commit() override { connection_.execute("COMMIT"); }

  void rollback() override {
    if (connection_.in_transaction()) connection_.execute("ROLLBACK");
  }

  // SQLite keeps no record of transactions.
  Outcome outcome_of(const std::string& /*token*/) override { return Outcome::Unknown; }

  void abandon() override { connection_.abandon(); }

 private:
  static Refusal foreign_key_refusal() { return {Refusal::Cause::Reference, "FOREIGN KEY constraint failed"}; }

  ConnectionSettings settings_;
  DatabaseFile file_;
  Connection connection_;
  SqliteCatalog catalog_;
  OrphanWatch orphans_{connection_};
  bool constraints_at_once_ = false;
};

}  // namespace

const Dialect kDialect{
    describe,
    [](const ConnectionSettings& settings) -> std::unique_ptr<Database> {
      return std::make_unique<SqliteDatabase>(settings);
    },
    [] { return fmt::format("SQLite {}", sqlite3_libversion()); },
};

}  // namespace upsert::sqlite
