#include "loader/records/recording.h"

#include <algorithm>
#include <numeric>

#include "core/plan/history.h"
#include "core/plan/key.h"
#include "core/rows/sorter.h"
#include "dialects/common/dialect.h"
#include "loader/records/new_ids.h"

namespace upsert {
namespace {

/// Collects changes, and puts them in the order of their records.
class InFileOrder {
 public:
  explicit InFileOrder(Pool& pool) : sorter_(pool.spool(), pool.budget().sorter) {}

  void add(Row row) {
    order_.clear();
    order_.append_big_endian(row.record);
    order_.append(row.address);
    row.key = order_.view();
    sorter_.add(row);
  }

  SpoolRuns finish() { return sorter_.finish(); }

 private:
  Sorter sorter_;
  Bytes order_;
};

std::optional<std::string> text_of_constant(const PlanColumn& column) {
  const Value value = decode_cell(column.constant);
  return value.is_null() ? std::nullopt : std::optional(to_text(value));
}

/// The table's identifying key, if the plan starts with its columns.
KeyChoice leading_key(const Plan& plan) {
  KeyChoice key = identifying_key(plan.table);
  for (std::size_t i = 0; i < key.columns.size(); ++i) {
    if (plan.find_column(plan.table.columns[key.columns[i]].name) != i) return {};
  }
  return key;
}

/// Skips the sorted `rows` whose key is less than `key`, and returns whether `row` then has that key.
bool advance_to(MergeReader& rows, const Row*& row, std::string_view key) {
  while (row != nullptr && row->key < key) row = rows.next();
  return row != nullptr && row->key == key;
}

}  // namespace

Recording::Recording(Transaction& transaction, const Merge& merge, Plan plan, Presences presence)
    : transaction_(&transaction),
      merge_(&merge),
      plan_(std::move(plan)),
      presence_(std::move(presence)),
      // If another load stores the ids of this one's new rows, an apply must give those rows the same ids.
      reads_back_(transaction.options().intent == Intent::Commit ||
                  (transaction.options().intent == Intent::DryRun && merge.ids_are_taken())) {
  for (std::size_t i = 0; i < presence_.size() && merge.ids_are_taken() && !appends(); ++i) {
    // An update names its row's id too, so that an apply which skips it can skip what refers to it.
    if (presence_[i] == Presence::Never && plan_.table.is_unique_alone(plan_.columns[i].column))
      presence_[i] = Presence::Sometimes;
  }
  for (const Column& column : plan_.table.columns) {
    if (column.generated || plan_.find_column(column.name)) continue;
    plan_.columns.push_back({.column = column, .is_filled = false});
    presence_.push_back(Presence::Never);
  }
  can_read_ = std::ranges::all_of(plan_.columns, [](const PlanColumn& each) { return each.column.readable; });

  // The holder's connection cannot read back rows that other writers have not yet committed.
  if (reads_back_ && transaction.writers() > 1 && leaves_values_to_table() && !merge.unwritten().inserts.empty()) {
    throw RetryableError(RetryPolicy::LockOutWriters,
                         Failure(ErrorKind::NotReady, "other-writer"_code, "the inserted rows must be read back"));
  }
  if (appends()) appended_key_ = leading_key(plan_);
  const bool gives_key =
      !appended_key_.columns.empty() && std::ranges::all_of(std::span(presence_).first(appended_key_.columns.size()),
                                                            [](Presence each) { return each == Presence::Always; });
  const bool lacks_key = appends() ? !gives_key : plan_.keyless;
  if (reads_back_ && can_read_ && lacks_key && leaves_values_to_table() && !merge.unwritten().inserts.empty()) {
    remember_existing_rows();
  }
}

bool Recording::leaves_values_to_table() const {
  for (std::size_t i = 0; i < presence_.size(); ++i) {
    if (presence_[i] != Presence::Always && plan_.columns[i].column.has_default) return true;
  }
  return !plan_.table.plain;
}

void Recording::remember_existing_rows() {
  const auto id = std::ranges::find_if(plan_.columns, [&](const PlanColumn& each) {
    return each.column.is_id && presence_[*plan_.find_column(each.name())] == Presence::Never &&
           each.type().type == Type::Integer;
  });
  if (!appends() || id == plan_.columns.end() || !plan_.table.exists) {
    old_rows_ = scan({});
    return;
  }
  const std::string greatest =
      transaction_->ask(Sample{{.table = plan_.table, .columns = {id->column}}, SampleKind::Greatest}).front();
  above_old_ids_.emplace();
  if (!greatest.empty()) {
    above_old_ids_->push_back(
        {static_cast<std::size_t>(id - plan_.columns.begin()), "", {{Comparison::Greater, greatest}}});
  }
}

SpoolRuns Recording::scan(const std::vector<Predicate>& more) {
  ScanSpec rows = plan_.scan_spec();
  rows.predicates.insert(rows.predicates.end(), more.begin(), more.end());
  return all_runs(transaction_->ask(Select{{rows}}).value().partitions);
}

void Recording::complete(const Changes& changes) {
  changes_ = split_versions(transaction_->pool().spool(), plan_, changes);
  if (appends()) {
    complete_append();
  } else if (merge_->has_new_rows()) {
    complete_new_rows();
  } else if (!plan_.keyless) {
    complete_keyed();
  } else if (const std::optional<SpoolRuns> added = find_added_rows()) {
    changes_.inserts = with_stored_values(changes_.inserts, *added);
  }
}

void Recording::complete_keyed() {
  if (!reads_back_ || !can_read_ || !leaves_values_to_table()) return;
  changes_.inserts = with_stored_values(changes_.inserts, find_by_key(changes_.inserts));
  if (!plan_.table.plain && !plan_.multiple_matches && !plan_.history) {
    changes_.updates = with_stored_values(changes_.updates, find_by_key(changes_.updates));
  }
}

void Recording::complete_new_rows() {
  const Inserts inserts = divide_by_ids(transaction_->pool().spool(), plan_, changes_.inserts);
  changes_.inserts = inserts.with_ids;
  complete_keyed();
  if (inserts.without_ids.empty()) return;
  std::optional<SpoolRuns> numbered;
  if (reads_back_ && can_read_) {
    const Bound is_new{Comparison::Greater, encode_cell(Value::integer(merge_->greatest_stored_id()))};
    numbered =
        with_given_ids(transaction_->pool(), plan_, inserts, scan({{plan_.generated_id.value().column, "", {is_new}}}));
  }
  lacks_ids_ = !numbered;
  append_runs(changes_.inserts, numbered.value_or(inserts.without_ids));
}

void Recording::complete_append() {
  const bool has_looked = above_old_ids_ || old_rows_;
  const std::optional<SpoolRuns> added = find_added_rows();
  if (added) changes_.inserts = *added;
  for (std::size_t i = 0; i < presence_.size(); ++i) {  // A value that is known to be NULL is recorded like any other.
    if (added || (plan_.table.plain && !plan_.columns[i].column.has_default)) presence_[i] = Presence::Always;
  }
  if (!reads_back_ || appended_key_.columns.empty() || (has_looked && !added) || !can_read_) {
    if (can_read_) count_equal_rows();
    return;
  }
  plan_.key_size = appended_key_.columns.size();
  for (std::size_t i = 0; i < plan_.key_size; ++i) plan_.columns[i].column.equality = appended_key_.equalities[i];
  if (!added && leaves_values_to_table()) {
    changes_.inserts = with_stored_values(changes_.inserts, find_by_key(changes_.inserts));
  }
}

SpoolRuns Recording::find_by_key(const SpoolRuns& written) {
  if (written.empty()) return {};
  SpoolWriter keys(transaction_->pool().spool());
  for (MergeReader rows(transaction_->pool().spool(), sort_by(written, first_columns(plan_.key_size)));
       const Row* row = rows.next();) {
    keys.add({.key = row->key, .cells = row->cells});
  }
  Selection rows{.scan = plan_.scan_spec(), .may_look_up = appends() || (plan_.may_look_up && plan_.key_is_indexed)};
  if (plan_.has_own_times()) {  // The load may have inserted closed versions too.
    std::erase_if(rows.scan.predicates, [&](const Predicate& each) { return each.column == plan_.history->to; });
    rows.may_look_up &= !std::exchange(rows.scan.partial_index_on, std::nullopt);
  }
  return all_runs(transaction_->ask(Select{rows, count_rows(written), keys.finish()}).value().partitions);
}

/// Returns the rows that are new or altered since `remember_existing_rows`, or nullopt if that was not called. Also
/// returns nullopt if they are more than the load wrote, which means that a trigger has added or edited other rows.
std::optional<SpoolRuns> Recording::find_added_rows() {
  if (!above_old_ids_ && !old_rows_) return std::nullopt;
  const Columns all = first_columns(plan_.columns.size());
  const Spool& spool = transaction_->pool().spool();
  const SpoolRuns now = sort_by(scan(above_old_ids_.value_or(std::vector<Predicate>())), all);
  MergeReader old_rows(spool, sort_by(old_rows_.value_or(SpoolRuns()), all));
  const Row* old_row = old_rows.next();
  InFileOrder added(transaction_->pool());
  for (MergeReader rows(spool, now); const Row* row = rows.next();) {
    if (advance_to(old_rows, old_row, row->key)) {
      old_row = old_rows.next();
    } else {
      added.add({.kind = RowKind::Insert, .address = row->address, .cells = row->cells});
    }
  }
  SpoolRuns runs = added.finish();
  return count_rows(runs) == count_rows(changes_.inserts) + count_rows(changes_.updates)
             ? std::optional(std::move(runs))
             : std::nullopt;
}

/// Gives each of the `written` changes the values of a `stored` row that has its key.
SpoolRuns Recording::with_stored_values(const SpoolRuns& written, const SpoolRuns& stored) {
  const Spool& spool = transaction_->pool().spool();
  Columns identity = first_columns(plan_.key_size);
  if (plan_.has_own_times()) identity.insert(identity.end(), {plan_.history->from, plan_.history->to});
  MergeReader rows(spool, sort_by(stored, identity));
  const Row* row = rows.next();
  InFileOrder completed(transaction_->pool());
  std::vector<Value> values;
  Bytes cells;
  for (MergeReader changes(spool, sort_by(written, identity)); const Row* next = changes.next();) {
    Row change = *next;
    // A soft delete may share its key with rows that were marked before, and a closed version with the next one.
    const bool is_found =
        change.kind != RowKind::SoftDelete && change.kind != RowKind::Closing && advance_to(rows, row, change.key);
    if (is_found) {
      decode_cells(row->cells, values);
      if (change.kind == RowKind::Update) values.resize(merge_->plan().columns.size());
      change.cells = encode_cells(cells, values);
      row = rows.next();
    }
    if (change.cells != change.before) completed.add(change);  // A trigger may have taken the update back.
  }
  return completed.finish();
}

void Recording::count_equal_rows() {
  is_counted_ = true;
  if (changes_.inserts.empty()) return;
  const Spool& spool = transaction_->pool().spool();
  const SpoolRuns inserts = sort_by(changes_.inserts, always_named());
  const bool are_written = transaction_->options().intent != Intent::Read;
  MergeReader stored(spool, sort_by(scan({}), always_named()));
  const Row* row = stored.next();
  MergeReader ahead(spool, inserts);
  const Row* own = ahead.next();
  InFileOrder counted(transaction_->pool());
  std::uint64_t copies = 0;
  for (MergeReader rows(spool, inserts); const Row* insert = rows.next();) {
    if (own != nullptr && own->key == insert->key) {  // This is the first insert with these values.
      for (copies = 0; advance_to(stored, row, insert->key); row = stored.next()) ++copies;
      for (; own != nullptr && own->key == insert->key; own = ahead.next()) copies -= are_written && copies > 0 ? 1 : 0;
    }
    Row change = *insert;
    change.copies = copies;
    counted.add(change);
  }
  changes_.inserts = counted.finish();
}

/// A cell that a row lacks counts as NULL.
SpoolRuns Recording::sort_by(const SpoolRuns& rows, const Columns& columns) {
  Pool& pool = transaction_->pool();
  Sorter sorter(pool.spool(), pool.budget().sorter);
  ValueComparer comparer(plan_.timezone);
  std::vector<Value> values;
  Bytes key;
  std::uint64_t count = 0;
  for (SpoolReader reader(pool.spool(), rows); const Row* next = reader.next();) {
    decode_cells(next->cells, values);
    values.resize(plan_.columns.size());
    key.clear();
    for (const std::size_t i : columns) {
      append_cell(key, values[i].is_absent() ? Value::null() : comparer.canonical(plan_.columns[i].type(), values[i]));
    }
    Row row = *next;
    row.key = key.view();
    sorter.add(row);
    if (++count % Feed::kRecordsPerReport == 0) pool.check();
  }
  return sorter.finish();
}

Recording::Columns Recording::first_columns(std::size_t count) {
  Columns columns(count);
  std::iota(columns.begin(), columns.end(), 0);
  return columns;
}

bool Recording::is_unsure(const PlanColumn& column) const {
  if (column.column.trigger_use == TriggerUse::Renews) return true;
  const bool is_read_back = reads_back_ && can_read_ && (appends() || (plan_.key_names_one_row() && !plan_.history));
  // Among rows that share a key, a stamp may be all that tells the changed row from one that was already right.
  const bool is_bookkeeping = column.role.updated && !column.role.compared && !plan_.multiple_matches;
  return !plan_.table.plain && !is_read_back && (is_bookkeeping || column.column.trigger_use == TriggerUse::Fills);
}

bool Recording::is_timed_anew(const PlanColumn& column) const {
  return column.gets_run_time && transaction_->options().intent != Intent::Commit;
}

Recording::Columns Recording::always_named() const {
  Columns columns;
  for (std::size_t i = plan_.key_size; i < plan_.columns.size(); ++i) {
    if (presence_[i] == Presence::Always && !is_unsure(plan_.columns[i]) && !is_timed_anew(plan_.columns[i]))
      columns.push_back(i);
  }
  return columns;
}

Section Recording::section() const {
  Section section{.table = plan_.table.name,
                  .appends = appends(),
                  .is_counted = is_counted_,
                  .conditions = plan_.conditions,
                  .timezone = plan_.timezone,
                  .changes = changes_.rows()};
  if (lacks_ids_)
    section.new_ids = {plan_.columns[plan_.generated_id.value().column].name(), merge_->greatest_stored_id()};
  if (plan_.multiple_matches) section.identity = Identity::SharedKey;
  if (plan_.keyless) section.identity = Identity::Values;
  if (plan_.key_size == 0) section.identity = Identity::None;
  for (const std::size_t column : always_named()) section.always.push_back(plan_.columns[column].name());
  for (std::size_t i = 0; i < plan_.columns.size(); ++i) {
    const PlanColumn& column = plan_.columns[i];
    (i < plan_.key_size ? section.key : section.columns).push_back(column.name());
    if (i >= plan_.key_size && is_unsure(column)) section.unsure.push_back(column.name());
    if (is_timed_anew(column)) {
      const std::string& time = plan_.is_mark_column(i) ? plan_.soft_delete.value().mark : column.constant;
      section.times.push_back({column.name(), column.type().type, to_text(decode_cell(time)), column.role.updated});
    }
    if (const std::optional<IdSource>& source = column.id_source) {
      section.look_ups.push_back({column.name(), source->table.name, source->id.name});
    }
    if (plan_.has_stated_scope(i)) section.scope.emplace_back(column.name(), text_of_constant(column));
    for (const Bound& bound : column.bounds) {
      section.bounds.push_back({column.name(), bound.comparison, to_text(decode_cell(bound.cell))});
    }
  }
  if (plan_.history) {
    const PlanColumn& to = plan_.columns[plan_.history->to];
    section.history = {plan_.columns[plan_.history->from].name(), to.name(), text_of_constant(to)};
  }
  return section;
}

}  // namespace upsert
