// The commands that the library offers: each one's options, and how it hands them to the engine. Nothing here prints.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "loader/inspect/inspect.h"
#include "loader/options/context.h"
#include "loader/options/option.h"
#include "loader/reports/report.h"

namespace upsert {

/// Serves one run.
class EngineCommand {
 public:
  struct Info {
    std::string_view name;
    std::string_view summary;
    std::string_view operand;  ///< What the documentation calls its arguments. Empty if it takes none.
    std::string_view operand_help;
    bool several_operands = false;
    bool reads_records = false;  ///< Its operands are files of records, so a stream can stand in for one.
  };

  using Result = std::variant<Report, Inspection>;

  virtual ~EngineCommand() = default;

  virtual Info info() const = 0;
  /// The command's options. Their setters write to this command, which must outlive them.
  virtual OptionGroups options() = 0;

  /// `apply_options` sets the options that the user gave. The command decides when to call it, so that they can
  /// override a job file. Throws a Failure for a mistake in either.
  virtual void prepare(const std::vector<std::string>& operands, const std::function<void()>& apply_options) = 0;
  /// A failure is in the report. Only `inspect`, which has none, throws it.
  virtual Result run(const Context& context) = 0;

  /// After `prepare`: whether the loads' options come from a job file.
  virtual bool reads_job_file() const { return false; }

  const RunOptions& run_options() const { return run_; }
  /// As `RunOptions::changes_descriptor`. Call it while the options are applied.
  void share_changes(std::optional<int> descriptor) { run_.changes_descriptor = descriptor; }

 protected:
  RunOptions run_;
};

/// Fills in $UPSERT_DB if no database is named.
void fill_in_database(RunOptions& options);

/// Every command, in the order of the documentation.
std::vector<std::unique_ptr<EngineCommand>> engine_commands();

/// The options of `command` that a program can set: all but those that choose what the command line prints or returns.
std::vector<Option> library_options(EngineCommand& command);

}  // namespace upsert
