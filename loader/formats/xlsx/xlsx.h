// Excel workbooks.
#pragma once

#include <memory>

#include "loader/formats/input.h"

namespace upsert {

std::unique_ptr<RecordSource> read_xlsx(const Input& input);

}  // namespace upsert
