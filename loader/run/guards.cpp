#include "loader/run/guards.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "core/base/problem.h"
#include "core/base/text.h"
#include "core/plan/plan.h"
#include "loader/run/guard_refusals.h"
#include "loader/run/overlap.h"
#include "workers/steps/version_order.h"

namespace upsert {
namespace {

std::string share_of(std::uint64_t count, std::uint64_t whole) {
  return fmt::format("{} of {} ({:.1f}%)", count, counted(whole, "row"),
                     100.0 * static_cast<double>(count) / static_cast<double>(whole));
}

std::string describe_effect(const CascadeEffect& effect) {
  std::vector<std::string> parts;
  if (effect.deleted > 0) parts.push_back(counted(effect.deleted, "row") + " deleted");
  if (effect.altered > 0) parts.push_back(counted(effect.altered, "row") + " altered");
  if (effect.is_unknown) parts.emplace_back("rows that cannot be counted");
  return fmt::to_string(fmt::join(parts, ", "));
}

Hint hint_for_look_alike(const LoadOptions& options, const std::vector<Difference>& differences) {
  const auto is_only = [&](Difference difference) { return differences == std::vector{difference}; };
  Hint hint = "if it is the same key, spell it in the file as it is stored";
  if (is_only(Difference::OuterSpaces) && options.keep_spaces)
    hint += offer(left_out("keep-spaces"), "or leave out {}");
  if (is_only(Difference::LeadingZeros))
    hint = "if it is the same key, have the file's column saved as text, so that it keeps its zeros";
  if (is_only(Difference::EmptyForNull))
    hint = "if it is the same key, write \"\" for empty text, and nothing for NULL";
  return hint += offer({"exact-keys"}, "if they really are different keys, give {}");
}

void check_cut_values(const Matched& matched, const FileFeed& feed) {
  refuse_findings(matched.cut_values, feed.records(), [&](const Finding& finding) {
    return feed.locate(finding.record, {.code = "no-line-end"_code,
                                        .message = fmt::format(
                                            "the last line has no line end, so the file may be cut, and at {} its {}",
                                            finding.key, finding.other),
                                        .hint = offer({"whole"}, "if the file is whole, give {}"),
                                        .line = finding.line});
  });
}

void check_cut_markers(const Matched& matched, const FileFeed& feed) {
  refuse_findings(matched.cut_markers, feed.records(), [&](const Finding& finding) {
    return feed.locate(
        finding.record,
        {.code = "no-line-end"_code,
         .message =
             fmt::format("the last line has no line end, so its key may be cut, and it would delete {}", finding.key),
         .hint = offer({"whole"}, "if the file is whole, give {}"),
         .line = finding.line});
  });
}

void check_history(const Merge& merge, const FileFeed& feed) {
  const Plan& plan = merge.plan();
  if (const Findings& others = merge.matched().other_ends; others.count > 0) {
    const Finding& other = others.first.front();
    const Value end = decode_cell(plan.columns[plan.history.value().to].constant);
    throw Failure(
        ErrorKind::Guard, "other-history-end"_code,
        fmt::format("the version of {} ends in {}, but the load takes only those that end in {} for current", other.key,
                    other.other.empty() ? "NULL" : other.other, end.is_null() ? "NULL" : to_text(end)),
        other.other.empty() ? offer(left_out("history-end"), "leave out {}")
                            : offer({"history-end", other.other}, "give {}"));
  }
  refuse_findings(merge.matched().late_changes, feed.records(), [&](const Finding& finding) {
    const std::string time = to_text(decode_cell(plan.columns[plan.history.value().from].constant));
    return feed.locate(finding.record > 0 ? std::optional(finding.record) : std::nullopt,
                       {.code = "late-change"_code,
                        .message = fmt::format("the history of {} goes on to {}, so it cannot change at {}",
                                               finding.key, finding.other, time),
                        .hint = offer(any_value("as-of"), "load files in the order of their times, or give a later {}"),
                        .line = finding.line});
  });
}

/// With no unique index to vouch for the key, many repeated keys probably mean that the key lacks a column.
void check_repeats(const LoadOptions& options, const Findings& repeats, const FileFeed& feed) {
  constexpr std::uint64_t kFewRepeats = 10;
  if (options.expects_repeats() || repeats.count <= kFewRepeats || repeats.count * 100 <= feed.records()) return;
  const Finding& first = repeats.first.front();
  throw Failure(
      ErrorKind::Guard,
      feed.locate(first.record, {.code = "many-repeats"_code,
                                 .message = fmt::format(
                                     "{} of {} repeat a key with other values, so the key may be short of a column; "
                                     "this one repeats {} of line {}",
                                     repeats.count, counted(feed.records(), "record"), first.key, first.other),
                                 .hint = {offer(any_value("key"), "add the missing column to {}"),
                                          offer({"duplicates", "last"}, "or choose among repeats with {}"),
                                          offer({"duplicates", "first"}, "or {}"), offer(any_value("newer"), "or {}")},
                                 .line = first.line,
                                 .cited_record = first.other_record}));
}

void check_late_snapshot(const Plan& plan, const Matched& matched) {
  std::vector<Value> deleted;
  std::vector<Value> record;
  decode_cells(matched.newest_delete, deleted);
  decode_cells(matched.newest_record, record);
  if (matched.counts.skipped == 0 || deleted.empty()) return;
  record.resize(deleted.size());
  if (!std::is_gt(VersionOrder(plan).compare(deleted, record))) return;
  const std::size_t column = plan.newer.front();
  throw Failure(
      ErrorKind::Guard, "late-snapshot"_code,
      fmt::format("the file looks older than the table: the sync would skip {} as older, and delete a row whose "
                  "{} is {}, which is newer than every record",
                  counted(matched.counts.skipped, "record"), in_quotes(plan.columns[column].name()),
                  to_text(deleted[column])),
      offer({"max-deletes", std::to_string(matched.counts.deletes)}, "if the file is the latest, give {}"));
}

void check_multiple_matches(const Matched& matched, const FileFeed& feed) {
  refuse_findings(matched.multiple_matches, feed.records(), [&](const Finding& finding) {
    return feed.locate(
        finding.record,
        {.code = "multiple-matches"_code,
         .message = fmt::format("the key {} matches several rows of the table", finding.key),
         .hint = offer({"multiple-matches", "all"}, "the key may be short of a column; {} would update each row"),
         .line = finding.line});
  });
}

void check_look_alikes(const LoadOptions& options, const Matched& matched, const FileFeed& feed) {
  refuse_findings(matched.look_alikes, feed.records(), [&](const Finding& finding) {
    return feed.locate(finding.record,
                       {.code = "look-alike-key"_code,
                        .message = fmt::format("the new key {} looks like the stored key {}: they differ only in {}",
                                               finding.key, finding.other, describe_differences(finding.differences)),
                        .hint = hint_for_look_alike(options, finding.differences),
                        .line = finding.line});
  });
}

void check_rounded_keys(const Matched& matched, const FileFeed& feed) {
  refuse_findings(matched.rounded_keys, feed.records(), [&](const Finding& finding) {
    return feed.locate(finding.record,
                       {.code = "rounded-key"_code,
                        .message = fmt::format("the key {} looks like the stored key {}, rounded to 15 digits",
                                               finding.key, finding.other),
                        .hint = "have the file written with all 17 digits of its numbers",
                        .line = finding.line});
  });
}

/// With no key, a changed row is a delete and an insert, so only the shrinking counts.
std::uint64_t rows_lost_by(const Merge* merge) {
  const Counts& counts = merge->matched().counts;
  return counts.deletes - (merge->plan().keyless ? std::min(counts.deletes, counts.inserts) : 0);
}

void check_own_deletes(const LoadOptions& options, const Merge& merge) {
  if (!options.is_of_pattern) check_max_deletes(options, std::array{&merge});
}

void check_empty_snapshot(const LoadOptions& options, std::uint64_t deletes, const FileFeed& feed) {
  if (feed.records() == 0 && !options.expect_rows && options.scope_groups.empty() && !options.from_db) {
    throw Failure(ErrorKind::Guard, "empty-sync"_code,
                  fmt::format("the file has no records, so the sync would delete all {}", counted(deletes, "row")),
                  offer({"expect-rows", "0"}, "if that is meant, give {}"));
  }
}

void check_unread_sheets(const FileFeed& feed) {
  if (!feed.unread_sheets().empty()) throw Failure(ErrorKind::Guard, feed.unread_sheets());
}

void check_cut_snapshot(const LoadOptions& options, std::uint64_t deletes, const FileFeed& feed) {
  if (deletes > 0 && feed.possibly_cut_file() != nullptr && !options.max_deletes && !options.expect_rows) {
    throw Failure(
        ErrorKind::Guard,
        Problem{"no-line-end"_code,
                fmt::format("the last line has no line end, so the file may be cut, and the sync would delete {}",
                            counted(deletes, "row")),
                {offer({"whole"}, "if the file is whole, give {}"), offer(any_value("expect-rows"), "or {}"),
                 offer({"max-deletes", std::to_string(deletes)}, "or {}")},
                feed.possibly_cut_file()->name()});
  }
}

/// Two snapshots together would keep every row that has gone between them.
void check_overlap(const Merge& merge, const FileFeed& feed) {
  if (feed.files().size() < 2 || merge.matched().counts.duplicates == 0) return;
  std::vector<std::uint64_t> records_before;
  for (const ReadFile& file : feed.files()) records_before.push_back(file.records_before);
  const std::optional<Overlap> overlap = find_overlap(merge.spool(), merge.records(), records_before);
  if (!overlap) return;
  const ReadFile& earlier = feed.files()[overlap->earlier];
  const ReadFile& later = feed.files()[overlap->later];
  const bool is_one_workbook = earlier.part->name() == later.part->name();
  Hint hint = is_one_workbook ? Hint("if each is a snapshot, read only one")
                              : offer({"latest"}, "if each is a snapshot, give {} to read only the last");
  hint += offer({"duplicates", "last"}, "if they are parts of one, give {}");
  throw Failure(
      ErrorKind::Guard, "overlapping-files"_code,
      fmt::format(
          "{} and {} share {}, which is most of them, so the sync would keep rows that only the earlier one has",
          is_one_workbook ? "sheet " + in_quotes(earlier.sheet) : earlier.part->name(),
          is_one_workbook ? "sheet " + in_quotes(later.sheet) : later.part->name(),
          counted(overlap->shared_keys, "key")),
      hint);
}

void check_sync(const LoadOptions& options, const Merge& merge, const FileFeed& feed, GuardRefusals& refusals) {
  const Matched& matched = merge.matched();
  const std::uint64_t deletes = matched.counts.deletes - matched.counts.markers;
  refusals.check([&] { check_empty_snapshot(options, deletes, feed); });
  refusals.check([&] { check_unread_sheets(feed); });
  if (!options.newer.empty() && !options.max_deletes)
    refusals.check([&] { check_late_snapshot(merge.plan(), matched); });
  refusals.check([&] { check_own_deletes(options, merge); });
  refusals.check([&] { check_cut_snapshot(options, deletes, feed); });
}

void check_max_changes(const LoadOptions& options, const Matched& matched) {
  const std::uint64_t touched = count_rows(matched.changes.updates) + count_rows(matched.changes.deletes);
  const std::uint64_t stored =
      std::max(matched.live_rows, touched);  // Rows that were marked as deleted may be touched too.
  if (options.max_changes && options.max_changes->is_exceeded_by(touched, stored)) {
    throw Failure(ErrorKind::Guard, "many-changes"_code,
                  fmt::format("the load would change or delete {}, which is more than `max-changes` {}"_msg,
                              options.max_changes->is_percent ? share_of(touched, stored) : counted(touched, "row"),
                              options.max_changes->text),
                  offer({"max-changes", std::to_string(touched)}, "if that is meant, give {}"));
  }
}

}  // namespace

void check_max_deletes(const LoadOptions& options, std::span<const Merge* const> merges) {
  constexpr std::uint64_t kFewDeletes = 10;
  const bool is_sync = options.rules().deletes_missing_rows();
  if (!is_sync && !options.max_deletes) return;
  const Limit limit = options.max_deletes.value_or(Limit{10, true, "10%"});
  std::uint64_t lost = 0;
  std::uint64_t markers = 0;
  std::uint64_t live = 0;
  for (const Merge* merge : merges) {
    lost += rows_lost_by(merge);
    markers += merge->matched().counts.markers;
    live += merge->matched().live_rows;
  }
  // A marker says in so many words that its row is to go, so only a stated limit counts it.
  const std::uint64_t doubted = lost - (options.max_deletes ? 0 : markers);
  if (!limit.is_exceeded_by(doubted, live) || (!options.max_deletes && doubted <= kFewDeletes)) return;

  const Merge* worst = std::ranges::max(merges, {}, rows_lost_by);
  std::string message =
      fmt::format("{} would {} {}, which is more than {}", is_sync ? "the sync" : "the load",
                  merges.size() == 1 && worst->plan().keyless ? "shrink the table by" : "delete",
                  is_sync || limit.is_percent ? share_of(lost, live) : counted(lost, "row"), limit.text);
  if (options.is_of_pattern) {
    message += fmt::format("; table {} would lose {}", in_quotes(worst->plan().table.name),
                           share_of(rows_lost_by(worst), std::max(worst->matched().live_rows, rows_lost_by(worst))));
  }
  throw Failure(ErrorKind::Guard, "many-deletes"_code, std::move(message),
                offer({"max-deletes", std::to_string(lost)}, "if the {1} is {2}, give {0}",
                      options.from_db ? "source" : "file", is_sync && !options.from_db ? "whole" : "right"));
}

void refuse_findings(const Findings& findings, std::uint64_t records,
                     const std::function<Problem(const Finding&)>& problem_of) {
  if (findings.count == 0) return;
  std::vector<Problem> problems;
  std::ranges::transform(findings.first, std::back_inserter(problems), problem_of);
  throw ManyProblems(ErrorKind::Guard, std::move(problems), findings.count, records);
}

void check_guards(const LoadOptions& options, const Merge& merge, const FileFeed& feed, bool key_was_unique) {
  const Matched& matched = merge.matched();
  const std::uint64_t records = feed.records() + (options.expect_rows ? feed.count_passed_over() : 0);
  if (options.expect_rows && *options.expect_rows != records) {
    throw Failure(
        ErrorKind::BadFile, "unexpected-count"_code,
        fmt::format("the load has {}, but `expect-rows` is {}"_msg, counted(records, "record"), *options.expect_rows));
  }
  GuardRefusals refusals;
  if (!options.multiple_matches) refusals.check([&] { check_multiple_matches(matched, feed); });
  refusals.check([&] { check_look_alikes(options, matched, feed); });
  refusals.check([&] { check_rounded_keys(matched, feed); });
  if (!key_was_unique) refusals.check([&] { check_repeats(options, matched.differing_repeats, feed); });
  refusals.check([&] { check_cut_values(matched, feed); });
  if (!options.max_deletes && !options.expect_rows) refusals.check([&] { check_cut_markers(matched, feed); });
  refusals.check([&] { check_history(merge, feed); });
  if (options.rules().deletes_missing_rows()) {
    if (!options.duplicates && options.newer.empty()) refusals.check([&] { check_overlap(merge, feed); });
    check_sync(options, merge, feed, refusals);
  } else if (options.max_deletes) {
    refusals.check([&] { check_own_deletes(options, merge); });
  }
  refusals.check([&] { check_max_changes(options, matched); });
  refusals.throw_if_any();
}

void check_cascades(Transaction& transaction, const Merge& merge, bool is_allowed, LoadReport& report) {
  const SpoolRuns& deletes = merge.unwritten().deletes;
  const Table& table = merge.plan().table;
  if (deletes.empty() || (table.cascades.empty() && !table.cascades_to_itself())) return;
  report.cascades =
      transaction.ask(FindCascades{merge.plan().write_spec(merge.traits().presence), deletes, transaction.pretended()});
  std::vector<Problem> problems;
  for (const CascadeEffect& effect : report.cascades) {
    const std::string deleting =
        fmt::format("deleting {} of table {}", counted(count_rows(deletes), "row"), in_quotes(table.name));
    if (is_allowed) {
      transaction.report().notices.push_back(
          {"cascade-done"_code,
           fmt::format("{} cascades into table {}: {}", deleting, in_quotes(effect.table), describe_effect(effect))});
    } else {
      problems.push_back(
          {"cascade"_code,
           fmt::format("{} {} cascade into table {}: {}", deleting, effect.is_unknown ? "might" : "would",
                       in_quotes(effect.table), describe_effect(effect)),
           offer({"cascade"}, "if that is meant, give {}")});
    }
  }
  if (!problems.empty()) throw Failure(ErrorKind::Guard, std::move(problems));
}

void check_partitions(Transaction& transaction, const Merge& merge, const Feed& feed) {
  const Changes& changes = merge.matched().changes;
  if (!merge.plan().table.exists || (changes.inserts.empty() && changes.updates.empty())) return;
  const MissingPartitions missing =
      transaction.ask(FindMissingPartitions{merge.plan().scan_spec(), changes, ManyProblems::kListed});
  if (missing.ranges == 0) return;
  std::vector<Problem> problems;
  problems.reserve(missing.by_record.size());
  for (const auto& [record, problem] : missing.by_record) problems.push_back(feed.locate(record, problem));
  throw ManyProblems(ErrorKind::BadFile, std::move(problems), missing.ranges, feed.records());
}

void check_deletes_can_be_undone(Transaction& transaction, const Merge& merge) {
  const Table& table = merge.plan().table;
  const RunOptions& options = transaction.options();
  if (!options.records_changes() || !table.hides_columns) return;
  const bool is_view = table.whole_rows_address.empty();
  for (SpoolReader rows(transaction.pool().spool(), merge.unwritten().deletes); const Row* row = rows.next();) {
    if (!is_view && row->address.starts_with(table.whole_rows_address)) continue;
    merge.report().is_reversible = false;
    if (!options.changes && !options.withholds_changes) return;
    throw Failure(
        ErrorKind::Guard, "beyond-undo"_code,
        fmt::format("an undo could not bring back the row with {}, because {} {}",
                    describe_key(merge.plan(), row->before),
                    is_view ? "some of its columns are hidden by view" : "it lies in a table that inherits from",
                    in_quotes(table.name)),
        {"load the table that holds the row", offer(left_out("changes"), "or leave out {}, and do without an undo")});
  }
}

}  // namespace upsert
