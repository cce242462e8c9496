// Telling by its first bytes that a file is not what its name says, or is of a kind that cannot be read.
#pragma once

#include <string_view>

#include "core/base/file.h"
#include "formats/common/record_source.h"

namespace upsert {

/// Throws a Failure of kind BadFile that says what `file` is, and how to load it, if it is known to be anything else
/// than the `format` in which it is about to be read. That is empty if the file's name tells none.
void check_signature(const File& file, std::string_view format, const Layout& layout);

}  // namespace upsert
