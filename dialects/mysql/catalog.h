// A MySQL server's tables. One of the URL's database is named `table`, and any other `database.table`.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "dialects/common/readable_database.h"
#include "dialects/mysql/connection.h"

namespace upsert::mysql {

class MysqlCatalog final : public Catalog {
 public:
  MysqlCatalog(Connection& connection, std::string database)
      : connection_(&connection), database_(std::move(database)) {}

  std::optional<Table> describe(const std::string& name) override;
  std::vector<std::string> table_names() override;
  std::vector<ListedTable> list_tables() override;
  void expect(const std::vector<std::string>& names) override { load({}, names); }

  /// Runs `statements`, and in the same round trip describes anew every table that has been asked for.
  void refresh_after(std::vector<std::string> statements);

 private:
  void load(std::vector<std::string> statements, const std::vector<std::string>& names);

  Connection* connection_;
  std::string database_;
  std::map<std::string, std::optional<Table>> described_;  ///< By the names that were asked for.
};

}  // namespace upsert::mysql
