// Which changes of one table must wait for which others, as far as its unique indexes and its foreign keys to itself
// tell.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "core/plan/plan.h"
#include "core/rows/row.h"
#include "core/values/comparer.h"

namespace upsert {

/// Ties a change to a condition, such as "seat 7 is free" or "row 12 exists". A change that needs a condition must
/// follow all those that meet it.
struct Link {
  std::uint64_t condition = 0;  ///< A hash.
  std::uint32_t change = 0;
  std::uint16_t rule = 0;  ///< The index or foreign key that makes the condition.
  bool needs = false;      ///< If not, the change meets the condition.
};

class Dependencies {
 public:
  /// `plan` must outlive the object. `updated` are the plan's columns that updates write.
  Dependencies(const Plan& plan, std::span<const std::size_t> updated);

  /// Whether no change can depend on another, except that an insert may on a delete.
  bool empty() const { return rules_.empty(); }

  /// Appends the links of `change`, under this `number`.
  void add_links(const Row& change, std::uint32_t number, std::vector<Link>& links);

  /// For each of `inserts`, whether it seems to take a unique value that an earlier one takes.
  std::vector<bool> find_repeats(std::span<const Row> inserts);

  /// The updated columns of a link's rule, if that is a unique index.
  const std::vector<std::size_t>& unique_columns(const Link& link) const { return rules_[link.rule].updated; }

  // Whether the links so far show every dependency of their kind, and no false one. They cannot where an index has an
  // expression, a condition or a column that the load does not read, or behind a view.
  bool knows_uniqueness() const { return knows_uniqueness_; }
  bool knows_references() const { return knows_references_; }

 private:
  struct Part {
    std::size_t column = 0;  ///< An index into the plan's columns.
    Column compared_as;
  };
  using Parts = std::vector<Part>;

  struct Rule {
    Parts unique;     ///< In a foreign key, the columns that it refers to.
    Parts referring;  ///< Empty in a unique index.
    std::vector<std::size_t> updated;
  };

  /// Each returns whether its links will be exact.
  bool add_index(const Index& index, std::span<const std::size_t> updated);
  bool add_reference(const Reference& reference);
  /// Nothing if the row does not exist, or has a NULL there.
  std::optional<std::uint64_t> hash_of(const Parts& parts, std::span<const Value> values);

  const Plan* plan_;
  ValueComparer comparer_;
  std::vector<Rule> rules_;
  std::vector<Parts> whole_indexes_;  ///< The unique ones of which the load has every column.
  bool knows_uniqueness_;
  bool knows_references_;
  std::vector<Value> before_;
  std::vector<Value> after_;
  Bytes key_;
};

}  // namespace upsert
