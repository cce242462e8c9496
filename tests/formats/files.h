// Making files, and reading them as lines of text that a test can compare.
#pragma once

#include <gmock/gmock.h>

#include <functional>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "core/base/problem.h"
#include "formats/common/record_sink.h"

namespace upsert::test {

using Lines = std::vector<std::string>;
using Table = std::vector<std::vector<Value>>;

File file_of(const std::string& name, std::string_view bytes);
std::string content_of(const File& file);
std::string zipped(const std::map<std::string, std::string>& members);
std::string repeated(std::string_view piece, std::size_t times);

/// The header is the row that has a cell `key`.
HeaderTest naming(std::string key);

/// A bare cell is its text, a quoted one is in quotes, and other kinds read as `number(1)`, `null` or `absent`.
std::string shown(const Cell& cell);

/// The field names, as `a|b`, and then each record as `LINE: cell|cell` or `LINE! defect`.
Lines read_all(const std::string& name, std::string_view bytes, const Layout& layout = {}, const HeaderTest& test = {});

/// `exit 3, line 2: message (hint)` for the Failure that `action` throws.
std::string failure_of(const std::function<void()>& action);
std::string refusal_of(const std::string& name, std::string_view bytes, const Layout& layout = {});

std::string exported(const std::string& name, const std::vector<Field>& fields, const Table& rows);

/// Exports `rows`, converts the file's cells as a load would, and expects the same values.
void expect_round_trip(const std::string& name, const std::vector<Field>& fields, const Table& rows);
/// The same for seeded random tables that have every type of column, as either database stores it.
void expect_random_round_trips(const std::string& name);

inline auto says(const std::string& start, const std::string& part) {
  return testing::AllOf(testing::StartsWith(start), testing::HasSubstr(part));
}

}  // namespace upsert::test
