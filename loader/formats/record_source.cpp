#include "loader/formats/record_source.h"

#include "loader/formats/registry.h"

namespace upsert {

std::unique_ptr<RecordSource> open_source(const File& file, const Layout& layout, const HeaderTest& is_header) {
  return find_format(layout.format, file.name()).read({file, layout, is_header, [&] { return read_plain(file); }});
}

}  // namespace upsert
