// Finding the name that a mistyped one was meant to be.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "core/base/problem.h"

namespace upsert {

/// The first of the `known` names that takes the fewest slips of the keyboard to become `name`, if that is at most one
/// slip for every three letters. Letter case and the kind of separator between words do not count.
std::optional<std::string> nearest_name(std::string_view name, std::span<const std::string> known);

/// Tells the nearest name. It is empty if none is near.
Hint hint_at_nearest(std::string_view name, std::span<const std::string> known);

}  // namespace upsert
