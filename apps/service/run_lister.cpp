#include "apps/service/run_lister.h"

#include <fmt/format.h>

#include <algorithm>

#include "core/base/text.h"
#include "loader/reports/render.h"

namespace upsert {
namespace {

ListedCell text_or_nothing(std::string_view text) { return {text.empty() ? Value() : Value::text(text)}; }

}  // namespace

void RunLister::add_problem(const Problem& problem) {
  if (!has_problems_) start_afresh();
  has_problems_ = true;
  const std::string column = problem.cell.empty() ? problem.column : fmt::format("{} {}", problem.cell, problem.column);
  listing_.add({ListedKind::Problem,
                problem.line,
                {text_or_nothing(column), text_or_nothing(problem.message), text_or_nothing(problem.hint.text()),
                 text_or_nothing(problem.code.name)}});
}

void RunLister::add_reject(const boost::json::object& record, std::span<const Problem> problems) {
  std::string why;
  for (const Problem& problem : problems) {
    why += (why.empty() ? "" : "; ") +
           printable(problem_line({.code = problem.code, .message = problem.message, .column = problem.column}));
  }
  if (reject_columns_.empty()) reject_columns_ = {{"(why rejected)"}};
  ListedRow row{ListedKind::Reject, problems.front().line, {text_or_nothing(why)}};
  for (const auto& field : record) {
    const auto known = std::ranges::find(reject_columns_, std::string_view(field.key()), &ListedColumn::name);
    const auto place = static_cast<std::size_t>(known - reject_columns_.begin());
    if (known == reject_columns_.end()) reject_columns_.push_back({field.key()});
    row.cells.resize(reject_columns_.size());
    row.cells[place].value = field.value().is_null() ? Value::null() : Value::text(field.value().as_string());
  }
  listing_.add(row);
}

void RunLister::copy_rejects(const ListReader& rejects) {
  reject_columns_ = rejects.columns();
  rejects.read({}, [&](const ListedRow& row) { listing_.add(row); });
}

ListingWriter& RunLister::finish() {
  if (has_problems_) listing_.end_list(List::Problems, {{"column"}, {"problem"}, {"advice"}, {"code"}});
  if (!reject_columns_.empty()) listing_.end_list(List::Rejects, reject_columns_);
  return listing_;
}

}  // namespace upsert
