#include "loader/merge/id_supply.h"

#include <fmt/format.h>

#include <string>
#include <vector>

#include "core/base/text.h"

namespace upsert {
namespace {

/// Random ids could not be told from older ones after the write, so they are drawn from the column's default first.
IdSupply draw_from_default(Transaction& transaction, const Table& table, const Column& id) {
  const Sample request{{.table = table, .columns = {id}}, SampleKind::Drawn};
  return [&transaction, request, drawn = std::vector<std::string>()]() mutable {
    if (drawn.empty()) {
      const std::string cells = transaction.ask(request).front();
      for (const char* next = cells.data(); next != cells.data() + cells.size();)
        drawn.push_back(encode_cell(take_cell(next)));
      if (drawn.empty() || drawn.front() == drawn.back()) {
        throw Failure(
            ErrorKind::BadFile, "empty-key"_code,
            fmt::format("some records have no id, and column {} has no default of its own that gives each another",
                        in_quotes(request.spec.columns.front().name)));
      }
    }
    std::string cell = std::move(drawn.back());
    drawn.pop_back();
    return cell;
  };
}

}  // namespace

// The table must give no number that the base has, or the next run would take the new row for the old one; nor one that
// the file brings, which a dry run does not reserve.
IdSupply choose_id_supply(Transaction& transaction, const Plan& plan, const Matched& keyed,
                          std::int64_t greatest_stored) {
  if (!plan.has_base) return {};
  const Column& id = plan.columns[plan.generated_id.value().column].column;
  if (!id.is_id) return draw_from_default(transaction, plan.table, id);
  const bool is_ahead = keyed.greatest_id > greatest_stored;
  const bool may_free_greatest = keyed.greatest_id == greatest_stored && !keyed.changes.deletes.empty();
  const bool may_clash = id.reuses_ids
                             ? is_ahead || may_free_greatest
                             : is_ahead && keyed.counts.inserts > 0 && transaction.options().intent == Intent::DryRun;
  const bool has_room = keyed.greatest_id < INT64_MAX - static_cast<std::int64_t>(count_rows(keyed.without_ids));
  if (!may_clash || !has_room) return {};
  return [last = keyed.greatest_id]() mutable { return encode_cell(Value::integer(++last)); };
}

}  // namespace upsert
