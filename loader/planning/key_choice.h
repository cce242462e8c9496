// Choosing a load's key, and finding which of the table's indexes support it.
#pragma once

#include <functional>
#include <vector>

#include "core/values/table.h"
#include "loader/options/options.h"

namespace upsert {

struct KeyChoice {
  /// Positions in the table, in index order if there is an index. Empty if there is no key.
  std::vector<std::size_t> columns;
  std::vector<Equality> equalities;
  bool indexed = false;           ///< An index finds a key's row within the load's scope.
  bool unique = false;            ///< A unique index prevents duplicate rows for a key.
  bool index_is_partial = false;  ///< That index holds only the current versions.
};

/// Describes the key made of `columns`. All the load's rows share one value in each of the `scoped` columns.
KeyChoice choose_key(const Table& table, std::vector<std::size_t> columns, const std::vector<std::size_t>& scoped);

/// Chooses the key from --key, --scope and --mode. The default is the primary key, or else the table's only unique
/// index if the `files_have` its columns. Throws a Failure if the mode needs a key and there is none.
KeyChoice choose_key(const Table& table, const LoadOptions& options,
                     const std::function<bool(const Index&)>& files_have);

/// Throws a Failure if equal values of `column` cannot be told outside the database.
void require_known_equality(const Column& column);

/// A unique, NOT NULL key that this database role can read, preferably the primary key. Empty if there is none.
KeyChoice identifying_key(const Table& table);

/// `--key a,b` for the columns of `index`, as a shell would need it.
OptionValue key_option(const Table& table, const Index& index);

/// The weakest lock under which a load by `key` cannot create duplicate rows.
inline Lock lock_for(const KeyChoice& key) { return key.unique ? Lock::AgainstLoads : Lock::AgainstWriters; }

}  // namespace upsert
