// Delimited text.
#pragma once

#include <memory>

#include "loader/formats/input.h"

namespace upsert {

/// The two differ only in the delimiter that they take when the header does not tell: a comma or a tab.
std::unique_ptr<RecordSource> read_csv(const Input& input);
std::unique_ptr<RecordSource> read_tsv(const Input& input);

}  // namespace upsert
