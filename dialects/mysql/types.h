// MySQL's types as columns, and the SQL that reads each of them exactly.
#pragma once

#include <mysql.h>

#include <string>
#include <string_view>

#include "core/values/table.h"

namespace upsert::mysql {

/// The character sets, as an SQL list, of which every string has a spelling in Unicode or is not text.
inline constexpr std::string_view kWholeCharsets =
    "('binary', 'latin1', 'ucs2', 'utf16', 'utf16le', 'utf32', 'utf8', 'utf8mb3', 'utf8mb4')";

/// A column as `information_schema` tells of it.
struct Declaration {
  std::string name;
  std::string data_type;    ///< Such as `int`.
  std::string column_type;  ///< Such as `int(10) unsigned`.
  int precision = 0;        ///< A decimal's digits.
  int scale = 0;
  bool has_legacy_charset = false;  ///< One that is not among `kWholeCharsets`.
};

Declaration declaration_of(const MYSQL_FIELD& field);

/// An Integer column also gives Decimals, for unsigned numbers beyond 63 bits. A column of dates gives Text for what is
/// in no calendar, such as `0000-00-00`.
Column column_of(const Declaration& declaration);

/// The expression by which a column is selected. For most columns it is just their quoted name.
std::string exact_value(const Column& column);

}  // namespace upsert::mysql
