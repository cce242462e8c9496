// A workbook's dates. A date is stored as a serial, which is a count of days, and only the cell's number format tells
// it from other numbers.
#pragma once

#include <cstdint>
#include <string_view>

#include "core/base/bytes.h"
#include "core/values/cell.h"

namespace upsert {

/// How a number format displays a number.
enum class NumberFormatKind : std::uint8_t { Number, Date, TimeOfDay, Duration };

/// The year from which a workbook counts its days.
enum class DateSystem : std::uint8_t { From1900, From1904 };

/// The day number (see core/values/calendar.h) of 1899-12-30, from which the 1900 system's serials count since March
/// 1900.
inline constexpr std::int64_t kSerialEpoch = -36'526;
/// The serial of 1900-03-01. Spreadsheets disagree on earlier serials, since Excel has a 29 February 1900.
inline constexpr std::int64_t kFirstSoundSerial = 61;
inline constexpr std::int64_t kLastSerial = 2'958'465;  ///< 9999-12-31.

NumberFormatKind shown_by_builtin_format(std::uint32_t id);
NumberFormatKind shown_by_format_code(std::string_view code);

/// Appends what `serial` stands for, to the millisecond and with no time at midnight, and returns its kind. A serial
/// that is no date gives an Error.
Cell::Kind append_serial(Bytes& out, double serial, NumberFormatKind shown, DateSystem system);

/// Appends an ISO date cell's text as `append_serial` would spell it, and returns its kind. Text with an offset stays
/// as it is.
Cell::Kind append_iso_cell(Bytes& out, std::string_view iso);

}  // namespace upsert
