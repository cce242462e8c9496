// Parsing a run of whole XML elements that is in memory, which is several times faster than streaming through them.
#pragma once

#include <string_view>

#include "formats/xlsx/xml.h"

namespace upsert {

/// Gives `handler` the events that an XmlStream would, without pauses. Returns false, perhaps after some events, unless
/// `xml` is plain: well-formed UTF-8 with only elements, text and the five named entities. The caller must then leave
/// it to a stream, which knows all of XML and can say what is wrong.
bool parse_plain_fragment(std::string_view xml, XmlHandler& handler);

}  // namespace upsert
