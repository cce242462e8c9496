#include "loader/records/run_lister.h"

#include <fmt/format.h>

#include <boost/json/parse.hpp>

#include "core/base/cancellation.h"
#include "core/base/text.h"
#include "core/rows/bad_rows.h"
#include "core/rows/sorter.h"
#include "loader/records/padded_lines.h"
#include "loader/reports/render.h"

namespace upsert {
namespace {

SpoolRuns in_listed_order(Pool& pool, const Plan& plan, const Changes& changes) {
  Sorter sorter(pool.spool(), pool.budget().sorter);
  std::vector<Value> before;
  Bytes order;
  for (const Operation operation : kOperations) {
    throw_if_cancelled();
    for (SpoolReader rows(pool.spool(), changes[operation]); const Row* next = rows.next();) {
      Row change = *next;
      decode_cells(change.before, before);
      order.clear();
      order.push_back(static_cast<char>(listed_kind(reported_operation(change))));
      append_preview_order(order, plan, change, before);
      change.key = order.view();
      sorter.add(change);
    }
  }
  return sorter.finish();
}

ListedCell text_or_nothing(std::string_view text) { return {text.empty() ? Value() : Value::text(text)}; }

}  // namespace

void RunLister::start_afresh() {
  listing_.clear();
  reasons_.reset();
}

void RunLister::list_changes(Pool& pool, const Merge& merge, const Changes& changes, bool with_lines) {
  ChangeLister lister(merge.report().preview.value());
  std::uint64_t listed = 0;
  for (MergeReader rows(pool.spool(), in_listed_order(pool, merge.plan(), changes)); const Row* row = rows.next();) {
    listing_.add(lister.list(reported_operation(*row), with_lines ? row->line : 0, row->before, row->cells));
    if (++listed % Feed::kRecordsPerReport == 0) throw_if_cancelled();
  }
  listing_.end_list(List::Changes, lister.columns());
}

void RunLister::list_problems(const Spool& spool, const SpoolRuns& bad_rows, const Feed& feed) {
  for (BadRowReader rows(spool, bad_rows); const std::optional<BadRow> row = rows.next();) {
    add_problem(feed.locate(row->record, row->problem));
  }
  end_problems();
}

void RunLister::list_problems(std::span<const Problem> problems) {
  for (const Problem& problem : problems) add_problem(problem);
  end_problems();
}

void RunLister::add_problem(const Problem& marked) {
  const Problem problem = wording_(marked);
  const std::string hint = problem.hint.text();
  const std::string column = problem.cell.empty() ? problem.column : fmt::format("{} {}", problem.cell, problem.column);
  listing_.add({ListedKind::Problem,
                problem.line,
                {text_or_nothing(column), text_or_nothing(problem.message), text_or_nothing(hint)}});
}

void RunLister::end_problems() { listing_.end_list(List::Problems, {{"column"}, {"problem"}, {"advice"}}); }

void RunLister::note_why_rejected(const Spool& spool, const SpoolRuns& bad_rows) {
  constexpr std::size_t kWriteSize = 64U << 10U;
  if (bad_rows.empty()) return;
  reasons_ = File::temporary();
  std::string text;
  std::optional<std::uint64_t> last_record;
  for (BadRowReader rows(spool, bad_rows); const std::optional<BadRow> row = rows.next();) {
    if (last_record) text += last_record == row->record ? "; " : "\n";
    last_record = row->record;
    text += printable(problem_line(
        {.code = row->problem.code, .message = wording_(row->problem).message, .column = row->problem.column}));
    if (text.size() > kWriteSize) reasons_->write(std::exchange(text, {}));
  }
  reasons_->write(text);
}

void RunLister::list_rejects(const File& rejects) {
  ListedColumns columns{{"(why rejected)"}};
  PaddedLines reasons(reasons_.value());
  for (PaddedLines lines(rejects); const std::optional<std::string_view> line = lines.next();) {
    const boost::json::value reject = boost::json::parse(*line);
    ListedRow row{ListedKind::Reject,
                  reject.at("line").to_number<std::uint64_t>(),
                  {text_or_nothing(reasons.next().value_or(""))}};
    for (const auto& field : reject.at("record").as_object()) {
      const auto known = std::ranges::find(columns, std::string_view(field.key()), &ListedColumn::name);
      const auto place = static_cast<std::size_t>(known - columns.begin());
      if (known == columns.end()) columns.push_back({field.key()});
      row.cells.resize(columns.size());
      row.cells[place].value = field.value().is_null() ? Value::null() : Value::text(field.value().as_string());
    }
    listing_.add(row);
  }
  listing_.end_list(List::Rejects, columns);
}

}  // namespace upsert
