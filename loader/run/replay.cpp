#include "loader/run/replay.h"

#include <fmt/core.h>

#include <algorithm>
#include <deque>
#include <ranges>

#include "core/base/problem.h"
#include "core/base/text.h"
#include "dialects/registry.h"
#include "loader/planning/column_names.h"
#include "loader/records/log_table.h"
#include "loader/records/rejects.h"
#include "loader/records/run_files.h"
#include "loader/reports/json_output.h"
#include "loader/run/guards.h"
#include "loader/run/load_order.h"
#include "loader/run/replay_plan.h"

namespace upsert {
namespace {

using enum Operation;

/// One section on its way through the steps of a merge.
class SectionReplay {
 public:
  SectionReplay(Transaction& transaction, const Replay& replay, ChangesReader& reader, const Section& section,
                ReplayPlan plan, LoadReport& report, OtherMerges others)
      : transaction_(&transaction),
        replay_(&replay),
        section_(&section),
        report_(&report),
        feed_(reader, section, replay.direction, replay.file, plan),
        merge_(transaction, std::move(plan.plan), report, others) {}

  void match() {
    merge_.split_and_select(feed_);
    merge_.match();
    if (replay_->direction == Direction::Undo) check_all_is_seen();
    tell_what_stays();
    const Findings& conflicts = merge_.matched().conflicts;
    if (!replay_->skip_conflicts) {
      refuse_findings(conflicts, feed_.records(), [&](const Finding& conflict) {
        return feed_.locate(conflict.record,
                            {.message = describe(conflict), .hint = hint_for(conflicts), .line = conflict.line});
      });
    }
    for (const Finding& conflict : conflicts.first) {
      transaction_->report().notices.push_back("skipped: " + describe(conflict));
    }
  }

  void write(const std::vector<Operation>& operations) {
    const bool may_cascade = replay_->cascade || (section_->cascade && replay_->direction == Direction::Apply);
    if (std::ranges::count(operations, Delete) > 0) {
      check_deletes_can_be_undone(*transaction_, merge_);
      check_cascades(*transaction_, merge_, may_cascade, *report_);
    }
    merge_.write(operations);
    if (!merge_.bad_rows().empty()) throw_bad_rows(transaction_->pool().spool(), merge_, feed_);
  }

  Merge& merge() { return merge_; }

 private:
  std::string describe(const Finding& conflict) const {
    return fmt::format("table {} has changed since, at {}: {}", in_quotes(section_->table), conflict.key,
                       conflict.other);
  }

  std::string hint_for(const Findings& conflicts) const {
    std::string hint = "`skip-conflicts` would leave such rows and do the rest"_msg;
    if (conflicts.count < feed_.records()) return hint;
    return fmt::format("no row is as expected, so the file may be {}; {}",
                       replay_->direction == Direction::Undo ? "already undone, or never applied" : "already applied",
                       hint);
  }

  void check_all_is_seen() const {
    const std::vector<Column>& columns = merge_.plan().table.columns;
    const auto hidden = std::ranges::find(columns, false, &Column::readable);
    if (hidden == columns.end() || merge_.unwritten().deletes.empty()) return;
    throw Failure(
        ErrorKind::Guard,
        fmt::format("this role may not read column {} of table {}, so it cannot tell whether the inserted rows "
                    "have been edited",
                    in_quotes(hidden->name), in_quotes(section_->table)),
        "undo the load as a role that may read the whole table");
  }

  void tell_what_stays() {
    if (replay_->direction != Direction::Undo) return;
    const std::string table = in_quotes(section_->table);
    std::vector<std::string>& notices = transaction_->report().notices;
    if (section_->changes > 0 && (!merge_.plan().table.plain || (section_->cascade && feed_.recorded_deletes()))) {
      notices.push_back(
          fmt::format("what a trigger or a cascade of table {} did to other rows is beyond an undo", table));
    }
    if (!section_->made.definition.columns.empty()) {
      notices.push_back(fmt::format("{} {}, which the load made, will stay",
                                    section_->made.new_table ? "table" : "the new columns of table", table));
    }
  }

  Transaction* transaction_;
  const Replay* replay_;
  const Section* section_;
  LoadReport* report_;
  ReplayFeed feed_;
  Merge merge_;
};

class ReplayRun {
 public:
  ReplayRun(Transaction& transaction, const Replay& replay, const Part& part, RunFiles& outputs)
      : transaction_(&transaction),
        replay_(&replay),
        part_(&part),
        file_(part.open()),
        reader_(*file_),
        outputs_(&outputs) {}

  // A job's parent keeps its rows until its children have let go of them. An undo mirrors that order, so the parent
  // gets its rows back first, and is otherwise restored last.
  void run() {
    const bool undoes = replay_->direction == Direction::Undo;
    outputs_->start_afresh();
    if (undoes) check_undoable();
    const std::vector<std::optional<Table>> tables = lock_tables();
    for (std::size_t i = 0; i < tables.size(); ++i) {
      const bool has_children = has_later_children(tables, i);
      SectionReplay& section = start(i, has_children);
      section.match();
      section.write(has_children && undoes ? std::vector{Insert} : section.merge().due_at_once());
    }
    reader_.expect_end();
    if (undoes && std::ranges::none_of(reader_.sections(), &Section::changes)) {
      transaction_->report().notices.push_back(replay_->file + ": it records no changes, so there is nothing to undo");
    }
    part_->check_unchanged(*file_);
    for (SectionReplay& section : std::views::reverse(sections_)) {
      // A branch must get its old parent back before the new one goes.
      if (section.merge().plan().table.cascades_to_itself()) section.write({Update});
      section.write({Delete, Update});
    }
    for (SectionReplay& section : sections_) section.merge().verify();
    outputs_->record_as(*file_);
    outputs_->publish_changes(*transaction_);
    for (std::size_t i = 0; i < tables.size(); ++i) record(i);
    transaction_->finish([this] { outputs_->publish_rejects(); });
  }

 private:
  void check_undoable() const {
    const ChangesHeader& header = reader_.header();
    for (const Section& section : header.sections) {
      if (header.version == 1 || section.identity != Identity::None || section.is_counted || section.changes == 0)
        continue;
      throw Failure(
          ErrorKind::Guard,
          fmt::format(
              "the role that appended to table {} could not read it, so its rows cannot be told from older ones",
              in_quotes(section.table)));
    }
    // A preview may have been applied anywhere.
    if (header.is_preview || replay_->other_database) return;
    const DatabaseIdentity here = transaction_->ask(Identify{});
    const auto differs = [](const std::string& recorded, const std::string& found) {
      return !recorded.empty() && !found.empty() && recorded != std::string_view(json_text(found));
    };
    // A version 1 file may name a link to the SQLite file.
    const bool is_named =
        header.version == 1 && describe_database(replay_->run.database).own_name == header.identity.name;
    if (is_named || (!differs(header.identity.place, here.place) && !differs(header.identity.name, here.name))) return;
    throw Failure(ErrorKind::Guard,
                  fmt::format("the load changed the database {}, and {} is another one", header.database,
                              transaction_->report().database),
                  "if this one is a copy of it, or it has been moved, give `other-database`"_msg);
  }

  bool makes_schema(const Section& section) const {
    return replay_->direction == Direction::Apply && !section.made.definition.columns.empty();
  }

  std::vector<std::optional<Table>> lock_tables() {
    std::vector<Transaction::Wanted> wanted;
    for (const Section& section : reader_.sections()) {
      wanted.push_back({section.table, makes_schema(section) && section.made.new_table,
                        [&](const Table& table) { return lock_for_replay(table, section); }});
      transaction_->report().loads.push_back({section.table, {replay_->file}});
    }
    return transaction_->lock_and_begin(wanted);
  }

  /// Makes what the previewed load would have made, unless it is there by now.
  Table provide_table(const Section& section) {
    if (!makes_schema(section)) return transaction_->describe_existing(section.table);
    const std::optional<Table> table = transaction_->ask(Describe{section.table});
    SchemaChange missing{!table, section.made.definition};
    if (!table) return change_schema(*transaction_, missing);
    const ColumnNames names(*table);
    std::erase_if(missing.definition.columns,
                  [&](const NewColumn& column) { return names.find(column.name).has_value(); });
    return missing.definition.columns.empty() ? *table : change_schema(*transaction_, missing);
  }

  /// No row can show that an append has been done since its preview, but the log can.
  void refuse_to_append_again(const Section& section, const Plan& plan) {
    if (!section.appends || section.changes == 0 || !replay_->run.log_table) return;
    Delivery delivery = section.delivery;
    LogTable(*transaction_, *replay_->run.log_table).pass_over_logged(plan, delivery);
    if (std::ranges::any_of(delivery.files, &DeliveredFile::is_loaded)) return;
    throw Failure(ErrorKind::Guard,
                  fmt::format("the log table shows that {} has got these files since", in_quotes(section.table)));
  }

  SectionReplay& start(std::size_t index, bool has_children) {
    const Section& section = reader_.sections()[index];
    ReplayPlan plan = plan_replay(*transaction_, provide_table(section), reader_.header(), section, replay_->direction);

    refuse_to_append_again(section, plan.plan);
    const bool may_cascade =
        index > 0 && (replay_->cascade || std::ranges::any_of(reader_.sections(), &Section::cascade));
    return sections_.emplace_back(*transaction_, *replay_, reader_, section, std::move(plan),
                                  transaction_->report().loads[index], OtherMerges{has_children, may_cascade});
  }

  void record(std::size_t index) {
    LoadReport& report = transaction_->report().loads[index];
    outputs_->preview(*transaction_, sections_[index].merge(), report);
    if (!replay_->run.log_table) return;
    LogTable(*transaction_, *replay_->run.log_table)
        .add(sections_[index].merge().plan(), reader_.sections()[index].delivery, report.counts);
  }

  Transaction* transaction_;
  const Replay* replay_;
  const Part* part_;
  std::shared_ptr<const File> file_;
  ChangesReader reader_;
  RunFiles* outputs_;
  std::deque<SectionReplay> sections_;
};

void open_and_replay(const Replay& replay, const Context& context, Report& report, RunFiles& outputs) {
  const std::vector<Part> parts = list_parts({replay.file}, context.sources);
  if (parts.size() > 1) {
    throw Failure(ErrorKind::Setup, fmt::format("\"{}\" matches several files", replay.file), "name one at a time");
  }
  const Part& part = parts.front();
  outputs.check_paths({&part.name(), 1}, {});
  const auto makes_table = [&](const Section& section) {
    return section.made.new_table && replay.direction == Direction::Apply;
  };
  const Transaction::Needs needs{part.size(), std::ranges::any_of(ChangesReader(*part.open()).sections(), makes_table)};
  Transaction::run(replay.run, needs, context, report,
                   [&](Transaction& transaction) { ReplayRun(transaction, replay, part, outputs).run(); });
}

}  // namespace

Report run_replay(const Replay& replay, const Context& context) {
  RunFiles outputs(replay.run, context);
  return outputs.close(
      report_of(replay.run, context, [&](Report& report) { open_and_replay(replay, context, report, outputs); }));
}

}  // namespace upsert
