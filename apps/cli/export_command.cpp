#include "apps/cli/command.h"

#include <unistd.h>

#include "loader/export/export.h"
#include "loader/options/declarations.h"
#include "sources/output_file.h"

namespace upsert {
namespace {

class ExportCommand final : public Command {
 public:
  CommandInfo info() const override { return {"export", "Write a table to a file, or to partition folders"}; }

  OptionGroups options() override {
    OptionGroup tuning = declare_tuning_options(run_);
    std::erase_if(tuning.options, [](const Option& option) { return option.name != "memory"; });
    return {declare_common_options(run_), declare_export_options(export_), tuning};
  }

  int run(const std::vector<std::string>& /*operands*/, const std::function<void()>& apply_flags) override {
    apply_flags();
    default_database(run_);
    if (export_.to == "-") export_.to = "/dev/stdout";
    run_.stdout_is_taken = descriptor_behind(export_.to) == STDOUT_FILENO;
    return run_and_print(run_, [this](const Context& context) { return run_export(export_, run_, context); });
  }

 private:
  RunOptions run_;
  ExportOptions export_;
};

}  // namespace

std::unique_ptr<Command> make_export_command() { return std::make_unique<ExportCommand>(); }

}  // namespace upsert
