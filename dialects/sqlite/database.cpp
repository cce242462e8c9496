#include <fmt/format.h>

#include <filesystem>

#include "dialects/common/dialect.h"
#include "dialects/sqlite/catalog.h"
#include "dialects/sqlite/commit_witness.h"
#include "dialects/sqlite/database_file.h"
#include "dialects/sqlite/foreign_keys.h"
#include "dialects/sqlite/orphans.h"
#include "dialects/sqlite/table_access.h"
#include "dialects/sqlite/user_query.h"
#include "dialects/sqlite/users_sql.h"

namespace upsert::sqlite {
namespace {

std::optional<DatabaseInfo> describe(const std::string& url) {
  const std::optional<std::string> path = path_in_url(url);
  if (!path) return std::nullopt;
  return DatabaseInfo{
      .dialect = "SQLite", .name = *path, .path = *path, .own_name = std::filesystem::path(*path).filename()};
}

class SqliteDatabase final : public Database {
 public:
  explicit SqliteDatabase(const ConnectionSettings& settings)
      : settings_(settings),
        file_(describe(settings.url).value().path, settings),
        connection_(file_.path(), file_.is_new(), settings.wait_seconds, file_.parameters()),
        catalog_(connection_) {
    connection_.execute("PRAGMA foreign_keys = ON");
    // At a lower level, a power cut soon after the commit can bring the journal back, and so undo the load.
    connection_.execute("PRAGMA synchronous = EXTRA");
    // The file is not opened read-only, because such a connection could not roll back a killed writer's journal.
    if (settings.intent == Intent::Read) connection_.execute("PRAGMA query_only = ON");
  }

  DatabaseIdentity identify() override {
    const std::filesystem::path path =
        std::filesystem::weakly_canonical(std::filesystem::absolute(describe(settings_.url).value().path));
    return {path, path.filename()};
  }

  WritableCatalog& catalog() override { return catalog_; }
  std::unique_ptr<TableReader> reader(const ScanSpec& spec) override { return make_reader(connection_, spec); }

  // Nothing is sent anywhere, so digests would save nothing.
  std::unique_ptr<DigestReader> digest_reader(const ScanSpec& /*spec*/,
                                              std::span<const std::size_t> /*digested*/) override {
    return nullptr;
  }

  std::unique_ptr<TableWriter> writer(const WriteSpec& spec) override {
    // The cache is enlarged only for writing: a scan is faster through a small cache, whose pages it keeps reusing.
    connection_.execute(fmt::format("PRAGMA cache_size = -{}", settings_.cache_bytes / 1024));
    orphans_.watch(spec.rows.table);
    return make_writer(connection_, spec, settings_.batch_rows);
  }

  void visit_referring_rows(const WriteSpec& changed, RowStream& changes, const Reference* reference,
                            const ScanSpec& found, const RowVisitor& visit) override {
    read_referring_rows(connection_, changed, changes, reference, found, visit);
  }

  void begin(const TransactionSettings& settings) override {
    constraints_at_once_ = settings.constraints_at_once;
    orphans_ = OrphanWatch(connection_);
    if (settings_.intent == Intent::Read) witness_.emplace(file_);
    connection_.execute(settings_.intent == Intent::Read ? "BEGIN" : "BEGIN IMMEDIATE");
  }

  // SQLite cannot hand a snapshot over. Others see the same rows if nobody has committed since this transaction began,
  // and if it has written nothing itself.
  std::optional<Snapshot> share_snapshot(const Table& table) override {
    if (file_.is_new() || has_run_users_sql_ || sqlite3_total_changes64(connection_.handle()) > 0) return std::nullopt;
    return Snapshot{table.id, {schema_version()}};
  }

  // A writing transaction keeps all other writers out, so it needs no witness.
  bool confirm_snapshot() override { return !witness_ || witness_->saw_no_commit(); }

  void join(const Snapshot& snapshot) {
    connection_.execute("BEGIN");
    if (schema_version() != snapshot.terms.at(0))
      throw Failure(ErrorKind::NotReady, "other-writer"_code, "the schema has changed");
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

  std::unique_ptr<QueryResult> open_query(const UserStatement& statement) override {
    return open_user_query(connection_, statement);
  }
  std::optional<Column> declare_like(const Column& model) override { return column_declared_like(model); }

  CheckedRows run_statement(const UserStatement& statement, StatementUse use) override {
    has_run_users_sql_ = true;
    CheckedRows rows;
    const std::optional<Refusal> refusal = attempt([&] { rows = run_users_statement(connection_, statement, use); });
    if (refusal) throw Failure(ErrorKind::Setup, refusal->problems());
    return rows;
  }

  std::string prepare_commit() override {
    if (orphans_.finds_new_orphans()) throw RetryableError(RetryPolicy::CheckConstraintsAtOnce, foreign_key_refusal());
    return {};
  }

  void commit() override {
    connection_.execute("COMMIT");
    if (file_.is_new()) start_wal();
  }

  void rollback() override {
    if (connection_.in_transaction()) connection_.execute("ROLLBACK");
    connection_.forget_schema();
    file_.check_unchanged();
  }

  // SQLite gathers statistics only for applications that ask for them.
  void renew_statistics(const Table& /*table*/) override {}

  // SQLite keeps no record of transactions.
  CommitOutcome outcome_of(const std::string& /*token*/) override { return CommitOutcome::Unknown; }

  double seconds_waited() const override { return settings_.wait_seconds - connection_.seconds_left_to_wait(); }

  void abandon() override { connection_.abandon(); }

 private:
  // Readers then never hold up a later load. The first load goes without, since a WAL would write every page twice.
  void start_wal() try {
    connection_.execute("PRAGMA journal_mode = WAL");
  } catch (const Failure&) {  // NOLINT(bugprone-empty-catch): the load is committed, whatever happens here.
  }

  std::string schema_version() { return std::to_string(Schema::version_of(connection_)); }

  Refusal foreign_key_refusal() {
    const std::string key = orphans_.describe_broken_key();
    return {Refusal::Cause::Reference,
            fmt::format("{}{}{}", kForeignKeyFailed, key.empty() ? "" : ": ", key),
            {},
            std::string(kAllForeignKeys)};
  }

  ConnectionSettings settings_;
  DatabaseFile file_;
  Connection connection_;
  SqliteCatalog catalog_;
  OrphanWatch orphans_{connection_};
  std::optional<CommitWitness> witness_;
  bool constraints_at_once_ = false;
  bool has_run_users_sql_ = false;
};

}  // namespace

extern const Dialect kDialect{
    describe,
    [](const ConnectionSettings& settings) -> std::unique_ptr<ReadableDatabase> {
      return std::make_unique<SqliteDatabase>(settings);
    },
    [](const ConnectionSettings& settings, const Snapshot& snapshot) -> std::unique_ptr<Database> {
      auto database = std::make_unique<SqliteDatabase>(settings);
      database->join(snapshot);
      return database;
    },
    nullptr,
    [] { return fmt::format("SQLite {}", sqlite3_libversion()); },
};

}  // namespace upsert::sqlite
