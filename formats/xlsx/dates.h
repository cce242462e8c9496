// A workbook's dates. A date is stored as a serial, which is a count of days, and only the cell's number format tells
// it from other numbers.
#pragma once

#include <cstdint>
#include <string_view>

#include "core/base/bytes.h"
#include "core/values/cell.h"
#include "core/values/date_formats.h"

namespace upsert {

/// How a number format displays a number.
enum class NumberFormatKind : std::uint8_t { Number, Date, TimeOfDay, Duration };

/// The year from which a workbook counts its days.
enum class DateSystem : std::uint8_t { From1900, From1904 };

NumberFormatKind shown_by_builtin_format(std::uint32_t id);
NumberFormatKind shown_by_format_code(std::string_view code);

/// Appends what `serial` stands for, to the millisecond and with no time at midnight, and returns its kind. A serial
/// that is no date gives an Error.
Cell::Kind append_serial(Bytes& out, double serial, NumberFormatKind shown, DateSystem system);

/// Appends an ISO date cell's text as `append_serial` would spell it, and returns its kind. Text with an offset stays
/// as it is.
Cell::Kind append_iso_cell(Bytes& out, std::string_view iso);

}  // namespace upsert
