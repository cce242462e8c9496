#include <fcntl.h>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <boost/json/serialize.hpp>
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
#include "loader/reports/json_output.h"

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

  void began(std::span<const std::optional<Table>> /*tables*/) override {
    if (rejects_) rejects_->clear();
  }

  void rejected(const boost::json::object& record, std::span<const upsert::Problem> problems) override {
    if (!rejects_) return;
    boost::json::array reasons;
    for (const upsert::Problem& problem : problems) {
      reasons.push_back(
          boost::json::object{{"column", problem.column.empty() ? boost::json::value() : json_text(problem.column)},
                              {"code", problem.code.name},
                              {"message", json_text(upsert::spell_options(problem.message, spelling_))}});
    }
    const upsert::Problem& first = problems.front();
    const boost::json::object line{
        {"file", json_text(first.file)}, {"line", first.line}, {"record", record}, {"problems", std::move(reasons)}};
    rejects_->write(boost::json::serialize(line) + '\n');
  }

  void add(std::string name, StreamSource::Drain drain) {
    streams_.emplace_back(name, std::move(drain), [this, name](std::uint64_t rows) {
      progress(name, "reading the stream", rows, std::nullopt);
    });
    operands_.push_back(std::move(name));
  }

  Call::Report run(const std::stop_token& stop) {
    const WriteSignalsAsErrors signals;
    try {
      const std::unique_ptr<EngineCommand> command = find_engine_command(command_);
      check_operands(command->info(), operands_, streams_);
      command->prepare(operands_, [&] {
        apply_given_options(*command, options_);
        command->share_changes(changes_);
      });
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
  std::optional<int> changes_;
  std::optional<File> rejects_;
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
  state_->add(std::move(name), drain_stream(stream));
  return *this;
}

Call& Call::add_streams(std::function<bool(ArrowArrayStream&)> next, std::string name) {
  state_->add(std::move(name), drain_streams(std::move(next)));
  return *this;
}

Call& Call::add_bytes(std::function<std::string_view()> next, std::string name) {
  state_->add(std::move(name), drain_bytes(std::move(next)));
  return *this;
}

Call& Call::add_records(std::function<std::string_view()> next, std::string name) {
  state_->add(std::move(name), drain_records(std::move(next)));
  return *this;
}

Call& Call::keep_rows(int changes, int rejects) {
  state_->changes_ = changes;
  state_->rejects_.emplace(::fcntl(rejects, F_DUPFD_CLOEXEC, 0), "the rejected rows");
  return *this;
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
