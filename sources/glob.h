// Finding the files that a pattern names.
#pragma once

#include <string>
#include <vector>

namespace upsert {

/// The paths that `name` matches, in name order; or `name` itself, if it is no pattern or there is such a file. A `**`
/// stands for any number of folders, but not for hidden ones or links. Throws a Failure if nothing matches, or if a
/// folder that might hold a match cannot be read.
std::vector<std::string> expand_glob(const std::string& name);

/// The pattern that matches only `path`, even if that has a folder called `in[1]`.
std::string escape_glob(std::string_view path);

}  // namespace upsert
