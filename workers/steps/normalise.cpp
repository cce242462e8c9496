#include "workers/steps/split.h"

#include <boost/unordered/unordered_flat_map.hpp>

#include "core/plan/key.h"
#include "core/rows/bad_rows.h"
#include "workers/steps/row_batch.h"

namespace upsert {
namespace {

constexpr std::size_t kValuesAtOnce = 50'000;

/// One column's distinct values in a batch of rows, and what the server makes of each.
class ServerForms {
 public:
  ServerForms(std::size_t column, TableReader::Form form) : column_(column), form_(form) {}

  std::size_t column() const { return column_; }
  TableReader::Form form() const { return form_; }

  struct Answer {
    std::string_view text;  ///< The converted text, or the server's message if `refused`.
    bool refused = false;
  };

  /// Returns false once more than `max_traced_refusals` values have been refused, and leaves the remaining values
  /// unconverted.
  bool ask(Database& database, TableReader& reader, std::span<const Value> values, std::size_t row_size,
           std::uint64_t max_traced_refusals) {
    gather(values, row_size);
    answers_.clear();
    answer_bytes_.clear();
    const auto keep = [this](std::string_view text, bool refused) {
      answers_.push_back({answer_bytes_.size(), text.size(), refused});
      answer_bytes_.append(text);
    };
    isolate_refusals<std::string_view>(
        texts_,
        [&](std::span<const std::string_view> some) {
          return database.attempt(
              [&] { reader.convert(column_, form_, some, [&](std::string_view text) { keep(text, false); }); });
        },
        [&](std::string_view text, const Refusal& refusal) {
          keep(refusal.what(), true);
          refusals_ += text.empty() ? 0 : 1;
          return refusals_ <= max_traced_refusals;
        });
    while (answers_.size() < texts_.size()) keep(texts_[answers_.size()], false);
    return refusals_ <= max_traced_refusals;
  }

  /// The answer for a row of the batch, whose value must have content. Valid until the next batch.
  Answer answer(std::size_t row) const {
    const Kept& kept = answers_[text_of_row_[row]];
    return {answer_bytes_.view().substr(kept.offset, kept.size), kept.refused};
  }

 private:
  struct Hash {
    std::size_t operator()(std::string_view text) const { return hash_bytes(text); }
  };
  struct Kept {
    std::size_t offset;
    std::size_t size;
    bool refused;
  };

  void gather(std::span<const Value> values, std::size_t row_size) {
    places_.clear();
    texts_.clear();
    text_of_row_.assign(values.size() / row_size, 0);
    for (std::size_t row = 0; row < text_of_row_.size(); ++row) {
      const Value& value = values[row * row_size + column_];
      if (!value.has_content()) continue;
      const auto [entry, is_new] = places_.try_emplace(value.bytes, texts_.size());
      if (is_new) texts_.push_back(value.bytes);
      text_of_row_[row] = entry->second;
    }
  }

  std::size_t column_;
  TableReader::Form form_;
  boost::unordered_flat_map<std::string_view, std::size_t, Hash> places_;  ///< Indexes into `texts_`.
  std::vector<std::string_view> texts_;
  std::vector<std::size_t> text_of_row_;
  std::vector<Kept> answers_;  ///< Parallel to `texts_`.
  Bytes answer_bytes_;
  std::uint64_t refusals_ = 0;
};

class Normaliser {
 public:
  Normaliser(const StepContext& context, Database& database, const Plan& plan)
      : database_(&database),
        plan_(&plan),
        reader_(database.reader(plan)),
        keys_(plan),
        partitioner_(context.spool, plan.fan_out),
        bad_rows_(context.spool) {
    for (std::size_t i = 0; i < plan.columns.size(); ++i) {
      if (plan.columns[i].type().type == Type::Other) forms_.emplace_back(i, TableReader::Form::Stored);
    }
    for (const std::size_t i : plan.folded_columns()) forms_.emplace_back(i, TableReader::Form::Folded);
  }

  /// Returns false once so many values have been refused that the step gives up.
  bool add(std::span<const Row> rows, std::uint64_t max_traced_refusals) {
    const std::size_t width = plan_->columns.size();
    given_.resize(rows.size() * width);
    for (std::size_t i = 0; i < rows.size(); ++i) {
      const char* next = rows[i].cells.data();
      for (Value& value : std::span(given_).subspan(i * width, width)) next = read_cell(next, value);
    }
    for (ServerForms& forms : forms_)
      split_.gave_up |= !forms.ask(*database_, *reader_, given_, width, max_traced_refusals);
    for (std::size_t i = 0; i < rows.size(); ++i) add(rows[i], i, std::span(given_).subspan(i * width, width));
    return !split_.gave_up;
  }

  Split finish() {
    split_.partitions = partitioner_.finish();
    split_.bad_rows = bad_rows_.finish();
    return split_;
  }

 private:
  void add(Row row, std::size_t place, std::span<const Value> given) {
    bool bad = false;
    bool bad_key = false;
    values_.assign(given.begin(), given.end());
    for (const ServerForms& forms : forms_) {
      Value& value = forms.form() == TableReader::Form::Folded ? values_.emplace_back(given[forms.column()])
                                                               : values_[forms.column()];
      if (!value.has_content()) continue;
      const ServerForms::Answer answer = forms.answer(place);
      value = Value::text(answer.text);
      if (!answer.refused) continue;
      if (given[forms.column()].bytes.empty()) {  // The type has no empty value, so `""` stands for NULL.
        value = Value::null();
        continue;
      }
      bad = true;
      bad_key = bad_key || forms.column() < plan_->key_size;
      if (row.kind != RowKind::Placeholder) {
        bad_rows_.add(
            row.record,
            {.message = std::string(answer.text), .line = row.line, .column = plan_->columns[forms.column()].name()});
      }
    }
    if (bad) {
      split_.rejects += std::exchange(row.kind, RowKind::Placeholder) != RowKind::Placeholder ? 1 : 0;
      split_.unreadable_keys += bad_key ? 1 : 0;
      if (bad_key || !plan_->rules.keeps_placeholders()) return;
    }
    row.cells = encode_cells(cells_, std::span(values_).first(given.size()));
    keys_.assign(values_, row);
    partitioner_.add(row);
  }

  Database* database_;
  const Plan* plan_;
  std::unique_ptr<TableReader> reader_;
  std::vector<ServerForms> forms_;
  KeyEncoder keys_;
  Partitioner partitioner_;
  BadRowWriter bad_rows_;
  Split split_;
  std::vector<Value> given_;
  std::vector<Value> values_;
  Bytes cells_;
};

}  // namespace

Split normalise(const StepContext& context, Database& database, const Normalise& request) {
  Normaliser normaliser(context, database, request.plan);
  SpoolReader rows(context.spool, request.rows);
  for (RowBatch batch; batch.refill(rows, kValuesAtOnce / request.plan.columns.size());) {
    if (!normaliser.add(batch.rows(), request.max_traced_refusals)) break;
    context.report_progress(batch.rows().size());
  }
  return normaliser.finish();
}

}  // namespace upsert
