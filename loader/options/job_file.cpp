#include "loader/options/job.h"

#include <fmt/format.h>
#include <toml++/toml.h>

#include <algorithm>
#include <filesystem>
#include <set>

#include "core/base/nearest_name.h"
#include "core/base/problem.h"
#include "core/base/text.h"
#include "core/values/value.h"
#include "dialects/registry.h"
#include "loader/options/declarations.h"
#include "loader/options/table_patterns.h"
#include "loader/options/users_sql.h"
#include "sources/local_files.h"
#include "sources/output_file.h"
#include "sources/paths.h"

namespace upsert {
namespace {

const Option* find_option(const OptionGroups& groups, std::string name) {
  std::ranges::replace(name, '_', '-');
  for (const OptionGroup& group : groups) {
    for (const Option& option : group.options) {
      if (option.name == name || (!name.empty() && option.alias == name)) return &option;
    }
  }
  return nullptr;
}

class JobReader {
 public:
  JobReader(const std::string& path, const std::vector<Assignment>& variables, bool files_are_given)
      : path_(path),
        folder_(std::filesystem::path(path).parent_path()),
        variables_(&variables),
        files_are_given_(files_are_given) {}

  Job read(bool database_is_given, const std::vector<std::string>& only) const {
    const toml::table root = parse();
    Job job{{.variables = *variables_}};
    const OptionGroups run_options = declare_run_options(job.run);
    for (const auto& [key, node] : root) {
      if (key == "load" || key == "defaults" || (key == "db" && database_is_given)) continue;
      set(run_options, key, node, "at the top of a job");
    }
    if (!job.run.database.empty()) resolve_database(job.run.database);
    const toml::array* loads = root["load"].as_array();
    if (loads == nullptr || !loads->is_array_of_tables()) fail(root.source(), "the job has no [[load]]");
    const toml::table* defaults = defaults_of(root);
    std::set<std::string> names;
    std::set<std::string> unmatched(only.begin(), only.end());
    std::vector<std::string> tables_left_out;
    for (const toml::node& node : *loads) {
      if (!only.empty()) {
        const std::string name = name_of(*node.as_table(), defaults);
        if (std::ranges::find(only, name) == only.end()) {
          add_source_tables(*node.as_table(), tables_left_out);
          continue;
        }
        unmatched.erase(name);
      }
      LoadOptions& load = job.loads.emplace_back(read_load(*node.as_table(), defaults));
      if (load.from_db) resolve_database(*load.from_db);
      if (!load.name.empty() && !names.insert(load.name).second) {
        fail(node.source(), fmt::format("two loads are named {}", in_quotes(load.name)));
      }
    }
    if (!unmatched.empty()) {
      fail({}, fmt::format("`only`: the job has no load {}"_msg, in_quotes(*unmatched.begin())),
           "a load goes by its name, or by its table if it has none");
    }
    for (LoadOptions& load : job.loads) load.tables_of_other_loads = tables_left_out;
    return job;
  }

 private:
  [[noreturn]] void fail(const toml::source_region& place, std::string message, Hint hint = {}) const {
    fail(place, {"bad-job-file"_code, std::move(message), std::move(hint)});
  }

  [[noreturn]] void fail(const toml::source_region& place, Problem problem) const {
    problem.file = path_;
    problem.line = place.begin.line;
    throw Failure(ErrorKind::Setup, std::move(problem));
  }

  toml::table parse() const {
    try {
      return toml::parse_file(path_);
    } catch (const toml::parse_error& error) {
      fail(error.source(), std::string(error.description()));
    }
  }

  /// Null if the job has none.
  const toml::table* defaults_of(const toml::table& root) const {
    const toml::node* defaults = root.get("defaults");
    if (defaults == nullptr) return nullptr;
    if (!defaults->is_table()) fail(defaults->source(), "the defaults must be one table, written as [defaults]");
    return defaults->as_table();
  }

  std::string name_of(const toml::table& load, const toml::table* defaults) const {
    const toml::node* name = load.contains("name") ? load.get("name") : load.get("table");
    if (name == nullptr && defaults != nullptr) name = defaults->get("table");
    if (name == nullptr && load["from-table"].is_string()) name = load.get("from-table");
    try {
      return name == nullptr ? "" : text_of(*name);
    } catch (const Failure& failure) {
      fail(name->source(), failure.problem());
    }
  }

  /// Adds the source tables that `load` names. Its own options, such as `ignore`, must not be bypassed by a pattern.
  void add_source_tables(const toml::table& load, std::vector<std::string>& names) const {
    LoadOptions read;
    const OptionGroups options = declare_load_options(read);
    for (const auto& [key, node] : load) {
      if (find_option(options, std::string(key.str())) == find_option(options, "from-table"))
        set(options, key, node, "in a [[load]]");
    }
    std::ranges::remove_copy_if(read.from_tables, std::back_inserter(names), is_table_pattern);
  }

  /// A key of the load takes the place of the same key among the defaults, even if that is a list.
  LoadOptions read_load(const toml::table& table, const toml::table* defaults) const {
    LoadOptions load;
    OptionGroups options = declare_load_options(load);
    options.push_back(
        {"",
         {{"name", "NAME", "", [&](const std::string& text) { load.name = text; }},
          {"file", "FILE", "", [&](const std::string& text) { load.files.push_back(resolve_input(text)); },
           Option::Form::Repeats, "files"}}});
    std::set<const Option*> own;
    for (const auto& [key, node] : table) own.insert(&set(options, key, node, "in a [[load]]"));
    if (defaults == nullptr) return load;
    for (const auto& [key, node] : *defaults) {
      if (!own.contains(find_option(options, std::string(key.str())))) set(options, key, node, "in [defaults]");
    }
    return load;
  }

  void resolve_database(std::string& database) const {
    if (const std::string file = describe_database(database).path; !file.empty()) database = (folder_ / file).string();
  }

  std::string resolve_input(const std::string& name) const {
    if (name == "-" || is_remote(name)) return name;
    const bool is_pattern = is_glob(name) && !std::filesystem::exists(folder_ / name);
    return ((is_pattern ? std::filesystem::path(escape_glob(folder_.string())) : folder_) / name).string();
  }

  /// Returns the option that `key` names.
  const Option& set(const OptionGroups& options, const toml::key& key, const toml::node& node,
                    std::string_view where) const {
    const Option* option = find_option(options, std::string(key.str()));
    if (option == nullptr) {
      std::vector<std::string> names;
      for (const OptionGroup& group : options) {
        for (const Option& known : group.options) names.emplace_back(known.name);
      }
      fail(key.source(), fmt::format("there is no key {} {}", in_quotes(key.str()), where),
           {hint_at_nearest(key.str(), names),
            "the flags of upsert run go at the top, and the other flags of upsert load in a [[load]]"});
    }
    if (files_are_given_ && option->name == "file") return *option;
    try {
      for (const std::string& text : texts_of(*option, node)) {
        const bool is_output = option->form == Option::Form::Path && !is_remote(text);
        const std::string value = is_output ? (folder_ / text).string() : text;
        if (is_output) refuse_to_overwrite(value, path_, "the job file");
        option->apply(value);
      }
    } catch (const Failure& failure) {
      fail(key.source(), failure.problem());
    }
    return *option;
  }

  /// Converts a TOML value to the equivalent flag arguments, one string for each use of the flag.
  std::vector<std::string> texts_of(const Option& option, const toml::node& node) const {
    const auto refuse = [&](std::string_view expected) {
      return setup_error("bad-job-file"_code, fmt::format("{} must be {}", in_quotes(option.name), expected));
    };
    if (option.value.empty()) {
      if (!node.is_boolean()) throw refuse("true or false");
      return std::vector<std::string>(node.value_or(false) ? 1 : 0);
    }
    const auto text_of = [&](const toml::node& value) {
      return option.is_sql && value.is_string() ? value.as_string()->get() : this->text_of(value);
    };
    if (node.is_value()) return {text_of(node)};
    if (option.form != Option::Form::Repeats) throw refuse("a single value");
    std::vector<std::string> texts;
    if (const toml::array* list = node.as_array()) {
      for (const toml::node& element : *list) texts.push_back(text_of(element));
    } else {
      for (const auto& [name, value] : *node.as_table()) {
        texts.push_back(fmt::format("{}={}", name.str(), text_of(value)));
      }
    }
    return texts;
  }

  std::string text_of(const toml::node& node) const {
    if (const auto* text = node.as_string()) return substitute(text->get());
    if (const auto* integer = node.as_integer()) return std::to_string(integer->get());
    if (const auto* real = node.as_floating_point()) return to_text(Value::real(real->get()));
    if (!node.is_value()) throw setup_error("bad-job-file"_code, "a list or a table cannot hold another");
    std::ostringstream written;
    written << toml::node_view<const toml::node>(node);
    return written.str();
  }

  std::string substitute(std::string_view text) const {
    std::string result;
    for (std::size_t start = 0; (start = text.find("${")) != std::string_view::npos;) {
      const bool escaped = start > 0 && text[start - 1] == '$';
      const std::size_t end = escaped ? start + 1 : text.find('}', start);
      if (end == std::string_view::npos) throw setup_error("bad-job-file"_code, "a ${ is never closed");
      result.append(text.substr(0, start))
          .append(escaped ? "{" : variable(std::string(text.substr(start + 2, end - start - 2))));
      text.remove_prefix(end + 1);
    }
    return result.append(text);
  }

  /// `reference` is `NAME` or `NAME:-text`.
  std::string variable(const std::string& reference) const {
    const std::size_t divider = reference.find(":-");
    if (divider == std::string::npos) return require_variable(*variables_, reference);
    if (reference.find("${") != std::string::npos) throw setup_error("bad-job-file"_code, "one ${ cannot hold another");
    const std::string value = find_variable(*variables_, reference.substr(0, divider)).value_or("");
    return value.empty() ? reference.substr(divider + 2) : value;
  }

  std::string path_;
  std::filesystem::path folder_;
  const std::vector<Assignment>* variables_;
  bool files_are_given_;
};

}  // namespace

Job read_job_file(const std::string& path, const std::vector<Assignment>& variables, bool database_is_given,
                  const std::vector<std::string>& only, bool files_are_given) {
  return JobReader(path, variables, files_are_given).read(database_is_given, only);
}

}  // namespace upsert
