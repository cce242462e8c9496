// Messages for the people who use the page. They can mend their file, but cannot give an option.
#pragma once

#include <span>
#include <string>

#include "core/base/problem.h"

namespace upsert {

/// Replaces each remedy that is an option by what to do with the file. `problem` must still have its options as marks.
/// `columns` are the table's.
Problem in_page_terms(Problem problem, std::span<const std::string> columns);

/// `notice` without the remedies that are options.
Notice without_option_advice(Notice notice);

}  // namespace upsert
