#include "dialects/registry.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "core/base/problem.h"
#include "core/base/text.h"

namespace upsert {

namespace mysql {
extern const Dialect kDialect;
}
namespace postgres {
extern const Dialect kDialect;
}
namespace sqlite {
extern const Dialect kDialect;
}

namespace {

// SQLite comes last, because nearly anything could be a path.
constexpr std::array kDialects{&mysql::kDialect, &postgres::kDialect, &sqlite::kDialect};

/// SQLAlchemy's URLs also name the Python module that connects, as in `postgresql+psycopg://`.
std::string without_driver(std::string url) {
  const std::size_t end = url.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789_+");
  const std::size_t plus = url.find('+');
  if (plus < end && end == url.find("://") && end != std::string::npos) url.erase(plus, end - plus);
  return url;
}

std::pair<const Dialect*, DatabaseInfo> find_dialect(const std::string& url) {
  for (const Dialect* dialect : kDialects) {
    if (auto info = dialect->describe(without_driver(url))) return {dialect, std::move(*info)};
  }
  throw setup_error("bad-database-name"_code, "the database's URL is of no known kind",
                    "give a SQLite path, sqlite:///PATH, a postgresql:// or mysql:// URL, or 'host=... dbname=...'; "
                    "start a path with ./ if it looks like a URL");
}

}  // namespace

DatabaseInfo describe_database(const std::string& url) { return find_dialect(url).second; }

std::unique_ptr<ReadableDatabase> connect(const ConnectionSettings& settings) {
  ConnectionSettings plain = settings;
  plain.url = without_driver(settings.url);
  return find_dialect(plain.url).first->connect(plain);
}

void require_target(const std::string& url) {
  const std::string_view reason = find_dialect(url).first->why_only_a_source;
  if (reason.empty()) return;
  throw setup_error(
      "only-a-source"_code,
      fmt::format("this database can only be the source, in {}: {}, so a load could not be all or nothing",
                  option_named("from-db"), reason));
}

Database& as_target(ReadableDatabase& database) { return dynamic_cast<Database&>(database); }

std::unique_ptr<Database> join_snapshot(ConnectionSettings settings, const Snapshot& snapshot) try {
  settings.url = without_driver(settings.url);
  settings.intent = Intent::Read;
  settings.create = false;
  settings.wait_seconds = 0;
  return find_dialect(settings.url).first->join(settings, snapshot);
} catch (const Failure&) {
  return nullptr;
}

std::unique_ptr<RowDigester> make_digester(const std::string& url, const ScanSpec& spec,
                                           std::span<const std::size_t> digested) {
  return find_dialect(url).first->digester(spec, digested);
}

std::vector<std::string> database_libraries() {
  std::vector<std::string> libraries(kDialects.size());
  std::ranges::transform(kDialects, libraries.begin(), [](const Dialect* dialect) { return dialect->library(); });
  return libraries;
}

}  // namespace upsert
