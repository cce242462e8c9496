#include "workers/steps/split.h"

#include <deque>

#include "core/plan/key.h"
#include "core/rows/bad_rows.h"
#include "workers/steps/id_finder.h"
#include "workers/steps/row_batch.h"
#include "workers/steps/server_forms.h"

namespace upsert {
namespace {

constexpr std::size_t kValuesAtOnce = 50'000;

class Normaliser {
 public:
  Normaliser(const StepContext& context, Database& database, const Normalise& request)
      : database_(&database),
        plan_(&request.plan),
        reader_(database.reader(plan_->scan_spec())),
        keys_(*plan_),
        partitioner_(context.spool, plan_->fan_out),
        bad_rows_(context.spool) {
    const Plan& plan = request.plan;
    const auto finders = static_cast<std::size_t>(
        std::ranges::count_if(plan.columns, [](const PlanColumn& column) { return column.id_source.has_value(); }));
    for (std::size_t i = 0; i < plan.columns.size(); ++i) {
      if (plan.columns[i].id_source) {
        ids_.emplace_back(database, plan, i, IdSet(context.spool, request.lost_ids.at(i)), context.spool,
                          request.pending_ids.at(i), count_rows(request.rows), context.budget.partition / finders);
      }
      if (plan.columns[i].type().type == Type::Other) forms_.emplace_back(i, TableReader::Form::Stored);
    }
    for (const std::size_t i : plan.scan_spec().folded_columns()) forms_.emplace_back(i, TableReader::Form::Folded);
  }

  /// Returns false once so many values have been refused that the step gives up.
  bool add(std::span<const Row> rows, std::uint64_t max_traced_refusals) {
    const std::size_t width = plan_->columns.size();
    given_.resize(rows.size() * width);
    for (std::size_t i = 0; i < rows.size(); ++i) {
      const char* next = rows[i].cells.data();
      for (Value& value : std::span(given_).subspan(i * width, width)) next = read_cell(next, value);
    }
    faults_.assign(rows.size(), Fault::None);
    for (IdFinder& finder : ids_) replace_with_ids(finder, rows);
    for (ServerForms& forms : forms_) {
      split_.gave_up |= !forms.ask(*database_, *reader_, given_, width, max_traced_refusals);
    }
    for (std::size_t i = 0; i < rows.size(); ++i) add(rows[i], i, std::span(given_).subspan(i * width, width));
    return !split_.gave_up;
  }

  Split finish() {
    split_.partitions = partitioner_.finish();
    split_.bad_rows = bad_rows_.finish();
    return split_;
  }

 private:
  /// From the least grave to the gravest.
  enum class Fault : std::uint8_t { None, BadValue, NothingToDelete, BadKey };

  void note_fault(const Row& row, std::size_t place, std::size_t column, Problem problem) {
    if (row.kind == RowKind::PassedOver) {  // No stored row can be in its group.
      faults_[place] = Fault::NothingToDelete;
      return;
    }
    faults_[place] = std::max(faults_[place], column < plan_->key_size ? Fault::BadKey : Fault::BadValue);
    problem.line = row.line;
    if (row.kind != RowKind::Placeholder) bad_rows_.add(row.record, problem);
  }

  void replace_with_ids(IdFinder& finder, std::span<const Row> rows) {
    const std::size_t width = plan_->columns.size();
    finder.ask(given_, width);
    for (std::size_t i = 0; i < rows.size(); ++i) {
      Value& value = given_[i * width + finder.column()];
      if (value == Value::text("")) value = Value::null();
      if (!value.has_content()) continue;
      const IdFinder::Answer answer = finder.answer(i);
      // A marker may well delete a row together with the row that it refers to.
      const bool is_unmatched_marker = answer.matches == 0 && rows[i].kind == RowKind::Marker;
      if (is_unmatched_marker && !answer.id.has_content()) {  // No stored key can hold an id that does not exist.
        faults_[i] = std::max(faults_[i], Fault::NothingToDelete);
      } else if (answer.matches != 1 && !is_unmatched_marker) {
        note_fault(rows[i], i, finder.column(), finder.problem_with(value, answer));
      }
      value = answer.matches == 1 || is_unmatched_marker ? answer.id : Value{};
    }
  }

  void add(Row row, std::size_t place, std::span<const Value> given) {
    values_.assign(given.begin(), given.end());
    for (const ServerForms& forms : forms_) {
      Value& value = forms.form() == TableReader::Form::Folded ? values_.emplace_back(given[forms.column()])
                                                               : values_[forms.column()];
      if (!value.has_content()) continue;
      const ServerForms::Answer answer = forms.answer(place);
      value = Value::text(answer.text);
      if (!answer.refused) continue;
      // The type has no empty value, so `""` stands for NULL.
      if (given[forms.column()].bytes.empty() && !plan_->exact_values) {
        value = Value::null();
        continue;
      }
      note_fault(row, place, forms.column(),
                 {.code = "value-refused"_code,
                  .message = std::string(answer.text),
                  .column = plan_->columns[forms.column()].name()});
    }
    const Fault fault = faults_[place];
    if (fault == Fault::NothingToDelete) {
      split_.skipped += row.kind == RowKind::PassedOver ? 0 : 1;
      return;
    }
    if (fault != Fault::None) {
      split_.rejects += std::exchange(row.kind, RowKind::Placeholder) != RowKind::Placeholder ? 1 : 0;
      split_.unreadable_keys += fault == Fault::BadKey ? 1 : 0;
      if (fault == Fault::BadKey || !plan_->rules.keeps_placeholders()) return;
    }
    keys_.encode(values_, row);
    partitioner_.add(row);
  }

  Database* database_;
  const Plan* plan_;
  std::unique_ptr<TableReader> reader_;
  std::deque<IdFinder> ids_;
  std::vector<ServerForms> forms_;
  KeyEncoder keys_;
  Partitioner partitioner_;
  BadRowWriter bad_rows_;
  Split split_;
  std::vector<Value> given_;
  std::vector<Fault> faults_;  ///< For each row of the batch.
  std::vector<Value> values_;
};

}  // namespace

Split normalise(const StepContext& context, Database& database, const Normalise& request) {
  Normaliser normaliser(context, database, request);
  RecordReader rows(context.spool, request.rows);
  for (RowBatch batch; batch.refill(rows, kValuesAtOnce / request.plan.columns.size());) {
    if (!normaliser.add(batch.rows(), request.max_traced_refusals)) break;
    context.report_progress(batch.rows().size());
  }
  return normaliser.finish();
}

}  // namespace upsert
