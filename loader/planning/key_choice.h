// A load's key, and what the table's indexes make of it.
#pragma once

#include <vector>

#include "core/values/table.h"
#include "loader/options/options.h"

namespace upsert {

struct KeyChoice {
  std::vector<std::size_t> columns;  ///< Of the table, in the order of the index if there is one. Empty: no key.
  std::vector<Equality> equalities;
  bool indexed = false;  ///< An index finds a key's row within the load's scope.
  bool unique = false;   ///< An index keeps anyone from adding a twin.
};

/// For a key of `columns`. The load's rows hold one value in each of the `scoped` columns.
KeyChoice choose_key(const Table& table, std::vector<std::size_t> columns, const std::vector<std::size_t>& scoped);

/// By --key, --scope and --mode. Throws a Failure if the mode needs a key and there is none.
KeyChoice choose_key(const Table& table, const LoadOptions& options);

/// A unique key that every row of `table` has and this role can read, the primary key if that will do. It may be empty.
KeyChoice identifying_key(const Table& table);

/// `--key a,b` for the columns of `index`, as a shell would need it.
std::string key_flag(const Table& table, const Index& index);

/// The weakest lock under which a load by `key` can make no twin.
inline Lock lock_for(const KeyChoice& key) { return key.unique ? Lock::AgainstLoads : Lock::AgainstWriters; }

}  // namespace upsert
