// --from-db: one connection to a source database, in one snapshot, which all the loads that name it share.
#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "loader/merge/transaction.h"

namespace upsert {

/// The connection is a worker's, and ends with this object.
class SourceDatabase {
 public:
  /// Connects to `url`. `context` must outlive this object.
  SourceDatabase(const std::string& url, const RunOptions& run, const Context& context);
  SourceDatabase(const SourceDatabase&) = delete;
  SourceDatabase& operator=(const SourceDatabase&) = delete;
  ~SourceDatabase() = default;

  using TableTest = std::function<bool(const ListedTable&)>;
  /// Takes the snapshot. From then on nobody can alter or empty the `named` tables, or those for which `is_wanted`
  /// holds. Throws a Failure if a named table is missing.
  void begin(const std::vector<std::string>& named, const TableTest& is_wanted);
  /// Ends the snapshot. Throws a Failure if what was read cannot be trusted.
  void finish() { transaction_->finish(); }

  const DatabaseInfo& info() const { return info_; }
  // These three are valid after `begin`.
  const DatabaseIdentity& identity() const { return identity_; }
  const std::vector<ListedTable>& tables() const { return tables_; }
  Transaction& transaction() { return *transaction_; }

 private:
  void connect();
  std::vector<std::string> wanted_ids(const TableTest& is_wanted) const;
  bool try_to_begin(const std::vector<std::string>& named, const TableTest& is_wanted);

  const Context* context_;
  RunOptions options_;
  DatabaseInfo info_;
  Report report_;
  std::unique_ptr<Transaction> transaction_;
  std::vector<ListedTable> tables_;
  DatabaseIdentity identity_;
};

/// Calls `read`, which uses a source database. Its failure is thrown as one of `option`, and not of the target.
void blame_source(std::string_view option, const std::function<void()>& read);

}  // namespace upsert
