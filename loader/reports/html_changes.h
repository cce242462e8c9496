// The part of the HTML report that shows a load's preview.
#pragma once

#include <cstdint>
#include <string>

#include "loader/reports/report.h"

namespace upsert {

/// A bar for how often each column changed, then the first `most` rows of each kind under their filter.
std::string changes_html(const Preview& preview, const Counts& counts, std::size_t most);

/// `1,234,567`
std::string with_commas(std::uint64_t number);

}  // namespace upsert
