// A first look at a file: its layout, its columns, its keys, and the options with which it loads.
#pragma once

#include <boost/json/object.hpp>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "loader/inspect/advice.h"
#include "loader/options/context.h"
#include "loader/options/option.h"

namespace upsert {

struct InspectOptions {
  std::string file;
  std::string table;  ///< The table to compare the file with, or with no database only the name for the job.
  std::vector<OptionUse> settings;  ///< The load's options that the user has given, in order.
};

/// `table`, and those of a load's options that say how to read a file. They write to `options`, which must outlive
/// them.
OptionGroups declare_inspect_options(InspectOptions& options);

/// The first of some like problems, and how many there are.
struct CountedProblem {
  Problem first{.code = Code()};
  std::uint64_t count = 0;

  void add(const Problem& problem, std::uint64_t line);
};

struct InspectedColumn {
  std::string name;
  std::string type;  ///< What `create` would make of it, by the names that the option `type` takes.
  std::uint64_t empty = 0;
  std::vector<std::string> examples;
  std::optional<std::string> table_column;  ///< Unset if there is no table, or it lacks this column.
  std::string table_type;
  CountedProblem misfits;  ///< The cells that a load would refuse.
};

struct Inspection {
  std::string file;
  std::string format;
  FoundLayout layout;
  std::vector<std::string> sheets;  ///< The one that was read, then the other visible ones that have rows.
  std::uint64_t records = 0;
  CountedProblem bad_rows;  ///< The records that have no sound cells. They are not searched for keys.
  std::vector<InspectedColumn> columns;

  std::optional<std::string> table;  ///< Set if the file was compared with an existing table.
  std::vector<std::string> columns_not_in_file;

  /// Sets of columns that tell all records apart, the best first, by their names in the table if there is one.
  std::vector<std::vector<std::string>> keys;
  std::string command;  ///< The command line that does what `load` says.
  Notices notices;

  std::vector<OptionUse> load;          ///< The options that load the file, once the `questions` are answered.
  std::vector<OpenQuestion> questions;  ///< What the file does not settle.
};

/// Reads the whole file, twice or a few times, and changes nothing. Of `run`, only the database, the wait and the
/// memory count. The result spells options as the context does. Throws a Failure if the file or the table cannot be
/// read.
Inspection inspect(const InspectOptions& options, const RunOptions& run, const Context& context);

/// For a terminal. It ends with the `[[load]]` of a job file, in which each question is a comment.
std::string inspection_text(const Inspection& inspection);
boost::json::object inspection_json(const Inspection& inspection);

}  // namespace upsert
