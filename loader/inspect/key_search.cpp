#include "loader/inspect/key_search.h"

#include <algorithm>
#include <array>
#include <deque>
#include <numeric>
#include <utility>

#include "core/base/cancellation.h"

namespace upsert {
namespace {

constexpr std::size_t kMostKeysOfOneSize = 5;
constexpr std::size_t kMostWitnesses = 256;
/// How many columns the sets of each size are drawn from, so that no size has more than about 100,000 sets.
constexpr std::array<std::size_t, kMostKeyColumns> kPoolSizes{100'000, 400, 80, 40};

struct Candidate {
  int cost = 0;
  std::array<std::size_t, kMostKeyColumns> columns{};

  auto operator<=>(const Candidate&) const = default;
};

class KeySearch {
 public:
  KeySearch(HashMatrix& matrix, std::span<const KeyMerit> merits, std::uint64_t memory)
      : matrix_(&matrix), merits_(merits), repeats_(matrix, memory) {}

  FoundKeys run() {
    std::vector<std::size_t> pool(merits_.size());
    std::iota(pool.begin(), pool.end(), 0);
    if (pool.empty() || matrix_->rows() == 0) return {};
    found_.equal_rows = repeats_.find(pool);
    std::ranges::sort(pool, {}, [this](std::size_t column) { return std::pair(merits_[column].cost, column); });
    for (std::size_t size = 1; size <= kMostKeyColumns && !found_.equal_rows; ++size) {
      try_sets(pool, size);
      if (!std::ranges::all_of(found_.keys, &FoundKey::is_unfit)) break;
      if (!found_.keys.empty()) std::erase_if(pool, [this](std::size_t column) { return merits_[column].is_unfit; });
    }
    return std::move(found_);
  }

 private:
  void try_sets(std::vector<std::size_t> pool, std::size_t size) {
    found_.tried_all_columns &= pool.size() <= kPoolSizes.at(size - 1);
    pool.resize(std::min(pool.size(), kPoolSizes.at(size - 1)));
    std::ranges::sort(pool);
    std::vector<Candidate> candidates;
    add_sets({}, 0, size, pool, candidates);
    std::ranges::sort(candidates);

    const std::size_t enough = found_.keys.size() + kMostKeysOfOneSize;
    for (const Candidate& candidate : candidates) {
      const std::span<const std::size_t> columns = std::span(candidate.columns).first(size);
      if (!is_key(columns)) continue;
      const bool is_unfit = std::ranges::any_of(columns, [this](std::size_t each) { return merits_[each].is_unfit; });
      found_.keys.push_back({{columns.begin(), columns.end()}, is_unfit});
      if (found_.keys.size() == enough) return;
    }
  }

  /// Adds each way to extend the first `taken` columns of `start` to `size` with columns of `pool`.
  void add_sets(const Candidate& start, std::size_t taken, std::size_t size, std::span<const std::size_t> pool,
                std::vector<Candidate>& sets) const {
    if (taken == size) sets.push_back(start);
    for (std::size_t i = 0; taken < size && i < pool.size(); ++i) {
      Candidate longer = start;
      longer.columns.at(taken) = pool[i];
      longer.cost += merits_[pool[i]].cost;
      add_sets(longer, taken + 1, size, pool.subspan(i + 1), sets);
    }
  }

  bool is_key(std::span<const std::size_t> columns) {
    const auto refutes = [&](const std::vector<bool>& is_equal) {
      return std::ranges::all_of(columns, [&](std::size_t column) { return is_equal[column]; });
    };
    if (std::ranges::any_of(witnesses_, refutes)) return false;
    throw_if_cancelled();
    const std::optional<Repeat> repeat = repeats_.find(columns);
    // A repeat in the first block is found again faster than a witness is read.
    if (repeat && repeat->later >= matrix_->block_rows()) add_witness(*repeat);
    return !repeat;
  }

  void add_witness(const Repeat& repeat) {
    if (witnesses_.size() == kMostWitnesses) witnesses_.pop_front();
    std::vector<bool>& is_equal = witnesses_.emplace_back(merits_.size());
    for (std::size_t column = 0; column < merits_.size(); ++column) {
      const std::uint64_t other =
          repeat.earlier == repeat.later ? HashMatrix::kEmpty : matrix_->at(repeat.earlier, column);
      is_equal[column] = matrix_->at(repeat.later, column) == other;
    }
  }

  HashMatrix* matrix_;
  std::span<const KeyMerit> merits_;
  RepeatFinder repeats_;
  /// For each of some repeats, all the columns in which its two rows are equal. No set of those columns is a key, so a
  /// repeat that lies late in the file is searched for only once.
  std::deque<std::vector<bool>> witnesses_;
  FoundKeys found_;
};

}  // namespace

FoundKeys find_keys(HashMatrix& matrix, std::span<const KeyMerit> merits, std::uint64_t memory) {
  return KeySearch(matrix, merits, memory).run();
}

}  // namespace upsert
