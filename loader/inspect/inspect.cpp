#include "loader/inspect/inspect.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <filesystem>
#include <memory>
#include <numeric>

#include "core/base/text.h"
#include "dialects/common/settings.h"
#include "formats/registry.h"
#include "loader/inspect/cell_check.h"
#include "loader/inspect/key_merit.h"
#include "loader/inspect/settling.h"
#include "loader/merge/transaction.h"
#include "loader/options/declarations.h"
#include "loader/planning/column_names.h"
#include "loader/planning/readings.h"
#include "workers/steps/budget.h"

namespace upsert {
namespace {

/// Empty if no database is named, or it has no such table.
std::optional<Table> describe_table(const std::string& name, RunOptions run, const Context& context) {
  if (run.database.empty()) return std::nullopt;
  if (name.empty()) throw setup_error("missing-option"_code, "`db` needs `table`"_msg);
  run.intent = Intent::Read;
  std::optional<Table> table;
  const Report outcome = report_of(run, context, [&](Report& report) {
    Transaction::run(run, {.creates = true}, context, report, [&](Transaction& transaction) {
      table = transaction.lock_and_begin({{name, true, [](const Table&) { return Lock::None; }}}).front();
      std::vector<std::size_t> columns(table ? table->columns.size() : 0);
      std::iota(columns.begin(), columns.end(), 0);
      if (table) follow_stored_spellings(transaction, *table, columns, {});
      transaction.finish();
    });
  });
  if (outcome.error) throw Failure(*outcome.error, outcome.problems);
  return table;
}

/// `prices_may` for `in/Prices May.csv.gz`.
std::string table_name_for(const std::string& file) {
  const std::string name = std::filesystem::path(file).filename();
  const std::string stem = loose_name(name.substr(0, name.find('.')));
  return stem.empty() || stem == "_" ? "data" : stem;
}

std::string name_of_type(Type type) {
  const auto* named =
      std::ranges::find(kTypeNames, type == Type::Instant ? Type::Timestamp : type, &Named<Type>::second);
  return std::string(named == kTypeNames.end() ? "text" : named->first);
}

class Inspector {
 public:
  Inspector(const InspectOptions& options, const Subject& subject)
      : options_(&options), subject_(&subject), advice_(options.settings), profile_(settle_reading(subject, advice_)) {}

  Inspection run(std::uint64_t memory) {
    result_ = {
        .file = without_passwords(subject_->part.name()),
        .format = std::string(format_of(*subject_->part.open(), subject_->part.layout(advice_.options().layout))),
        .layout = profile_.layout,
        .sheets = profile_.sheets,
        .records = profile_.records,
        .bad_rows = profile_.bad_rows};
    const std::vector<std::size_t> eligible = columns_eligible_for_key();
    CheckedCells checked = check_cells(*subject_, advice_.options(), profile_, eligible);
    describe_columns(checked.misfits);
    if (subject_->table) compare_with_table(*subject_->table);
    const std::vector<std::string> key = search_keys(checked.hashes, eligible, memory);
    write_load(key);
    return std::move(result_);
  }

 private:
  std::uint64_t sound_records() const { return profile_.records - profile_.bad_rows.count; }

  /// The option `key` divides its names at commas, so it could not name a column that has one.
  std::vector<std::size_t> columns_eligible_for_key() const {
    std::vector<std::size_t> eligible;
    for (std::size_t i = 0; i < profile_.columns.size(); ++i) {
      const ColumnProfile& column = profile_.columns[i];
      const bool can_match = column.is_loaded && (!column.stored || column.stored->equality != Equality::Unknown);
      if (can_match && column.filled > 0 && column.name.find(',') == std::string::npos) eligible.push_back(i);
    }
    return eligible;
  }

  void describe_columns(const std::vector<CountedProblem>& misfits) {
    for (const ColumnProfile& column : profile_.columns) {
      result_.columns.push_back({.name = column.heading,
                                 .type = name_of_type(column.own_type().type),
                                 .empty = sound_records() - column.filled,
                                 .examples = column.examples,
                                 .table_column = column.stored ? std::optional(column.name) : std::nullopt,
                                 .table_type = column.stored ? column.stored->declared : "",
                                 .misfits = column.is_loaded ? misfits[result_.columns.size()] : CountedProblem{}});
    }
  }

  bool file_has(const Column& column) const {
    return std::ranges::count(profile_.columns, column.name, &ColumnProfile::name) > 0;
  }

  void compare_with_table(const Table& table) {
    result_.table = table.name;
    std::vector<std::string> unfilled;
    for (const Column& column : table.columns) {
      if (file_has(column) || column.generated) continue;
      result_.columns_not_in_file.push_back(column.name);
      if (!column.has_default) unfilled.push_back(column.name);
    }
    // A load refuses a column too many only beside a column too few.
    constexpr std::size_t kMostRenames = 5;
    unfilled.resize(std::min(unfilled.size(), kMostRenames));
    const auto reference = std::ranges::find_first_of(table.parent_columns, unfilled, {}, &ParentColumn::column);
    const std::string warning =
        reference == table.parent_columns.end()
            ? ""
            : fmt::format(" {} holds another table's ids, so names or codes for it also need look-up",
                          in_quotes(reference->column));
    for (const ColumnProfile& column : profile_.columns) {
      if (column.stored || unfilled.empty()) continue;
      std::vector<OptionUse> choices;
      choices.reserve(unfilled.size() + 2);
      for (const std::string& name : unfilled) choices.push_back({"rename", column.heading + '=' + name});
      choices.insert(choices.end(), {{"ignore", column.heading}, {"add-columns", ""}});
      advice_.ask(fmt::format("the table has no column {}; where does it go?{}", in_quotes(column.heading), warning),
                  choices);
    }
  }

  /// Returns the best key that has no unfit column, if there is one.
  std::vector<std::string> search_keys(HashMatrix& hashes, const std::vector<std::size_t>& eligible,
                                       std::uint64_t memory) {
    std::vector<KeyMerit> merits;
    merits.reserve(eligible.size());
    for (const std::size_t column : eligible)
      merits.push_back(key_merit(profile_.columns[column], profile_.sniffer.columns[column], sound_records()));
    const FoundKeys found = find_keys(hashes, merits, memory);
    std::vector<std::string> best;
    for (const FoundKey& key : found.keys) {
      std::vector<std::string>& names = result_.keys.emplace_back();
      for (const std::size_t column : key.columns) names.push_back(profile_.columns[eligible[column]].name);
      if (best.empty() && !key.is_unfit) best = names;
    }
    if (found.equal_rows && found.equal_rows->earlier != found.equal_rows->later) {
      result_.notices.push_back(
          {"equal-records"_code, fmt::format("records {} and {} are equal, so no columns tell all records apart",
                                             found.equal_rows->earlier + 1, found.equal_rows->later + 1)});
    }
    if (!found.tried_all_columns) {
      result_.notices.push_back(
          {"wide-file"_code, "the file is wide, so keys of several columns were sought only among the likeliest"});
    }
    return best;
  }

  /// The table's primary key, or else another of its unique indexes, if the file has all the columns.
  std::vector<std::string> declared_key() const {
    if (!subject_->table) return {};
    const Table& table = *subject_->table;
    std::vector<std::vector<std::size_t>> keys{table.primary_key};
    for (const Index& index : table.indexes) {
      if (index.unique) keys.push_back(index.columns);
    }
    for (const std::vector<std::size_t>& key : keys) {
      std::vector<std::string> names;
      for (const std::size_t place : key) {
        if (file_has(table.columns[place])) names.push_back(table.columns[place].name);
      }
      if (!key.empty() && names.size() == key.size()) return names;
    }
    return {};
  }

  void write_load(const std::vector<std::string>& found_key) {
    std::vector<OptionUse>& load = result_.load;
    load = {{"file", without_secrets(options_->file)},
            {"table", options_->table.empty() ? table_name_for(result_.file) : options_->table}};
    const std::vector<std::string> declared = declared_key();
    const std::vector<std::string>& key = declared.empty() ? found_key : declared;
    if (key.empty()) {
      advice_.ask("no ids, codes or dates tell the records apart; name a key, or is each record a new row?",
                  {{"mode", "append"}});
    } else if (std::ranges::none_of(key, [](const std::string& name) { return name.find(',') != std::string::npos; })) {
      load.push_back({"key", fmt::to_string(fmt::join(key, ","))});
    } else {
      for (const std::string& name : key) load.push_back({"key", '"' + name + '"'});
    }
    // A key that holds for one file may be chance, and the next file's repeats would then be dropped.
    if (declared.empty() && !key.empty()) load.push_back({"duplicates", "error"});
    if (!subject_->table) load.push_back({"create", ""});
    load.insert(load.end(), advice_.settings().begin(), advice_.settings().end());
    result_.questions = advice_.questions();
  }

  const InspectOptions* options_;
  const Subject* subject_;
  Advice advice_;
  Profile profile_;
  Inspection result_;
};

}  // namespace

void CountedProblem::add(const Problem& problem, std::uint64_t line) {
  if (count++ > 0) return;
  first = problem;
  first.line = line;
}

OptionGroups declare_inspect_options(InspectOptions& options) {
  LoadOptions unused;
  OptionGroups groups = declare_load_options(unused);
  for (OptionGroup& group : groups) {
    const bool is_about_reading = group.title == "Files" || group.title == "Values";
    std::erase_if(group.options, [&](const Option& option) {
      return !is_about_reading && option.name != "rename" && option.name != "ignore" && option.name != "type";
    });
    for (Option& option : group.options) {
      option.set = [&options, name = std::string(option.name)](const std::string& text) {
        options.settings.push_back({name, text});
      };
    }
  }
  std::erase_if(groups, [](const OptionGroup& group) { return group.options.empty(); });
  const auto set_table = [&options](const std::string& text) { options.table = text; };
  groups.insert(groups.begin(), {"Table", {{"table", "TABLE", "The table that the file is meant for.", set_table}}});
  return groups;
}

Inspection inspect(const InspectOptions& options, const RunOptions& run, const Context& context) {
  const CancellationScope scope(context.cancellation);
  const std::uint64_t memory = Budget::share(Resources::choose(run, 0, false).memory, 1, 0).cache;
  const std::vector<Part> parts = list_parts({options.file}, context.sources);
  if (parts.size() != 1) {
    throw setup_error("several-files"_code,
                      fmt::format("{} stands for {}", in_quotes(options.file), counted(parts.size(), "file")),
                      "inspect one of them");
  }
  const std::optional<Table> table = describe_table(options.table, run, context);
  const Subject subject{parts.front(), table, context.observer};
  Inspection inspection = Inspector(options, subject).run(memory);
  if (!run.database.empty() && !table) {
    inspection.notices.push_back({"no-table"_code, fmt::format("there is no table {} yet", in_quotes(options.table))});
  }
  inspection.command = command_text(inspection.load, run.database.empty() ? "" : describe_database(run.database).name);
  spell_options_in(inspection.bad_rows.first, context.spell_option);
  for (InspectedColumn& column : inspection.columns) spell_options_in(column.misfits.first, context.spell_option);
  return inspection;
}

}  // namespace upsert
