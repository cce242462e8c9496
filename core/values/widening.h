// Widening a type within its family: a longer text, more digits, a larger integer.
#pragma once

#include <optional>

#include "core/values/column_type.h"

namespace upsert {

/// The narrowest type of `type`'s family that also holds every value of `other`. Nothing if that is `type` itself, or
/// if `other` is of another family.
std::optional<ColumnType> widened(const ColumnType& type, const ColumnType& other);

}  // namespace upsert
