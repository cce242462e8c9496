#include "loader/run/load.h"

#include <fmt/format.h>

#include "core/base/problem.h"
#include "core/base/text.h"
#include "loader/records/rejects.h"
#include "loader/reports/report.h"
#include "loader/run/conflicts.h"
#include "loader/run/guards.h"
#include "loader/run/once.h"

namespace upsert {

Load::Load(Transaction& transaction, const LoadOptions& options, std::span<const Part> parts,
           std::span<const Part> base, PlannedLoad planned, LoadReport& report, const OtherMerges& others)
    : transaction_(&transaction),
      options_(&options),
      report_(&report),
      made_(planned.made),
      feed_(options, parts, planned, transaction.options().batch_size, transaction.report().notices),
      base_(options, base, planned, transaction.options().batch_size, base_notices_),
      merge_(transaction, std::move(planned.plan), report, others, options.max_rejects.value_or(Limit{})) {
  report.table = merge_.plan().table.name;
  report.changes_schema = !made_.definition.changes_nothing();
}

void Load::identify_files(std::span<const Part> parts, Delivery delivery) {
  delivery_ = std::move(delivery);
  gives_column_ = folders_that_count(merge_.plan().table, *options_, parts);
  feed_.pass_over(delivery_);
}

void Load::run() {
  split();
  if (merge_.gave_up()) refuse_bad_rows();
  merge_.match();
  placeholders_.check(merge_);
  review_match();
  if (transaction_->options().records_changes()) recording_.emplace(*transaction_, merge_);
  write(merge_.immediate_operations());
}

void Load::split() {
  if (merge_.plan().has_base) {
    merge_.split_base(base_);
    if (!merge_.bad_rows().empty()) throw_bad_rows(*transaction_, merge_, base_, "the base must have no bad rows");
  }
  merge_.split_and_select(feed_);
  Notices& notices = transaction_->report().notices;
  for (const Notice& notice : base_notices_) {  // Most are true of the edited file too, and need not be told twice.
    if (std::ranges::count(notices, notice.message, &Notice::message) == 0) notices.push_back(notice);
  }
}

void Load::write_waiting_changes() {
  if (!merge_.unwritten().deletes.empty()) write({Operation::Delete});
}

void Load::review_match() const {
  note_differing_repeats();
  const RunOptions& run = transaction_->options();
  if (options_->history && !options_->as_of && run.intent != Intent::Commit && run.records_changes()) {
    transaction_->report().notices.push_back(
        {"history-keeps-preview-time"_code, "if this preview is applied, its versions keep the time of the preview"});
  }
  if (merge_.trimmed_cells() > 0) {
    transaction_->report().notices.push_back(
        {"spaces-trimmed"_code, "outer spaces were trimmed from " + counted(merge_.trimmed_cells(), "cell"),
         offer({"keep-spaces"}, "{} would keep them")});
  }
  if (const std::uint64_t kept = merge_.matched().empty_texts_kept; kept > 0) {
    transaction_->report().notices.push_back(
        {"empty-text-kept"_code,
         fmt::format("empty text was left in {} where the file's cell is empty", counted(kept, "cell")),
         offer({"null", ""}, "{} would store NULL")});
  }
  if (const std::uint64_t kept = merge_.matched().doubles_kept; kept > 0) {
    transaction_->report().notices.push_back(
        {"digits-kept"_code, fmt::format("the stored number was left in {} where the file has only its first 15 digits",
                                         counted(kept, "cell"))});
  }
  if (const std::uint64_t kept = merge_.matched().resaved_cells; kept > 0) {
    transaction_->report().notices.push_back(
        {"resaved-numbers"_code,
         fmt::format("the stored value was left in {} where the file only lacks the base's outer zeros or last digits, "
                     "as after a spreadsheet has saved it",
                     counted(kept, "cell")),
         "to make such an edit, send out a workbook"});
  }
  const Plan& plan = merge_.plan();
  if (plan.has_base) guard([&] { review_conflicts(*transaction_, merge_, feed_, base_, options_->skip_conflicts); });
  guard([&] {
    check_guards(*options_, merge_, feed_, plan.key_is_unique && transaction_->table_existed(plan.table.id));
  });
  // An unreadable key would make a sync delete that record's row, so the run stops here. With other bad rows it still
  // writes, so that it also finds the rows that the database refuses.
  if (options_->rules().deletes_missing_rows() && merge_.unreadable_keys() > 0) refuse_bad_rows();
}

void Load::write(const std::vector<Operation>& operations) {
  if (std::ranges::count(operations, Operation::Delete) > 0) {
    guard([&] {
      check_deletes_can_be_undone(*transaction_, merge_);
      check_cascades(*transaction_, merge_, options_->cascade, *report_);
    });
  }
  merge_.write(operations);
  // A write that passes has shown that every row has a partition. Rows that may be set aside count one by one.
  const bool is_in_doubt = transaction_->options().intent == Intent::Read || merge_.rows_were_refused();
  if (is_in_doubt && std::ranges::count(operations, Operation::Insert) > 0 && !options_->max_rejects &&
      !merge_.transaction_ended())
    check_partitions(*transaction_, merge_, feed_);
  refuse_bad_rows();
}

// Bad rows are reported in place of a guard's refusal, because they may be its cause.
void Load::guard(const std::function<void()>& check) const {
  try {
    check();
  } catch (const Failure& failure) {
    if (failure.kind() == ErrorKind::Guard || failure.kind() == ErrorKind::BadFile) refuse_bad_rows();
    if (failure.kind() == ErrorKind::Guard && transaction_->options().intent != Intent::Commit) {
      show_refused_changes();
    }
    throw;
  }
}

void Load::show_refused_changes() const {
  merge_.preview(merge_.matched().changes);
  if (!transaction_->options().changes_descriptor) return;
  Recording recording(*transaction_, merge_);
  recording.complete(merge_.matched().changes);
  share_changes(*transaction_, {{RecordedLoad{&recording, &made_}}});
}

void Load::refuse_bad_rows() const {
  if (merge_.bad_rows().empty()) return;
  const Spool& spool = transaction_->pool().spool();
  std::optional<std::string> objection;
  if (options_->max_rejects) {
    objection = why_not_set_aside(spool, *options_->max_rejects, merge_);
    if (!objection) return;
  }
  // Check deferred constraints now, so that the rows which they refuse are listed too.
  if (merge_.written().rows() > 0 && !merge_.transaction_ended() && !merge_.gave_up()) transaction_->check_deferred();
  throw_bad_rows(*transaction_, merge_, feed_, objection.value_or(""));
}

void Load::record(RunFiles& outputs) {
  if (recording_) {
    recording_->complete(merge_.written());
    outputs.record({&*recording_, &made_, options_->cascade, delivery_});
  }
  // A rerun that skips all its files must not overwrite the first run's rejects.
  if (!options_->rejects || !feed_.has_parts()) return;
  write_rejects(*transaction_, merge_.bad_rows(), feed_, gives_column_, outputs.add_rejects(*options_->rejects));
}

void Load::note_differing_repeats() const {
  constexpr std::size_t kMostTold = 5;
  if (options_->rules().has_markers()) return;  // A change feed has a record for each change of a key.
  const Findings& repeats = merge_.matched().differing_repeats;
  Notices& notices = transaction_->report().notices;
  for (const Finding& repeat : std::span(repeats.first).first(std::min(repeats.first.size(), kMostTold))) {
    Notice notice =
        feed_.locate(repeat.record, {.code = "repeats-differ"_code,
                                     .message = fmt::format("repeats the key {} of line {}", repeat.key, repeat.other),
                                     .line = repeat.line,
                                     .cited_record = repeat.other_record});
    notice.message += " with other values";
    notices.push_back(std::move(notice));
  }
  if (repeats.count <= kMostTold) return;
  notices.push_back(
      {"repeats-differ"_code, fmt::format("{} more of the repeats have other values", repeats.count - kMostTold),
       options_->expects_repeats()
           ? Hint()
           : offer({"duplicates", "error"}, "the key may be short of a column, and {} would refuse them")});
}

}  // namespace upsert
