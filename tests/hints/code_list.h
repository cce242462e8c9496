// The codes of problems and notices, as docs/problems.md lists them and as the product's source raises them.
#pragma once

#include <map>
#include <set>
#include <string>

namespace upsert::test {

/// Each code, with the options that its remedies name.
using CodeList = std::map<std::string, std::set<std::string>>;

CodeList documented_codes();

/// An option is put under the codes that are in the same statement as its offer, or else under the empty code.
CodeList codes_in_source();

}  // namespace upsert::test
