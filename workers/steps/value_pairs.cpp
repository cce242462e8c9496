// Both sides are sorted by the columns that every record has, which mostly leaves groups of one. Within a group, a row
// may fit records of several shapes, and taking the first that fits could leave another record without its row. So each
// group gets a maximum bipartite matching, by augmenting paths.
#include "workers/steps/value_pairs.h"

#include <algorithm>
#include <cstdint>
#include <map>
#include <set>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "core/rows/sorter.h"

namespace upsert {
namespace {

/// The columns in which a record has values.
using Shape = std::vector<std::size_t>;

struct FullestFirst {
  bool operator()(const Shape& left, const Shape& right) const {
    return left.size() != right.size() ? left.size() > right.size() : left < right;
  }
};

std::string packed(const Row& row) {
  Bytes bytes;
  append_row(bytes, row);
  return std::string(bytes.view());
}

/// Gives bytes that are equal for rows that have the same values in some columns.
class Signer {
 public:
  explicit Signer(const Plan& plan) : plan_(&plan), comparer_(plan.timezone) {}

  void read(const Row& row) { decode_cells(row.cells, values_); }

  Shape shape() const {
    Shape shape;
    for (std::size_t i = 0; i < values_.size(); ++i) {
      const PlanColumn& column = plan_->columns[i];
      const bool is_bookkeeping = !column.constant.empty() || (column.role.updated && !column.role.compared);
      if (!is_bookkeeping && !values_[i].is_absent()) shape.push_back(i);
    }
    return shape;
  }

  /// The result is valid until the next call.
  Bytes& sign(const Shape& shape) {
    signature_.clear();
    for (const std::size_t i : shape) {
      append_cell(signature_, Value::integer(static_cast<std::int64_t>(i)));
      append_cell(signature_, comparer_.canonical(plan_->columns[i].type(), values_[i]));
    }
    return signature_;
  }

 private:
  const Plan* plan_;
  ValueComparer comparer_;
  std::vector<Value> values_;
  Bytes signature_;
};

/// Records that agree in the columns which all records have. It keeps only those stored rows that it pairs.
class Group {
 public:
  explicit Group(Signer& signer) : signer_(&signer) {}

  void add_record(const Row& record) {
    signer_->read(record);
    const Shape& shape = *shapes_.insert(signer_->shape()).first;
    twins_[std::string(signer_->sign(shape).view())].records.push_back(packed(record));
  }

  void add_stored(const Row& stored) {
    signer_->read(stored);
    Candidate candidate{packed(stored)};
    for (const Shape& shape : shapes_) {
      const auto found = twins_.find(signer_->sign(shape).view());
      if (found != twins_.end()) candidate.fits.push_back(&found->second);
    }
    place(std::move(candidate));
  }

  void show(const ValuePairVisitor& visit) const {
    for (const auto& [signature, twins] : twins_) {
      for (std::size_t i = 0; i < twins.records.size(); ++i) {
        const bool is_paired = i < twins.rows.size();
        const Row stored = is_paired ? row_at(twins.rows[i].row.data()) : Row();
        visit(row_at(twins.records[i].data()), is_paired ? &stored : nullptr, twins.is_searched);
      }
    }
  }

 private:
  struct Twins;
  struct Candidate {
    std::string row;
    std::vector<Twins*> fits;
  };
  /// Equal records, and the rows that they have got.
  struct Twins {
    std::vector<std::string> records;
    std::vector<Candidate> rows;
    /// It stays set after a search that fails, since no later one could find room from here either.
    bool is_searched = false;

    bool has_room() const { return rows.size() < records.size(); }
  };
  /// The `mover` could go to `twins`. It lies among the rows of the move `from`, unless it is the new candidate.
  struct Move {
    Twins* twins;
    Candidate* mover;
    std::size_t from;
  };

  /// Searches breadth first for a chain of moves that makes room for `candidate`.
  static void place(Candidate candidate) {
    std::vector<Move> moves;
    const auto finds_room = [&](Candidate& mover, std::size_t from) {
      return std::ranges::any_of(mover.fits, [&](Twins* twins) {
        if (std::exchange(twins->is_searched, true)) return false;
        moves.push_back({twins, &mover, from});
        return twins->has_room();
      });
    };
    bool has_room = finds_room(candidate, SIZE_MAX);
    for (std::size_t i = 0; i < moves.size() && !has_room; ++i) {
      has_room = std::ranges::any_of(moves[i].twins->rows, [&](Candidate& mover) { return finds_room(mover, i); });
    }
    if (!has_room) return;
    Candidate* vacant = &moves.back().twins->rows.emplace_back();
    for (std::size_t i = moves.size() - 1; i != SIZE_MAX; i = moves[i].from) {
      *vacant = std::move(*moves[i].mover);
      vacant = moves[i].mover;
    }
    for (const Move& move : moves) move.twins->is_searched = false;
  }

  Signer* signer_;
  std::set<Shape, FullestFirst> shapes_;
  std::map<std::string, Twins, std::less<>> twins_;
};

Shape common_shape(const StepContext& context, Signer& signer, const SpoolRuns& records) {
  Shape common;
  bool is_first = true;
  for (SpoolReader rows(context.spool, records); const Row* record = rows.next();) {
    signer.read(*record);
    const Shape shape = signer.shape();
    if (std::exchange(is_first, false)) common = shape;
    std::erase_if(common, [&](std::size_t column) { return !std::ranges::binary_search(shape, column); });
  }
  return common;
}

/// Each row's key becomes its signature and then its record's number. Its own key moves to `literals`.
SpoolRuns sort_by_shape(const StepContext& context, Signer& signer, const SpoolRuns& runs, const Shape& shape) {
  Sorter sorter(context.spool, context.budget.sorter);
  ProgressMeter meter(context);
  for (SpoolReader rows(context.spool, runs); const Row* next = rows.next(); meter.tick()) {
    Row row = *next;
    signer.read(row);
    Bytes& order = signer.sign(shape);
    order.append_big_endian(row.record);
    row.literals = std::exchange(row.key, order.view());
    sorter.add(row);
  }
  return sorter.finish();
}

std::string_view signature_of(const Row& sorted) {
  return sorted.key.substr(0, sorted.key.size() - sizeof sorted.record);
}

Row with_own_key(Row sorted) {
  sorted.key = std::exchange(sorted.literals, {});
  return sorted;
}

}  // namespace

void pair_by_values(const StepContext& context, const Plan& plan, const SpoolRuns& records, const SpoolRuns& stored,
                    const ValuePairVisitor& visit) {
  Signer signer(plan);
  const Shape common = common_shape(context, signer, records);
  MergeReader sorted_records(context.spool, sort_by_shape(context, signer, records, common));
  MergeReader sorted_rows(context.spool, sort_by_shape(context, signer, stored, common));
  const Row* row = sorted_rows.next();
  ProgressMeter meter(context);
  for (const Row* record = sorted_records.next(); record != nullptr; meter.tick()) {
    while (row != nullptr && signature_of(*row) < signature_of(*record)) row = sorted_rows.next();
    if (row == nullptr || signature_of(*row) != signature_of(*record)) {
      visit(with_own_key(*record), nullptr, false);
      record = sorted_records.next();
      continue;
    }
    const std::string signature(signature_of(*record));
    Group group(signer);
    for (; record != nullptr && signature_of(*record) == signature; record = sorted_records.next())
      group.add_record(with_own_key(*record));
    for (; row != nullptr && signature_of(*row) == signature; row = sorted_rows.next())
      group.add_stored(with_own_key(*row));
    group.show(visit);
  }
}

}  // namespace upsert
