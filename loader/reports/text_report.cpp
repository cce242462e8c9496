#include "loader/reports/render.h"

#include <fmt/format.h>

#include "core/base/text.h"
#include "loader/reports/problem_groups.h"

namespace upsert {
namespace {

enum class Colour : std::uint8_t { Bold = 1, Red = 31, Green = 32, Yellow = 33 };

/// Adds whole lines, each made safe before it is coloured.
class Lines {
 public:
  explicit Lines(bool colour) : colour_(colour) {}

  void add(std::string_view line, std::optional<Colour> colour = std::nullopt) {
    text_ += colour_ && colour ? fmt::format("\x1b[{}m{}\x1b[0m\n", static_cast<int>(*colour), printable(line))
                               : printable(line) + '\n';
  }

  const std::string& text() const { return text_; }

 private:
  bool colour_;
  std::string text_;
};

/// Text is quoted only where it could be taken for something else.
std::string shown(const Value& value, const Value& beside = {}) {
  if (value.is_null()) return "NULL";
  const std::string text = beside.has_content() ? told_from(to_text(value), to_text(beside)) : to_text(value);
  const bool unclear = text.empty() || text == "NULL" || trim(text) != text;
  return unclear ? in_quotes(text) : abbreviated(text);
}

void add_change(Lines& lines, const Preview& preview, const Preview::Change& change) {
  const bool updates = change.operation == Operation::Update;
  const bool inserts = change.operation == Operation::Insert;
  std::string line = "-";
  Colour colour = Colour::Red;
  if (updates || inserts) {
    line = updates ? "~" : "+";
    colour = updates ? Colour::Yellow : Colour::Green;
  }
  for (const ColumnChange& part : preview.key_of(change))
    line += part.after.is_absent() ? " (new)" : " " + shown(part.after);
  if (words_for(change.effect) != name_of(change.operation)) line += fmt::format(" ({})", words_for(change.effect));
  std::string_view separator = preview.key_size > 0 ? "   " : " ";
  for (const ColumnChange& value : preview.values_of(change)) {
    line += fmt::format("{}{} {}", std::exchange(separator, ", "), value.column,
                        inserts ? shown(value.after) : shown(value.before, value.after));
    if (updates) line += " -> " + shown(value.after, value.before);
  }
  lines.add(line, colour);
}

void add_preview(Lines& lines, const Preview& preview, std::size_t show) {
  for (const Preview::Change* change : preview.first(show)) add_change(lines, preview, *change);
  std::string columns;
  for (const auto& [name, count] : preview.changed_columns) {
    columns += fmt::format("{}{} {}", columns.empty() ? "" : ", ", name, count);
  }
  if (!columns.empty()) lines.add("changed columns: " + columns);
}

/// The sum of the loads that count in a total, if there are any. Its sizes are known if all of theirs are.
std::optional<LoadReport> total_of(const Report& report) {
  LoadReport total{.rows_before = 0, .rows_after = 0};
  std::size_t tables = 0;
  for (const LoadReport& load : report.loads) {
    if (!load.is_summed) continue;
    ++tables;
    total.counts += load.counts;
    for (const auto size : {&LoadReport::rows_before, &LoadReport::rows_after})
      total.*size = total.*size && load.*size ? std::optional(*(total.*size) + *(load.*size)) : std::nullopt;
  }
  total.table = "total of " + counted(tables, "table");
  return tables > 0 ? std::optional(total) : std::nullopt;
}

/// `: 7 -> 12 rows`, with the tables' names if there are several.
std::string sizes_text(const Report& report) {
  std::string text;
  const auto add = [&](const LoadReport& load, bool is_named) {
    if (!load.rows_before || !load.rows_after) return;
    text += fmt::format("{}{}{} -> {}", text.empty() ? ": " : ", ", is_named ? load.table + " " : "", *load.rows_before,
                        counted(*load.rows_after, load.counts_versions ? "current version" : "row"));
  };
  for (const LoadReport& load : report.loads) {
    if (!load.is_summed) add(load, report.loads.size() > 1);
  }
  if (const std::optional<LoadReport> total = total_of(report)) add(*total, !text.empty());
  return text;
}

void add_problems(Lines& lines, const Report& report) {
  const std::vector<ProblemGroup> groups = group_problems(report.problems);
  std::string_view last_hint;
  for (const ProblemGroup& group : groups) {
    lines.add(problem_line(*group.listed.front()));
    if (group.count > 1) lines.add("  " + others_line(group));
    for (const std::string& hint : group.hints) {
      if (std::exchange(last_hint, hint) != hint) lines.add("  hint: " + hint);
    }
  }
  if (const std::uint64_t rest = count_ungrouped(groups, report.problem_count); rest > 0) {
    lines.add(fmt::format("and {} more", rest));
  }
}

std::string export_line(const ExportReport& exported, double seconds) {
  return fmt::format("exported in {:.2f} s: {} of {} to {}{}", seconds, counted(exported.rows, "row"), exported.table,
                     exported.to, exported.partitions ? ", in " + counted(*exported.partitions, "partition") : "");
}

}  // namespace

std::string summary_line(const LoadReport& load) {
  const Counts& counts = load.counts;
  std::string line = fmt::format("{} selects:{} inserts:{} updates:{} (changed:{} unchanged:{})", load.table,
                                 counts.records(), counts.inserts, counts.updates(), counts.changed, counts.unchanged);
  constexpr std::size_t kAlwaysShown = 5;
  const auto named = named_counts(counts);
  for (const auto& [name, count] : std::span(named).subspan(kAlwaysShown)) {
    if (count > 0) line += fmt::format(" {}:{}", name, count);
  }
  return line;
}

std::string outcome_line(const Report& report) {
  const std::string time_and_sizes = fmt::format("in {:.2f} s{}", report.seconds, sizes_text(report));
  switch (report.status) {
    case Status::Committed: return "committed " + time_and_sizes;
    case Status::DryRun: return fmt::format("dry run {}; rolled back, nothing was changed", time_and_sizes);
    case Status::Diff: return fmt::format("diff {}; nothing was changed", time_and_sizes);
    case Status::Exported: return export_line(report.exported.value(), report.seconds);
    case Status::Unknown: return "unknown: the database may or may not have been changed";
    case Status::Failed: break;
  }
  if (!report.records_checked) return "failed: nothing was changed";
  return fmt::format("failed: {} in {}; nothing was changed", counted(report.problem_count, "problem"),
                     counted(*report.records_checked, "record"));
}

std::string problem_line(const Problem& problem) {
  std::string line = problem.file;
  if (!problem.cell.empty()) {
    line += ":" + problem.cell;
  } else if (problem.line > 0) {
    line += fmt::format(":{}", problem.line);
  }
  if (!line.empty()) line += ": ";
  if (!problem.load.empty()) line = fmt::format("load {}: {}", in_quotes(problem.load), line);
  if (!problem.column.empty()) line += fmt::format("column {}: ", in_quotes(problem.column));
  return line + problem.message;
}

std::string notice_line(const Notice& notice) { return Hint{problem_line(notice), notice.hint}.text(); }

std::string results_text(const Report& report, std::size_t show, bool colour) {
  if (report.error && report.error != ErrorKind::Guard) return {};
  Lines lines(colour);
  for (const LoadReport& load : report.loads) {
    const Counts& counts = load.counts;
    if (load.is_summed && counts.inserts + counts.changed + counts.deletes + counts.rejects == 0) continue;
    if (load.preview && report.status != Status::Committed) add_preview(lines, *load.preview, show);
    if (!report.error) lines.add(summary_line(load), Colour::Bold);
  }
  if (report.error) return lines.text();
  if (const std::optional<LoadReport> total = total_of(report)) lines.add(summary_line(*total), Colour::Bold);
  if (report.changes_file) lines.add("changes recorded in " + *report.changes_file);
  const bool is_preview = report.status == Status::DryRun || report.status == Status::Diff;
  lines.add(outcome_line(report), is_preview ? Colour::Yellow : Colour::Green);
  return lines.text();
}

std::string remarks_text(const Report& report, bool colour) {
  Lines lines(colour);
  for (const Notice& notice : report.notices) lines.add("notice: " + notice_line(notice), Colour::Yellow);
  add_problems(lines, report);
  if (!report.closing_hint.empty()) lines.add("  hint: " + report.closing_hint);
  if (report.error) lines.add(outcome_line(report), Colour::Red);
  return lines.text();
}

}  // namespace upsert
