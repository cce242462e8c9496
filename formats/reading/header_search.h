// Finding where a grid's table starts.
#pragma once

#include <memory>
#include <span>
#include <string_view>

#include "formats/common/grid.h"

namespace upsert {

inline constexpr std::string_view kUsualDelimiters = ",;\t|";

/// Finds the header as `open_source` describes, or takes the names from `layout.columns`. A file without a header is
/// refused as empty.
Header find_header(const File& file, std::span<const Grid> grids, const Layout& layout, const HeaderTest& is_header);

/// Opens the table in `file` with whichever of `grids` has the best header. The earlier one wins a tie.
std::unique_ptr<RecordSource> open_grid(const File& file, std::span<const Grid> grids, const Layout& layout,
                                        const HeaderTest& is_header);

/// Whether `text` could be a cell in a line of dashes under a header, such as `-----`, `---+---` or `:--`.
inline bool is_dashes(std::string_view text) {
  return text.find_first_not_of("-+: ") == std::string_view::npos && text.find('-') != std::string_view::npos;
}

}  // namespace upsert
