// Opening a connection.
#pragma once

#include <mysql.h>

#include <memory>

#include "dialects/mysql/url.h"

namespace upsert::mysql {

using Handle = std::unique_ptr<MYSQL, decltype(&mysql_close)>;

/// The connection cannot be asked for local files, reads no option file, and never reconnects by itself. Throws a
/// Failure whose kind says whether a retry may help.
Handle log_in(const Login& login, double wait_seconds);

}  // namespace upsert::mysql
