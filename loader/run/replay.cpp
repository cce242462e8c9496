// An apply or an undo as work for the driver.
#include "loader/run/run.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "core/base/problem.h"
#include "core/base/text.h"
#include "core/plan/history.h"
#include "core/rows/bad_rows.h"
#include "dialects/registry.h"
#include "loader/planning/column_names.h"
#include "loader/records/log_table.h"
#include "loader/records/rejects.h"
#include "loader/records/run_files.h"
#include "loader/reports/json_output.h"
#include "loader/run/driver.h"
#include "loader/run/guards.h"
#include "loader/run/load_order.h"
#include "loader/run/replay_feed.h"
#include "loader/run/replay_plan.h"
#include "loader/run/replay_skips.h"

namespace upsert {
namespace {

std::string_view what_was_made(const SchemaChange& made) {
  if (made.new_table) return "table";
  return made.definition.widened.empty() ? "the new columns of table" : "the new or wider columns of table";
}

using enum Operation;

[[noreturn]] void start_over_with_skips() {
  throw RetryableError(RetryPolicy::PlanAnew, internal_error("more changes must be skipped"));
}

/// One section on its way through the steps of a merge.
class SectionReplay final : public TableRun {
 public:
  SectionReplay(Transaction& transaction, const Replay& replay, ChangesReader& reader, const Section& section,
                ReplayPlan plan, SchemaChange made, ReplaySkips& skips, LoadReport& report, const OtherMerges& others)
      : transaction_(&transaction),
        replay_(&replay),
        section_(&section),
        made_(std::move(made)),
        skips_(&skips),
        has_children_(others.has_children),
        feed_(reader, section, replay.direction, replay.file, plan, skips.changes()),
        merge_(transaction, std::move(plan.plan), report, others,
               replay.skip_conflicts ? Limit{.amount = 100, .is_percent = true} : Limit{}) {}

  // A job deletes a parent table's rows only after its child tables stop referring to them. An undo mirrors that order:
  // the parent gets its deleted rows back first, and its other changes are undone last.
  void run() override {
    match();
    if (transaction_->options().records_changes()) {
      recording_.emplace(*transaction_, merge_, plan_as_load(merge_.plan(), *section_),
                         feed_.presence_in_load(merge_.plan(), merge_.traits().presence));
    }
    write(has_children_ && replay_->direction == Direction::Undo ? std::vector{Insert} : merge_.immediate_operations());
  }

  void write_waiting_changes() override {
    // In a self-referencing table, a row must get its old parent back before its new parent is deleted.
    if (merge_.plan().table.cascades_to_itself()) write({Update});
    write({Delete, Update});
  }

  void record(RunFiles& outputs) override {
    if (section_->history) report_current_versions();
    if (!recording_) return;
    recording_->complete(merge_.written());
    outputs.record({&*recording_, &made_, may_cascade(), section_->delivery});
  }

  Merge& merge() override { return merge_; }
  const Delivery& delivery() const override { return section_->delivery; }

 private:
  void match() {
    merge_.split_and_select(feed_);
    if (section_->history && section_->bounds.empty() && merge_.report().rows_before)
      current_versions_ = count_current(merge_.spool(), merge_.plan(), all_runs(merge_.stored()), &Row::cells);
    merge_.match();
    if (replay_->direction == Direction::Undo) require_all_columns_visible();
    note_irreversible_effects();
    review_conflicts();
    review_unknown_values();
  }

  /// The observer hears of every conflict, and the report of the first.
  void review_conflicts() const {
    const std::uint64_t count = count_rows(merge_.matched().conflicts);
    const Hint hint = hint_for_conflicts(count);
    std::vector<Problem> first;
    for (BadRowReader rows(merge_.spool(), merge_.matched().conflicts);
         const std::optional<BadRow> row = rows.next();) {
      const std::string message =
          fmt::format("table {} has changed since, at {}", in_quotes(section_->table), row->problem.message);
      const Problem problem = replay_->skip_conflicts ? Problem{"conflict-skipped"_code, "skipped: " + message}
                                                      : Problem{row->problem.code, message, hint};
      const Problem located = feed_.locate(row->record, problem);
      transaction_->observer().refused(located);
      if (first.size() < ManyProblems::kListed) first.push_back(replay_->skip_conflicts ? problem : located);
    }
    if (count > 0 && !replay_->skip_conflicts) throw ManyProblems(ErrorKind::Guard, first, count, feed_.records());
    std::ranges::move(first, std::back_inserter(transaction_->report().notices));
  }

  /// A replay reads and writes all versions, but its sizes must be those of its load, which sees only the current ones.
  void report_current_versions() const {
    LoadReport& report = merge_.report();
    report.rows_before = report.rows_after = current_versions_;
    if (!current_versions_) return;
    for (const Operation operation : kOperations) {
      const SpoolRuns& written = merge_.written()[operation];
      *report.rows_after += count_current(merge_.spool(), merge_.plan(), written, &Row::cells);
      *report.rows_after -= count_current(merge_.spool(), merge_.plan(), written, &Row::before);
    }
  }

  bool may_cascade() const { return replay_->cascade || (section_->cascade && replay_->direction == Direction::Apply); }

  void review_unknown_values() const {
    if (feed_.unknown_columns().empty() || merge_.unwritten().rows() == 0) return;
    std::vector<std::string> names;
    std::vector<OptionValue> flags;
    for (const std::size_t column : feed_.unknown_columns()) {
      flags.push_back({"no-compare", names.emplace_back(merge_.plan().columns[column].name())});
    }
    const std::string unknown = fmt::format("what a default, a trigger or the time of the apply gives {} of table {}",
                                            list_of_names(names), in_quotes(section_->table));
    if (replay_->direction == Direction::Undo) {
      throw Failure(ErrorKind::Guard, "unknown-values"_code,
                    fmt::format("this file does not know {}, so an undo could not see a later edit", unknown),
                    {"if the apply recorded its changes, undo that file",
                     offer_together(flags, "or give {}, which loses any such edit")});
    }
    if (replay_->run.records_changes()) return;
    transaction_->report().notices.push_back(
        {"undo-will-refuse"_code,
         fmt::format(
             "an undo from this file will be refused, because it does not know {}; an apply's `changes` records that"_msg,
             unknown)});
  }

  void write(const std::vector<Operation>& operations) {
    if (std::ranges::count(operations, Delete) > 0) {
      check_deletes_can_be_undone(*transaction_, merge_);
      check_cascades(*transaction_, merge_, may_cascade(), merge_.report());
    }
    merge_.write(operations);
    if (merge_.bad_rows().empty()) return;
    const Spool& spool = transaction_->pool().spool();
    const bool are_clashes = ReplaySkips::are_clashes(spool, merge_);
    if (are_clashes && replay_->skip_conflicts && skips_->add_bad_rows(spool, merge_)) start_over_with_skips();
    throw_bad_rows(*transaction_, merge_, feed_, are_clashes && !replay_->skip_conflicts ? offer_to_skip() : Hint());
  }

  static Hint offer_to_skip() { return offer({"skip-conflicts"}, "{} would leave such rows and do the rest"); }

  Hint hint_for_conflicts(std::uint64_t count) const {
    Hint skip = offer_to_skip();
    if (count < feed_.records()) return skip;
    const char* state = replay_->direction == Direction::Undo ? "already undone, or never applied" : "already applied";
    return {fmt::format("no row is as expected, so the file may be {}", state), skip};
  }

  void require_all_columns_visible() const {
    const Table& table = merge_.plan().table;
    if (table.hides_columns && table.whole_rows_address.empty() && !merge_.unwritten().deletes.empty()) {
      throw Failure(
          ErrorKind::Guard, "beyond-undo"_code,
          fmt::format("view {} hides some columns, so an undo cannot tell whether the inserted rows have been edited",
                      in_quotes(section_->table)),
          "delete those rows with SQL; a load into the table behind the view can be undone");
    }
    const std::vector<Column>& columns = table.columns;
    const auto hidden = std::ranges::find(columns, false, &Column::readable);
    if (hidden == columns.end() || merge_.unwritten().deletes.empty()) return;
    throw Failure(
        ErrorKind::Guard, "beyond-undo"_code,
        fmt::format("this role may not read column {} of table {}, so it cannot tell whether the inserted rows "
                    "have been edited",
                    in_quotes(hidden->name), in_quotes(section_->table)),
        "undo the load as a role that may read the whole table");
  }

  void note_irreversible_effects() {
    if (replay_->direction != Direction::Undo) return;
    const std::string table = in_quotes(section_->table);
    Notices& notices = transaction_->report().notices;
    if (section_->changes > 0 && (!merge_.plan().table.plain || (section_->cascade && feed_.recorded_deletes()))) {
      notices.push_back(
          {"beyond-undo"_code,
           fmt::format("what a trigger or a cascade of table {} did to other rows is beyond an undo", table)});
    }
    if (!section_->made.definition.changes_nothing()) {
      notices.push_back({"beyond-undo"_code,
                         fmt::format("{} {}, which the load made, will stay", what_was_made(section_->made), table)});
    }
  }

  Transaction* transaction_;
  const Replay* replay_;
  const Section* section_;
  SchemaChange made_;
  ReplaySkips* skips_;
  bool has_children_;
  ReplayFeed feed_;
  Merge merge_;
  std::optional<std::uint64_t> current_versions_;  ///< Before any write, if they are all known.
  std::optional<Recording> recording_;             ///< Only in a run that records its changes.
};

class ReplayWork final : public Work {
 public:
  explicit ReplayWork(const Replay& replay) : replay_(&replay) {}

  Acquired acquire(const Context& context, Report& /*report*/) override {
    std::vector<Part> parts = list_parts({replay_->file}, context.sources);
    if (parts.size() > 1) {
      throw setup_error("several-files"_code, fmt::format("\"{}\" matches several files", replay_->file),
                        "name one at a time");
    }
    part_.emplace(std::move(parts.front()));
    return {{part_->name()}};
  }

  Transaction::Needs needs() const override {
    const auto makes_table = [&](const Section& section) { return makes_schema(section) && section.made.new_table; };
    return {part_->size(), std::ranges::any_of(ChangesReader(*part_->open()).sections(), makes_table)};
  }

  std::vector<Transaction::TableToLock> start_attempt(Transaction& transaction) override {
    reader_.reset();
    file_ = part_->open();
    reader_.emplace(*file_);
    if (replay_->direction == Direction::Undo) check_undoable();
    // Unless the client says otherwise, a preview may be applied anywhere, and may have been.
    const bool undoes_commit = replay_->direction == Direction::Undo && !reader_->header().is_preview;
    if (replay_->same_database || (undoes_commit && !replay_->other_database)) check_database(transaction);
    std::vector<Transaction::TableToLock> wanted;
    for (const Section& section : reader_->sections()) {
      wanted.push_back({section.table, makes_schema(section) && section.made.new_table,
                        [&](const Table& table) { return lock_for_replay(table, section); }});
      transaction.report().loads.push_back({section.table, {replay_->file}});
    }
    return wanted;
  }

  /// The sections are in the order in which their loads ran, and the file can only be read in that order.
  std::vector<ScheduledLoad> schedule(std::span<const std::optional<Table>> tables,
                                      const std::set<std::size_t>& /*failed_starts*/) const override {
    require_columns_to_overlook(tables);
    std::vector<ScheduledLoad> schedule(tables.size());
    for (std::size_t i = 0; i < tables.size(); ++i) schedule[i] = {i, has_later_children(tables, i)};
    return schedule;
  }

  bool has_input() const override {
    return std::ranges::any_of(reader_->sections(),
                               [](const Section& each) { return each.changes > 0 || !each.delivery.files.empty(); });
  }

  std::unique_ptr<TableRun> plan(Transaction& transaction, const ScheduledLoad& scheduled,
                                 const TableRuns& earlier) override {
    const Section& section = reader_->sections()[scheduled.load];
    SchemaChange made;
    ReplayPlan plan =
        plan_replay(transaction, provide_table(transaction, section, made), reader_->header(), section, *replay_);
    refuse_to_append_again(transaction, section, plan.plan);
    const bool may_cascade =
        !earlier.empty() && (replay_->cascade || std::ranges::any_of(reader_->sections(), &Section::cascade));
    return std::make_unique<SectionReplay>(
        transaction, *replay_, *reader_, section, std::move(plan), std::move(made), skips_[scheduled.load],
        transaction.report().loads[scheduled.load],
        OtherMerges{.has_children = scheduled.has_children, .may_cascade = may_cascade, .earlier = merges_of(earlier)});
  }

  void finish_reading(Transaction& transaction, const TableRuns& tables) override {
    reader_->expect_end();
    bool skips_more = false;
    for (std::size_t i = 0; i < tables.size(); ++i) {
      for (const auto& child : tables)
        skips_more |= skips_[i].add_deletes_of_parents(transaction.pool().spool(), tables[i]->merge(), child->merge());
    }
    if (skips_more) start_over_with_skips();
    if (replay_->direction == Direction::Undo && std::ranges::none_of(reader_->sections(), &Section::changes)) {
      transaction.report().notices.push_back(
          {"no-changes"_code, "it records no changes, so there is nothing to undo", {}, replay_->file});
    }
    part_->check_unchanged(*file_);
  }

 private:
  void check_undoable() const {
    const ChangesHeader& header = reader_->header();
    for (const Section& section : header.sections) {
      if (header.version == 1 || section.identity != Identity::None || section.is_counted || section.changes == 0)
        continue;
      throw Failure(
          ErrorKind::Guard, "beyond-undo"_code,
          fmt::format(
              "the role that appended to table {} could not read it, so its rows cannot be told from older ones",
              in_quotes(section.table)));
    }
  }

  void check_database(Transaction& transaction) const {
    const ChangesHeader& header = reader_->header();
    const DatabaseIdentity here = transaction.ask(Identify{});
    const auto differs = [](const std::string& recorded, const std::string& found) {
      return !recorded.empty() && !found.empty() && recorded != std::string_view(json_text(found));
    };
    // A version 1 file may name a link to the SQLite file.
    const bool is_named =
        header.version == 1 && describe_database(replay_->run.database).own_name == header.identity.name;
    if (is_named || (!differs(header.identity.place, here.place) && !differs(header.identity.name, here.name))) return;
    throw Failure(ErrorKind::Guard, "other-database"_code,
                  fmt::format("the {} the database {}, and {} is another one",
                              header.is_preview ? "preview was of" : "load changed", header.database,
                              transaction.report().database),
                  offer({"other-database"}, "if this one is a copy of it, or it has been moved, give {}"));
  }

  bool makes_schema(const Section& section) const {
    return replay_->direction == Direction::Apply && !section.made.definition.changes_nothing();
  }

  /// Creates the table or columns that the previewed load would have created, unless they exist by now.
  Table provide_table(Transaction& transaction, const Section& section, SchemaChange& made) const {
    if (!makes_schema(section)) return transaction.describe_existing(section.table);
    const std::optional<Table> table = transaction.describe(section.table);
    made = {!table, section.made.definition};
    if (!table) return change_schema(transaction, made);
    const ColumnNames names(*table);
    std::erase_if(made.definition.columns,
                  [&](const NewColumn& column) { return names.find(column.name).has_value(); });
    return made.definition.changes_nothing() ? *table : change_schema(transaction, made);
  }

  void require_columns_to_overlook(std::span<const std::optional<Table>> tables) const {
    for (const std::string& name : replay_->not_compared) {
      const auto has_it = [&](const std::optional<Table>& table) { return table && ColumnNames(*table).find(name); };
      if (std::ranges::any_of(tables, has_it)) continue;
      throw setup_error("no-column"_code,
                        fmt::format("`no-compare`: no table of this file has a column {}"_msg, in_quotes(name)));
    }
  }

  /// The table's rows cannot show that an append has been done since its preview, but the log table can.
  void refuse_to_append_again(Transaction& transaction, const Section& section, const Plan& plan) const {
    if (!section.appends || section.changes == 0 || !replay_->run.log_table) return;
    Delivery delivery = section.delivery;
    LogTable(transaction, *replay_->run.log_table).pass_over_logged(identity_of(plan), delivery);
    if (std::ranges::all_of(delivery.files, &DeliveredFile::is_loaded)) return;
    throw Failure(
        ErrorKind::Guard, "already-loaded"_code,
        fmt::format("the log table shows that {} has got some of these files since", in_quotes(section.table)));
  }

  const Replay* replay_;
  std::optional<Part> part_;
  std::shared_ptr<const File> file_;
  std::optional<ChangesReader> reader_;
  std::map<std::size_t, ReplaySkips> skips_;  ///< By section.
};

}  // namespace

Report run_replay(const Replay& replay, const Context& context) {
  ReplayWork work(replay);
  return drive(work, replay.run, context);
}

}  // namespace upsert
