#include "workers/steps/stored_rows.h"

#include <algorithm>

#include "core/plan/key.h"
#include "core/rows/literals.h"
#include "core/rows/look_alikes.h"
#include "core/rows/sorter.h"

namespace upsert {
namespace {

/// About how many rows can be scanned in the time that one key takes to look up.
constexpr std::uint64_t kScannedPerLookUp = 8;
/// A smaller table is scanned in a few milliseconds, and a scan sees every look-alike.
constexpr std::uint64_t kSmallTable = 50'000;
/// A key of many text columns has more combinations of spellings than could be tried.
constexpr std::uint64_t kMostSpellings = 1024;

/// Sorted rows, of which only the first with each key is kept.
class DistinctRows final : public RowStream {
 public:
  DistinctRows(const Spool& spool, const SpoolRuns& runs) : sorted_(spool, runs) {}

  const Row* next() override {
    const Row* row = sorted_.next();
    while (row != nullptr && row->key == last_key_) row = sorted_.next();
    if (row != nullptr) last_key_ = row->key;
    return row;
  }

 private:
  MergeReader sorted_;
  std::string last_key_;
};

/// Tests whether keys are among some sorted rows. Keys must be tested in ascending order.
class SortedKeys {
 public:
  SortedKeys(const Spool& spool, const SpoolRuns& runs) : rows_(spool, runs), row_(rows_.next()) {}

  bool contains(std::string_view key) {
    while (row_ != nullptr && row_->key < key) row_ = rows_.next();
    return row_ != nullptr && row_->key == key;
  }

 private:
  MergeReader rows_;
  const Row* row_;
};

/// Other spellings of some keys.
struct Spellings {
  Sorter rows;
  std::uint64_t count = 0;
  bool are_too_many = false;
};

// Keys are sorted as the index sorts them, which keeps the look-ups near each other.
class LookUp {
 public:
  LookUp(const StepContext& context, TableReader& reader, const Selection& selection, RowKind kind)
      : context_(&context),
        reader_(&reader),
        selection_(&selection),
        scan_(&selection.scan),
        rows_(context, selection, kind),
        spellings_{make_sorter()},
        choices_(selection.scan.key_size) {}

  std::optional<Partitions> run(const SpoolRuns& records) {
    const SpoolRuns keys = sort_keys(records);
    const SpoolRuns found = find_keys(keys);
    if (selection_->seeks_spellings && key_has(may_look_alike)) add_look_alikes(keys, found);
    if (selection_->seeks_doubles && key_has(holds_doubles)) add_new_keys(keys, found);
    if (spellings_.count == 0) return rows_.finish();
    if (spellings_.are_too_many ||
        (spellings_.count * kScannedPerLookUp > kSmallTable && !prefers_look_up(*reader_, spellings_.count))) {
      return std::nullopt;
    }
    find_spellings(found);
    return rows_.finish();
  }

 private:
  Sorter make_sorter() const { return {context_->spool, context_->budget.sorter}; }

  bool key_has(const std::function<bool(const ColumnType&)>& test) const {
    return std::ranges::any_of(std::span(scan_->columns).first(scan_->key_size), test, &Column::type);
  }

  std::string_view order_of(std::string_view key) {
    order_.clear();
    append_key_order(order_, key);
    return order_.view();
  }

  void start_choices(std::string_view cells) {
    decode_cells(cells, values_);
    values_.resize(scan_->key_size);
    for (std::vector<std::string>& choices : choices_) choices.clear();
  }

  SpoolRuns sort_keys(const SpoolRuns& records) {
    Sorter keys = make_sorter();
    std::vector<Literal> literals;
    for (SpoolReader rows(context_->spool, records); const Row* record = rows.next();) {
      start_choices(record->cells);
      keys.add({.key = order_of(record->key), .cells = encode_cells(cells_, values_)});
      decode_literals(*record, literals);
      for (const Literal& literal : literals) {
        if (literal.column < scan_->key_size && literal.problem.empty())
          choices_[literal.column].emplace_back(literal.text);
      }
      add_combinations(spellings_);
    }
    return keys.finish();
  }

  /// Returns the keys that are stored.
  SpoolRuns find_keys(const SpoolRuns& keys) {
    Sorter found = make_sorter();
    DistinctRows distinct(context_->spool, keys);
    reader_->look_up(distinct, TableReader::Numbers::Exact,
                     [&](std::span<const Value> values, std::string_view address) {
                       const Row* row = rows_.make(values, address);
                       if (row == nullptr) return;
                       rows_.add(*row);
                       found.add({.key = order_of(row->key)});
                     });
    return found.finish();
  }

  /// Has the keys that were not found tried again, as roundings.
  void add_new_keys(const SpoolRuns& keys, const SpoolRuns& found) {
    SortedKeys stored(context_->spool, found);
    for (DistinctRows rows(context_->spool, keys); const Row* key = rows.next();) {
      if (stored.contains(key->key)) continue;
      spellings_.rows.add(*key);
      ++spellings_.count;
    }
  }

  // The spellings of a key's columns multiply. If no other spelling of the leading columns is stored, which is usual,
  // only the last column's need to be tried.
  void add_look_alikes(const SpoolRuns& keys, const SpoolRuns& found) {
    constexpr std::uint64_t kWorthAQuery = 200;
    const std::size_t width = scan_->key_size - 1;
    std::size_t first_varied = 0;
    if (width > 0 && count_rows(keys) >= count_rows(found) + kWorthAQuery && scan_->has_index_on_first(width)) {
      Spellings prefixes{make_sorter()};
      respell_new_keys(keys, found, 0, width, prefixes);
      DistinctRows distinct(context_->spool, prefixes.rows.finish());
      if (!prefixes.are_too_many && !reader_->holds_any_prefix(width, distinct)) first_varied = width;
    }
    respell_new_keys(keys, found, first_varied, scan_->key_size, spellings_);
  }

  /// Cuts each new key after `width` columns, and adds its other spellings in the columns from `first_varied` on.
  void respell_new_keys(const SpoolRuns& keys, const SpoolRuns& found, std::size_t first_varied, std::size_t width,
                        Spellings& spellings) {
    SortedKeys stored(context_->spool, found);
    for (DistinctRows rows(context_->spool, keys); const Row* key = rows.next();) {
      if (spellings.are_too_many) return;
      if (stored.contains(key->key)) continue;
      start_choices(key->cells);
      values_.resize(width);
      for (std::size_t i = first_varied; i < width; ++i) {
        const Column& column = scan_->columns[i];
        if (values_[i].kind != Value::Kind::Text || !may_look_alike(column.type) || scan_->is_fixed(i)) continue;
        const Equality equality = column.equality;
        choices_[i] = likely_spellings(values_[i].bytes,
                                       equality == Equality::IgnoringAsciiCase || equality == Equality::FoldedByServer);
      }
      add_combinations(spellings);
    }
  }

  /// Adds each key that results from replacing some of `values_` with one of their `choices_`.
  void add_combinations(Spellings& spellings) {
    std::uint64_t combinations = 1;
    for (const auto& choices : choices_) combinations = std::min(combinations * (choices.size() + 1), kMostSpellings);
    spellings.are_too_many |= combinations == kMostSpellings;
    for (std::uint64_t number = 1; number < combinations && !spellings.are_too_many; ++number, ++spellings.count) {
      cells_.clear();
      for (std::uint64_t rest = number, i = 0; i < values_.size(); rest /= choices_[i++].size() + 1) {
        const std::uint64_t choice = rest % (choices_[i].size() + 1);
        append_cell(cells_, choice == 0 ? values_[i] : Value::text(choices_[i][choice - 1]));
      }
      spellings.rows.add({.key = order_of(cells_.view()), .cells = cells_.view()});
    }
  }

  /// Several spellings may lead to one row, or to a row that a key has found already. Each is added once.
  void find_spellings(const SpoolRuns& found) {
    Sorter hits = make_sorter();
    DistinctRows spellings(context_->spool, spellings_.rows.finish());
    const auto numbers = selection_->seeks_doubles ? TableReader::Numbers::Rounded : TableReader::Numbers::Exact;
    reader_->look_up(spellings, numbers, [&](std::span<const Value> values, std::string_view address) {
      const Row* made = rows_.make(values, address);
      if (made == nullptr) return;
      Row hit = *made;
      hit.before = hit.key;  // The sort needs `key` for its own order.
      order_of(hit.key);
      order_.append(address.empty() ? hit.cells : address);
      hit.key = order_.view();
      hits.add(hit);
    });
    SortedKeys stored(context_->spool, found);
    for (DistinctRows rows(context_->spool, hits.finish()); const Row* hit = rows.next();) {
      if (stored.contains(order_of(hit->before))) continue;
      rows_.add(
          {.kind = hit->kind, .hash = hit->hash, .key = hit->before, .address = hit->address, .cells = hit->cells});
    }
  }

  const StepContext* context_;
  TableReader* reader_;
  const Selection* selection_;
  const ScanSpec* scan_;
  StoredRows rows_;

  Spellings spellings_;

  std::vector<Value> values_;                      ///< The current key.
  std::vector<std::vector<std::string>> choices_;  ///< The other spellings of each value in `values_`.
  Bytes cells_;
  Bytes order_;
};

}  // namespace

bool prefers_look_up(TableReader& reader, std::uint64_t keys) {
  return reader.has_more_rows_than(std::max(kSmallTable, keys * kScannedPerLookUp));
}

std::optional<Partitions> look_up(const StepContext& context, TableReader& reader, const Selection& selection,
                                  const SpoolRuns& records, RowKind kind) {
  return LookUp(context, reader, selection, kind).run(records);
}

}  // namespace upsert
