// Delimited text.
#pragma once

#include <memory>

#include "formats/common/input.h"
#include "formats/common/output.h"

namespace upsert {

/// The two differ only in the delimiter that they take when the header does not tell: a comma or a tab.
std::unique_ptr<RecordSource> read_csv(const ReaderInput& input);
std::unique_ptr<RecordSource> read_tsv(const ReaderInput& input);

/// UTF-8 with a header and LF line ends. A cell is quoted only if it would not read back bare.
std::unique_ptr<RecordSink> write_csv(Output output);
std::unique_ptr<RecordSink> write_tsv(Output output);

}  // namespace upsert
