// Which files one load of a job reads: those that its names stand for or the latest of them, less the empty ones
// and, with --once, less those that the log table holds.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "loader/merge/delivery.h"
#include "loader/merge/transaction.h"
#include "loader/records/log_table.h"
#include "sources/source.h"

namespace upsert {

class LoadInput {
 public:
  /// Finds, fetches and fingerprints the files. Call it before any lock is taken. The options must outlive this object.
  /// `copied` takes the place of files if the load reads a database.
  LoadInput(const LoadOptions& options, const RunOptions& run, const Part* copied, const Context& context,
            Inputs& inputs, Report& report);

  /// All that were opened, whether or not they are to be loaded.
  const std::vector<Part>& parts() const { return parts_; }

  /// The files of the load's base, if it has one and has anything to load.
  const std::vector<Part>& base() const { return base_; }

  /// The `parts`, and then the `base`.
  std::vector<Part> all_parts() const;

  /// What one attempt is to load.
  struct Choice {
    std::vector<Part> parts;  ///< Empty if the load has nothing to do.
    /// Starts with one file for each of `parts`. Any others are there only so that the log learns them.
    Delivery delivery;
  };
  /// Call it under the lock. `table` is empty if the load is yet to create it. An append passes over the files that
  /// the log holds, which makes it safe to run again.
  Choice choose(Transaction& transaction, const std::optional<Table>& table) const;

 private:
  std::vector<Entry> list_files(Inputs& inputs) const;
  std::optional<std::string> judge_times(Inputs& inputs) const;
  void open_files(Inputs& inputs, const Context& context, Notices& notices);
  void open_base(Inputs& inputs, const Context& context, Report& report);
  bool is_data(const Entry& entry) const;
  bool is_empty(const Part& part) const;
  void leave_out_empty_files(Notices& notices);
  void divide_into_sheets();
  void identify();
  std::string version_of(const Entry& entry) const;
  Delivery whole_delivery() const;
  Choice choose_new(Transaction& transaction, Delivery delivery, const LoadIdentity& identity) const;

  const LoadOptions* options_;
  const RunOptions* run_;
  std::vector<Part> parts_;
  std::vector<Part> base_;
  std::vector<DeliveredFile> identities_;  ///< One for each part.
  std::vector<DeliveredFile> unfetched_;   ///< Remote files that the log holds in their present version.
};

}  // namespace upsert
