#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <deque>
#include <set>
#include <utility>

#include "core/base/nearest_name.h"
#include "core/base/text.h"
#include "include/upsert/upsert.h"
#include "library/engine_command.h"
#include "library/host.h"
#include "library/public_report.h"
#include "library/stream_source.h"

namespace upsert {
namespace {

struct GivenOption {
  std::string name;
  std::optional<std::string> value;
};

[[noreturn]] void refuse_call(std::string message, Hint hint = {}) {
  throw setup_error("bad-option"_code, std::move(message), std::move(hint));
}

std::unique_ptr<EngineCommand> find_engine_command(const std::string& name) {
  std::vector<std::string> names;
  for (std::unique_ptr<EngineCommand>& command : engine_commands()) {
    if (names.emplace_back(command->info().name) == name) return std::move(command);
  }
  refuse_call("there is no command " + in_quotes(name),
              {hint_at_nearest(name, names), fmt::format("use one of {}", fmt::join(names, ", "))});
}

void apply_given_options(EngineCommand& command, const std::vector<GivenOption>& given) {
  const std::vector<Option> options = library_options(command);
  std::set<std::string_view> seen;
  for (const GivenOption& each : given) {
    std::string name = each.name;
    std::ranges::replace(name, '_', '-');
    const auto option = std::ranges::find_if(
        options, [&](const Option& known) { return known.name == name || (!name.empty() && known.alias == name); });
    if (option == options.end()) {
      std::vector<std::string> names(options.size());
      std::ranges::transform(options, names.begin(), &Option::name);
      refuse_call(fmt::format("{} has no option {}", command.info().name, in_quotes(each.name)),
                  hint_at_nearest(name, names));
    }
    if (option->value.empty() == each.value.has_value()) {
      refuse_call(option_named(option->name) + (each.value ? " is on or off, and takes no value" : " needs a value"));
    }
    if (!seen.insert(option->name).second && each.value && option->form != Option::Form::Repeats) {
      refuse_call(option_named(option->name) + " takes a single value");
    }
    option->apply(each.value.value_or(""));
  }
}

void check_operands(const EngineCommand::Info& info, const std::vector<std::string>& operands,
                    const std::deque<StreamSource>& streams) {
  if (!streams.empty() && !info.reads_records) refuse_call(fmt::format("{} cannot read a stream", info.name));
  for (const StreamSource& stream : streams) {
    if (std::ranges::count(operands, stream.name()) > 1)
      refuse_call("two inputs are named " + in_quotes(stream.name()));
  }
  const std::size_t expected = info.operand.empty() ? 0 : 1;
  if (!info.several_operands && operands.size() != expected) {
    refuse_call(fmt::format("{} takes {}, and was given {}", info.name, counted(expected, "file"), operands.size()));
  }
}

}  // namespace

class Call::State final : public Observer {
 public:
  explicit State(std::string command) : command_(std::move(command)) {}

  void progress(std::string_view table, std::string_view doing, std::uint64_t rows,
                std::optional<double> share) override {
    if (listener_) listener_({table, doing, rows, share});
  }

  Call::Report run(const std::stop_token& stop) {
    const WriteSignalsAsErrors signals;
    try {
      const std::unique_ptr<EngineCommand> command = find_engine_command(command_);
      check_operands(command->info(), operands_, streams_);
      command->prepare(operands_, [&] { apply_given_options(*command, options_); });
      const StopWatcher watcher(stop);
      Context context{.observer = *this,
                      .cancellation = watcher.cancellation(),
                      .worker_path = find_worker_executable(),
                      .spell_option = spelling_};
      for (const StreamSource& stream : streams_) context.sources.push_back(&stream);
      return public_report(command->run(context), command->run_options().show);
    } catch (const std::exception&) {
      upsert::Report report;
      report.fail_with_current_exception();
      report.spell_options(spelling_);
      return public_report(std::move(report), 0);
    }
  }

 private:
  friend class Call;

  std::string command_;
  std::vector<GivenOption> options_;
  std::vector<std::string> operands_;
  std::deque<StreamSource> streams_;
  std::function<void(const Call::Progress&)> listener_;
  OptionSpelling spelling_ = [](std::string_view option) { return fmt::format("`{}`", option); };
};

Call::Error::Error(Report report)
    : std::runtime_error(report.summary), report_(std::make_shared<Report>(std::move(report))) {}

Call::Call(std::string command) : state_(std::make_unique<State>(std::move(command))) {}
Call::Call(Call&& other) noexcept = default;
Call& Call::operator=(Call&& other) noexcept = default;
Call::~Call() = default;

Call& Call::set(std::string option, std::string value) {
  state_->options_.push_back({std::move(option), std::move(value)});
  return *this;
}

Call& Call::set(std::string option) {
  state_->options_.push_back({std::move(option), std::nullopt});
  return *this;
}

Call& Call::add_file(std::string path) {
  state_->operands_.push_back(std::move(path));
  return *this;
}

Call& Call::add_stream(ArrowArrayStream& stream, std::string name) {
  state_->streams_.emplace_back(stream, name, [state = state_.get(), name](std::uint64_t rows) {
    state->progress(name, "reading the stream", rows, std::nullopt);
  });
  return add_file(std::move(name));
}

Call& Call::on_progress(std::function<void(const Progress&)> listener) {
  state_->listener_ = std::move(listener);
  return *this;
}

Call& Call::spell_options(std::function<std::string(std::string_view)> spelling) {
  state_->spelling_ = std::move(spelling);
  return *this;
}

Call::Report Call::run(const std::stop_token& stop) {
  Report report = state_->run(stop);
  if (report.exit != 0) throw Error(std::move(report));
  return report;
}

}  // namespace upsert
