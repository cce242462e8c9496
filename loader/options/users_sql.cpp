#include "loader/options/users_sql.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>

#include "core/base/text.h"

namespace upsert {

std::optional<std::string> find_variable(const std::vector<Assignment>& variables, const std::string& name) {
  const auto given = std::ranges::find(variables.rbegin(), variables.rend(), name, &Assignment::first);
  if (given != variables.rend()) return given->second;
  const char* value = std::getenv(name.c_str());
  return value != nullptr ? std::optional<std::string>(value) : std::nullopt;
}

std::string require_variable(const std::vector<Assignment>& variables, const std::string& name) {
  if (std::optional<std::string> value = find_variable(variables, name)) return *std::move(value);
  throw setup_error("no-variable"_code, fmt::format("the variable {} is not set", in_quotes(name)),
                    offer(any_value("var", name + "=VALUE"), "give {}, or set it in the environment"));
}

UserStatement parse_users_sql(std::string_view option, const std::string& sql,
                              const std::vector<Assignment>& variables) try {
  return parse_statement(sql, [&](const std::string& name) { return require_variable(variables, name); });
} catch (const Failure& failure) {
  throw failure_of_sql(option, sql, failure);
}

Failure failure_of_sql(std::string_view option, const std::string& sql, const Failure& failure) {
  return {failure.kind(), about(option_named(option) + ' ' + in_quotes(sql), failure.problem())};
}

}  // namespace upsert
