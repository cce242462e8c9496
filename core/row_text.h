// Rows as messages show them.
#pragma once

#include <string>
#include <string_view>

#include "core/plan.h"

namespace upsert {

/// `sku "A-1", bin NULL`, for the key among `cells`.
std::string describe_key(const Plan& plan, std::string_view cells);

/// The same for the first few of all the values.
std::string describe_row(const Plan& plan, std::string_view cells);

}  // namespace upsert
