#include "workers/steps/savings.h"

#include <algorithm>
#include <numeric>

#include "dialects/registry.h"
#include "workers/steps/copy_rows.h"
#include "workers/steps/key_index.h"
#include "workers/steps/partitions.h"
#include "workers/steps/stored_rows.h"

namespace upsert {
namespace {

std::vector<std::size_t> all_columns_of(const ScanSpec& spec) {
  std::vector<std::size_t> columns(spec.columns.size());
  std::iota(columns.begin(), columns.end(), 0);
  return columns;
}

/// Makes the marks of either side's rows, so that they are equal for rows that are.
class MarkMaker {
 public:
  /// The rows are those of `side`, which is one of the saving's specs. Both must outlive this object.
  MarkMaker(const Saving& saving, const ScanSpec& side) : columns_(side.columns), values_(saving.readings.size()) {
    ScanSpec marked{.key_size = values_.size(), .timezone = saving.target.timezone};
    for (const auto& [column, spelling] : saving.readings) {
      const ColumnType& own = columns_[marked.columns.size()].type;
      const bool is_alike = own == column.type || (own.type == column.type.type && own.stores == Storable{} &&
                                                   column.type.stores == Storable{});
      converters_.push_back(is_alike ? std::nullopt : std::optional<Converter>(std::in_place, column, spelling));
      marked.columns.push_back({.type = column.type});  // Whatever its collation, a change of case is a change.
    }
    scratch_.resize(values_.size());
    if (saving.is_tracked()) {
      keys_.emplace(marked, false);
    } else {
      digester_ = make_digester(saving.source_url, saving.source, all_columns_of(saving.source));
    }
  }

  /// Sets the row's `key` and `hash`, which are valid until the next call. Returns false if it can equal no other row.
  bool mark(std::span<const Value> values, Row& row) {
    for (std::size_t i = 0; i < values_.size(); ++i) {
      values_[i] = values[i];
      if (!converters_[i]) continue;
      if (!converters_[i]->convert(cell_of_value(columns_[i].type, values[i], scratch_[i]), values_[i])) return false;
    }
    if (digester_) {
      row.key = digester_->digest(values_);
      row.hash = static_cast<std::uint32_t>(hash_bytes(row.key));
      return true;
    }
    keys_->assign(values_, row);
    return std::ranges::all_of(values_, &Value::has_content);
  }

  /// After a digest: the values of the source's row that has it.
  std::span<const Value> values() const { return values_; }

 private:
  std::span<const Column> columns_;
  std::vector<std::optional<Converter>> converters_;
  std::vector<Bytes> scratch_;
  std::vector<Value> values_;
  std::optional<KeyEncoder> keys_;
  std::unique_ptr<RowDigester> digester_;
};

/// Tells whether two lists of rows have the same keys, in whatever order.
class KeyChecksum {
 public:
  void add(std::string_view cells, std::size_t key_size) {
    const char* end = cells.data();
    for (std::size_t i = 0; i < key_size; ++i) take_cell(end);
    sum_ += hash_bytes({cells.data(), end});
    ++rows_;
  }

  bool operator==(const KeyChecksum&) const = default;

 private:
  std::uint64_t rows_ = 0;
  std::uint64_t sum_ = 0;
};

class SavedRows final : public QueryResult {
 public:
  SavedRows(Spool& spool, const Saving& saving, SpoolRuns rows)
      : spool_(&spool), places_(saving.places), columns_(places_.size()), rows_(std::move(rows)) {
    for (std::size_t i = 0; i < places_.size(); ++i) columns_[places_[i]] = saving.source.columns[i];
  }

  const std::vector<Column>& columns() const override { return columns_; }

  void scan(const RowVisitor& visit) override {
    std::vector<Value> values(places_.size());
    for (SpoolReader rows(*spool_, rows_); const Row* row = rows.next();) {
      const char* next = row->cells.data();
      const char* end = next + row->cells.size();
      for (const std::size_t place : places_) values[place] = next < end ? take_cell(next) : Value();
      visit(values, {});
    }
    spool_->discard(rows_);
  }

 private:
  Spool* spool_;
  std::vector<std::size_t> places_;
  std::vector<Column> columns_;
  SpoolRuns rows_;
};

void scan_tracked(ReadableDatabase& source, const Saving& saving, const std::function<void(const Row&)>& add) {
  ScanSpec spec = saving.source;
  spec.columns.resize(saving.placeholder_size);
  spec.key_size = 0;
  ScopeTest scope(spec, spec.predicates);
  MarkMaker marks(saving, spec);
  Bytes cells;
  source.scan(spec, [&](std::span<const Value> values, std::string_view /*address*/) {
    if (!scope.admits(values)) return;
    Row row;
    if (!marks.mark(values, row)) row.key = {};
    row.cells = encode_cells(cells, values);
    if (row.key.empty()) row.hash = static_cast<std::uint32_t>(hash_bytes(row.cells));
    add(row);
  });
}

}  // namespace

std::uint64_t advise_digests(ReadableDatabase& source, const AdviseDigests& request) {
  Database& database = as_target(source);
  const std::unique_ptr<DigestReader> digests = database.digest_reader(request.spec, all_columns_of(request.spec));
  return digests && digests->pays_off() ? database.reader(request.spec)->extent().value().rows : 0;
}

std::optional<Partitions> scan_target_marks(const StepContext& context, std::unique_ptr<ReadableDatabase>& target,
                                            const ScanTargetMarks& request) try {
  const Saving& saving = request.saving;
  if (!target) target = connect(request.settings);
  target->begin({{{saving.target.table.id, Lock::None}}});
  ScopeTest scope(saving.target, saving.target.predicates);
  MarkMaker marks(saving, saving.target);
  Partitioner partitioner(context.spool, saving.fan_out);
  Bytes cells;
  target->scan(saving.target, [&](std::span<const Value> values, std::string_view /*address*/) {
    Row row;
    if (!scope.admits(values) || !marks.mark(values, row)) return;
    if (!saving.is_tracked()) row.cells = encode_cells(cells, marks.values());
    partitioner.add(row);
  });
  target->rollback();
  return partitioner.finish();
} catch (const Failure&) {
  target.reset();
  return std::nullopt;
}

Partitions scan_source_marks(const StepContext& context, ReadableDatabase& source, const Saving& saving) {
  Partitioner partitioner(context.spool, saving.fan_out);
  ProgressMeter meter(context);
  const auto add = [&](const Row& row) {
    partitioner.add(row);
    meter.tick();
  };
  if (saving.is_tracked()) {
    scan_tracked(source, saving, add);
  } else {
    as_target(source)
        .digest_reader(saving.source, all_columns_of(saving.source))
        ->scan([&](std::string_view digest, std::span<const Value> /*others*/, std::string_view address) {
          add({.hash = static_cast<std::uint32_t>(hash_bytes(digest)), .key = digest, .address = address});
        });
  }
  return partitioner.finish();
}

PairedMarks pair_marks(const StepContext& context, const PairMarks& request) {
  SpoolWriter spared(context.spool);
  SpoolWriter wanted(context.spool);
  KeyIndex<> index(context.budget.partition);
  const Match sides{.plan = {.fan_out = request.saving.fan_out}, .records = request.target, .stored = request.source};
  for_each_pair(context, sides, [&](const SpoolRuns& target, const SpoolRuns& source) {
    index.reset(target);
    index.insert_each(SpoolReader(context.spool, target), [](const Row&, KeyIndex<>::Entry&, bool) {});
    index.find_each(SpoolReader(context.spool, source), [&](const Row& row, const KeyIndex<>::Entry* entry) {
      if (entry == nullptr) {
        wanted.add({.address = row.address, .cells = row.cells});
      } else {
        spared.add({.cells = request.saving.is_tracked() ? row.cells : index.row(*entry).cells});
      }
    });
  });
  context.spool.discard(all_runs(request.target));
  context.spool.discard(all_runs(request.source));
  return {spared.finish(), wanted.finish()};
}

std::unique_ptr<QueryResult> fetch_wanted(const StepContext& context, ReadableDatabase& source,
                                          const FetchWanted& request) {
  const ScanSpec& spec = request.saving.source;
  SpoolWriter fetched(context.spool);
  KeyChecksum given;
  Bytes cells;
  const RowVisitor keep = [&](std::span<const Value> values, std::string_view /*address*/) {
    fetched.add({.cells = encode_cells(cells, values.first(spec.columns.size()))});
    given.add(cells.view(), spec.key_size);
  };
  if (SpoolReader wanted(context.spool, request.paired.wanted); !request.paired.wanted.empty()) {
    request.saving.is_tracked() ? source.look_up(spec, wanted, keep)
                                : as_target(source).digest_reader(spec, {})->fetch(wanted, keep);
  }
  KeyChecksum asked;
  for (SpoolReader wanted(context.spool, request.paired.wanted); const Row* row = wanted.next();)
    asked.add(row->cells, spec.key_size);
  SpoolRuns rows = request.paired.spared;
  append_runs(rows, fetched.finish());
  return given == asked ? std::make_unique<SavedRows>(context.spool, request.saving, std::move(rows)) : nullptr;
}

}  // namespace upsert
