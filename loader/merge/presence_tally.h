// Counting which columns a feed's rows have values for.
#pragma once

#include <span>
#include <vector>

#include "core/plan/plan.h"
#include "core/values/value.h"

namespace upsert {

class PresenceTally {
 public:
  explicit PresenceTally(std::size_t columns) : absences_(columns) {}

  void add(std::span<const Value> values) {
    ++rows_;
    for (std::size_t i = 0; i < values.size(); ++i) absences_[i] += values[i].is_absent() ? 1 : 0;
  }

  /// A generated column, which a file may bring as part of its key, is never written.
  void report_to(Plan& plan) const {
    for (std::size_t i = 0; i < absences_.size(); ++i) {
      PlanColumn& column = plan.columns[i];
      column.presence = absences_[i] == 0 ? Presence::Always : Presence::Sometimes;
      if (column.column.generated || absences_[i] == rows_) column.presence = Presence::Never;
    }
  }

 private:
  std::uint64_t rows_ = 0;
  std::vector<std::uint64_t> absences_;
};

}  // namespace upsert
