// Writing JSON that is built as a tree: reports, rejects, log rows and the first line of a changes file.
#pragma once

#include <boost/json/value.hpp>
#include <string>
#include <string_view>

#include "core/base/problem.h"

namespace upsert {

/// Compact JSON. Boost.JSON's own serialiser would write 45.5 as 4.55E1.
std::string serialise(const boost::json::value& value);

/// `text` as a JSON string. Bytes that are not UTF-8, as a file's name or SQLite's text may hold, are spelt out.
boost::json::string json_text(std::string_view text);

/// The remedies that are options. An option's value is true to turn it on, false to leave it out, and null if it is the
/// user's to choose.
boost::json::array remedies_json(const Hint& hint);

/// Gives `report` its members `notices`, which has their texts, and `notice_details`.
void add_notices_json(boost::json::object& report, const Notices& notices);

}  // namespace upsert
