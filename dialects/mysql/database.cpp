#include <fmt/format.h>

#include <chrono>

#include "dialects/common/dialect.h"
#include "dialects/mysql/catalog.h"
#include "dialects/mysql/reader.h"

namespace upsert::mysql {
namespace {

class MysqlDatabase final : public ReadableDatabase {
 public:
  MysqlDatabase(const Login& login, double wait_seconds)
      : identity_{.name = login.database, .server = login.name},
        connection_(login, wait_seconds),
        catalog_(connection_, login.database) {}

  DatabaseIdentity identify() override { return identity_; }
  Catalog& catalog() override { return catalog_; }

  // Naming a table locks its definition to the end, and the snapshot is taken only when the first row is read. So no
  // table can be emptied, rebuilt or swapped for another between the snapshot and its turn.
  void begin(const TransactionSettings& settings) override {
    std::vector<std::string> statements{"START TRANSACTION READ ONLY"};
    for (const TableLock& lock : settings.locks)
      statements.push_back(fmt::format("SELECT 1 FROM {} LIMIT 0", lock.table_id));
    const auto start = std::chrono::steady_clock::now();
    catalog_.refresh_after(std::move(statements));
    waited_ += std::chrono::steady_clock::now() - start;
  }

  void rollback() override { connection_.execute({"ROLLBACK"}); }

  void scan(const ScanSpec& spec, const RowVisitor& visit) override { scan_table(connection_, spec, visit); }

  void look_up(const ScanSpec& spec, RowStream& keys, const RowVisitor& visit) override {
    look_up_keys(connection_, spec, keys, visit);
  }

  std::unique_ptr<QueryResult> open_query(const UserStatement& statement) override {
    return open_user_query(connection_, statement);
  }

  double seconds_waited() const override { return waited_.count(); }
  void abandon() override { connection_.cut(); }

 private:
  DatabaseIdentity identity_;
  Connection connection_;
  MysqlCatalog catalog_;
  std::chrono::duration<double> waited_{};
};

std::optional<DatabaseInfo> describe_url(const std::string& url) {
  const std::optional<Login> login = parse_url(url);
  if (!login) return std::nullopt;
  return DatabaseInfo{.dialect = "MySQL", .name = login->name, .own_name = login->database};
}

}  // namespace

extern const Dialect kDialect{
    .describe = describe_url,
    .connect = [](const ConnectionSettings& settings) -> std::unique_ptr<ReadableDatabase> {
      return std::make_unique<MysqlDatabase>(parse_url(settings.url).value(), settings.wait_seconds);
    },
    .library = [] { return fmt::format("MariaDB Connector/C {}", mysql_get_client_info()); },
    .why_only_a_source = "MySQL and MariaDB cannot roll back a change to a table's definition",
};

}  // namespace upsert::mysql
