// A JSON file of one object that is not itself a record, but wraps a list of records or holds columns.
#pragma once

#include <memory>
#include <optional>
#include <string>

#include "formats/common/input.h"
#include "formats/json/framer.h"
#include "formats/json/unwrapper.h"

namespace upsert {

struct FramedDocument {
  JsonFramer framer;
  std::optional<std::string> list;       ///< The path to the records, if the file wraps them.
  std::unique_ptr<Unwrapper> unwrapper;  ///< Finds the records in the frames. Null if each frame is one.
};

/// Frames the records of a `.json` file.
///
/// If the file is one object with no plain value for the key (or, with no key, for any column), they are the
/// elements of its list of objects. Such a file is refused if it has several lists, or is an object of columns.
/// `Layout::records` gives the path to them, whatever else the file holds. The frames are then the elements of the
/// first list on that path. A wrapper is read once more for each object around that list, in bounded memory.
FramedDocument frame_json_document(const ReaderInput& input);

}  // namespace upsert
