#include "workers/steps/id_finder.h"

#include <fmt/format.h>

#include "core/base/text.h"
#include "workers/steps/row_batch.h"
#include "workers/steps/stored_rows.h"

namespace upsert {
namespace {

/// What an entry costs beside its key and its id. The index's buffers may be half empty.
constexpr std::size_t kBytesPerKnownId = 128;

ScanSpec keys_and_ids(const IdSource& source, const std::string& timezone) {
  ScanSpec spec{.table = source.table, .columns = {source.by, source.id}, .key_size = 1, .timezone = timezone};
  spec.table.address.clear();
  if (source.end) {
    spec.predicates.push_back({spec.columns.size(), source.open_end});
    spec.columns.push_back(*source.end);
  }
  return spec;
}

}  // namespace

IdFinder::IdFinder(Database& database, const Plan& plan, std::size_t column, IdSet lost, const Spool& spool,
                   SpoolRuns pending, std::uint64_t expected_rows, std::size_t memory)
    : database_(&database),
      target_(&plan.columns[column]),
      column_(column),
      lost_(std::move(lost)),
      spool_(&spool),
      pending_(std::move(pending)),
      memory_(memory),
      source_(keys_and_ids(target_->id_source.value(), plan.timezone)),
      reader_(source_.table.exists ? database.reader(source_) : nullptr),
      comparer_(plan.timezone),
      converter_(target_->column, {.timezone = plan.timezone}),
      known_(memory),
      prefers_scan_(!reader_ || !prefers_look_up(expected_rows)),
      knows_all_(!reader_) {
  known_.reset({});
  if (!reader_) {
    remember_pending(false);
    return;
  }
  if (source_.columns.front().type.type == Type::Other) forms_.emplace_back(0, TableReader::Form::Stored);
  if (!source_.folded_columns().empty()) forms_.emplace_back(0, TableReader::Form::Folded);
}

bool IdFinder::prefers_look_up(std::uint64_t keys) const {
  return target_->id_source->may_look_up && upsert::prefers_look_up(*reader_, keys);
}

void IdFinder::ask(std::span<const Value> values, std::size_t row_size) {
  take_keys(values, row_size);
  if (knows_all_) return;
  if (known_bytes_ > memory_) {
    known_.reset({});
    known_bytes_ = 0;
  }
  look_up_missing();
}

/// A value that the server refuses gets an empty key, which no row has.
void IdFinder::take_keys(std::span<const Value> values, std::size_t row_size) {
  sought_.clear();
  for (std::size_t i = column_; i < values.size(); i += row_size) sought_.push_back(values[i]);
  compared_ = sought_;
  for (ServerForms& forms : forms_) {
    forms.ask(*database_, *reader_, sought_, 1, UINT64_MAX);
    for (std::size_t row = 0; row < sought_.size(); ++row) {
      if (!sought_[row].has_content()) continue;
      const ServerForms::Answer converted = forms.answer(row);
      compared_[row] = converted.refused ? Value{} : Value::text(converted.text);
      if (converted.refused || forms.form() == TableReader::Form::Stored) sought_[row] = compared_[row];
    }
  }

  keys_.clear();
  key_ends_.assign(1, 0);
  for (const Value& value : compared_) {
    if (value.has_content()) keys_.append(key_of(value));
    key_ends_.push_back(keys_.size());
  }
}

std::string_view IdFinder::key_of(const Value& compared) {
  const Column& by = source_.columns.front();
  key_.clear();
  append_key_part(key_, comparer_.canonical(by.type, compared), by.equality);
  return key_.view();
}

std::string_view IdFinder::key_of_row(std::size_t row) const {
  return keys_.view().substr(key_ends_[row], key_ends_[row + 1] - key_ends_[row]);
}

void IdFinder::look_up_missing() {
  Bytes encoded;
  std::size_t count = 0;
  for (std::size_t row = 0; row < sought_.size(); ++row) {
    const std::string_view key = key_of_row(row);
    if (key.empty()) continue;
    const auto [entry, is_new] = known_.insert({.key = key});
    if (!is_new) continue;
    entry->is_counting = true;
    known_bytes_ += 2 * key.size() + kBytesPerKnownId;
    append_row(encoded, {.cells = encode_cells(cell_, {&sought_[row], 1})});
    ++count;
  }
  if (count == 0) return;

  std::vector<Row> missing(count);
  const char* next = encoded.data();
  for (Row& row : missing) next = read_row(next, row);
  SpanStream keys(missing);
  const auto look_up = [&] {
    reader_->look_up(keys, TableReader::Numbers::Exact,
                     [&](std::span<const Value> stored, std::string_view) { remember(stored, true); });
    remember_pending(true);
  };
  // The server refuses a key that its encoding cannot represent. A scan just does not find it.
  if (prefers_scan_ || database_->attempt(look_up)) scan();
  for (std::size_t row = 0; row < sought_.size(); ++row) {
    if (auto* entry = known_.find(key_of_row(row))) entry->is_counting = false;
  }
}

/// Reads the whole table. If it fits, no later batch needs the database.
void IdFinder::scan() {
  for (auto& entry : known_.entries()) {
    entry.matches = 0;
    entry.is_counting = true;
  }
  bool fits = true;
  reader_->scan([&](std::span<const Value> stored, std::string_view) {
    fits = fits && known_bytes_ <= memory_;
    remember(stored, !fits);
  });
  remember_pending(!fits);
  for (auto& entry : known_.entries()) entry.is_counting = false;
  knows_all_ = fits;
  prefers_scan_ = !prefers_look_up(0);
}

void IdFinder::remember(std::span<const Value> stored, bool only_if_wanted) {
  if (stored.front().is_null()) return;
  const std::string_view key = key_of(stored.size() > source_.columns.size() ? stored.back() : stored.front());
  auto* entry = known_.find(key);
  if (entry == nullptr ? only_if_wanted : !entry->is_counting) return;

  const bool is_lost = lost_.contains(stored[1]);
  if (is_lost && entry != nullptr && entry->matches > 0) return;
  const Value id = stored_form_of(stored[1]);
  const Row row{.key = key, .cells = encode_cells(cell_, {&id, 1})};
  known_bytes_ += 2 * (key.size() + row.cells.size()) + kBytesPerKnownId;
  if (entry == nullptr) {
    entry = known_.insert(row).first;
    entry->is_counting = true;
  } else {
    known_.replace(*entry, row);
  }
  entry->matches += is_lost ? 0 : 1;
}

void IdFinder::remember_pending(bool only_if_wanted) {
  std::vector<Value> values;
  for (SpoolReader rows(*spool_, pending_); const Row* row = rows.next();) {
    decode_cells(row->cells, values);
    remember(values, only_if_wanted);
  }
}

Value IdFinder::stored_form_of(const Value& id) {
  const Column& own = source_.columns[1];
  const Column& target = target_->column;
  const bool is_alike = own.type.stores.any_kind
                            ? own.type.type == target.type.type || target.type.type == Type::Untyped
                            : own.declared == target.declared;
  if (is_alike || !id.has_content()) return id;
  Value value;
  const std::string text = to_text(id);
  if (!converter_.convert({Cell::Kind::Quoted, text}, value)) {
    throw setup_error("unfit-column"_code,
                      fmt::format("`look-up`: column {} cannot hold the ids of table {}: {}"_msg,
                                  in_quotes(target.name), in_quotes(source_.table.name), converter_.problem().message));
  }
  converted_id_ = encode_cell(value);
  return decode_cell(converted_id_);
}

IdFinder::Answer IdFinder::answer(std::size_t row) {
  const std::string_view key = key_of_row(row);
  const auto* entry = key.empty() ? nullptr : known_.find(key);
  if (entry == nullptr) return {};
  return {entry->matches, decode_cell(known_.row(*entry).cells)};
}

Problem IdFinder::problem_with(const Value& natural_key, const Answer& answer) const {
  const std::string table = in_quotes(source_.table.name);
  const std::string sought = fmt::format("{} {}", source_.columns.front().name, in_quotes(to_text(natural_key)));
  std::string message = fmt::format("no row of table {} has {}", table, sought);
  if (answer.id.has_content()) message = fmt::format("this run deletes the row of table {} with {}", table, sought);
  if (answer.matches > 1)
    message = fmt::format("{} of table {} have {}", counted(answer.matches, "row"), table, sought);
  return {
      .code = answer.matches > 1 ? "several-ids"_code : "no-id"_code, .message = message, .column = target_->name()};
}

}  // namespace upsert
