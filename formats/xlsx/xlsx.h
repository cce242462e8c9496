// Excel workbooks.
#pragma once

#include <memory>

#include "formats/common/input.h"
#include "formats/common/output.h"

namespace upsert {

std::unique_ptr<RecordSource> read_xlsx(const ReaderInput& input);

/// Writes one sheet, in which text is never a formula. A number or a time that would not read back exactly is written
/// as text.
std::unique_ptr<RecordSink> write_xlsx(Output output);

}  // namespace upsert
