// A report as one JSON object.
#pragma once

#include <boost/json/value.hpp>
#include <string_view>

#include "loader/reports/report.h"

namespace upsert {

/// A preview lists up to `show` rows of each kind.
boost::json::object report_json(const Report& report, std::size_t show);

/// Compact JSON. Boost.JSON's own serialiser would write 45.5 as 4.55E1.
std::string serialise(const boost::json::value& value);

/// `text` as a JSON string. Bytes that are not UTF-8, as a file's name or SQLite's text may hold, are spelt out.
boost::json::string json_text(std::string_view text);

}  // namespace upsert
