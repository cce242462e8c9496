// Which stored rows a load needs, and how they are to be spooled so that they meet the file's records.
#pragma once

#include <vector>

#include "core/plan/plan.h"

namespace upsert {

struct Selection {
  ScanSpec scan;
  /// A row that is not within these bounds is still spooled, as Outside.
  std::vector<Predicate> inside;
  /// The rows that satisfy any one of these lists are read too, as Closed.
  std::vector<std::vector<Predicate>> closed;
  /// If not 0, only the rows that share this many first columns of the key with a record are wanted.
  std::size_t group_size = 0;
  bool may_look_up = false;  ///< The records' keys may be looked up in an index, since no other rows are needed.

  // A look-up also tries the likeliest look-alikes of the keys that it does not find.
  bool seeks_spellings = false;
  bool seeks_doubles = false;

  // These must be as for the records.
  bool refuses_look_alikes = false;
  FanOut fan_out;
};

Selection selection_of(const Plan& plan);

}  // namespace upsert
