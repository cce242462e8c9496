// libpq's URLs and connection strings.
#pragma once

#include <optional>
#include <string>

#include "dialects/settings.h"

namespace upsert::postgres {

/// Nothing if `url` is not meant for PostgreSQL. Neither the result nor a thrown Failure repeats a password.
std::optional<DatabaseInfo> describe_connection_string(const std::string& url);

}  // namespace upsert::postgres
