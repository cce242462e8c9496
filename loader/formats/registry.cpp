#include "loader/formats/registry.h"

#include <fmt/core.h>

#include <array>

#include "core/problem.h"
#include "core/text.h"
#include "loader/formats/csv/csv.h"

namespace upsert {
namespace {

constexpr std::array kFormats{
    Format{"csv", read_csv},
    Format{"tsv", read_tsv},
    Format{"txt", read_csv},
    Format{"dat", read_csv},
};

}  // namespace

const Format& find_format(const std::optional<std::string>& chosen, std::string_view file_name) {
  const bool is_stream = file_name == "-" || file_name.starts_with("/dev/std") || file_name.starts_with("/dev/fd/");
  const std::string name =
      ascii_lower(chosen.value_or(is_stream ? "csv" : std::string(file_name.substr(file_name.rfind('.') + 1))));
  std::string known;
  for (const Format& format : kFormats) {
    if (format.name == name) return format;
    known += fmt::format("{}{}", known.empty() ? "" : ", ", format.name);
  }
  throw Failure(Exit::Setup,
                chosen ? fmt::format("unknown format {}", in_quotes(*chosen))
                       : fmt::format("the name {} does not tell the file's format", in_quotes(file_name)),
                "give --format one of " + known);
}

}  // namespace upsert
