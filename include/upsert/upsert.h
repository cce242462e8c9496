// upsert as a library: merges files or Arrow streams into a SQLite or PostgreSQL table by key.
//
//   upsert::Call call("load");
//   call.add_file("stocks.csv").set("db", "stocks.db").set("table", "stocks").set("key", "date,trans,symbol");
//   const upsert::Call::Report report = call.run();
//
// The library prints nothing and installs no signal handler. Different calls may run on different threads at once. The
// database is opened only by worker processes, which run the `upsert` executable that was installed with the library.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <stdexcept>
#include <stop_token>
#include <string>
#include <string_view>
#include <vector>

struct ArrowArrayStream;  // From Arrow's C stream interface.

namespace upsert {

/// One use of a command. Its commands and options are those of the command line, and mean the same. Nothing is checked
/// before `run`, which reports every mistake as an Error.
class [[gnu::visibility("default")]] Call {
 public:
  /// What became of the records of one load.
  struct Load {
    std::string table;
    std::uint64_t selects = 0;  ///< The records read.
    std::uint64_t inserts = 0;
    std::uint64_t updates = 0;  ///< The records whose key was in the table: `changed` plus `unchanged`.
    std::uint64_t changed = 0;
    std::uint64_t unchanged = 0;
    std::uint64_t deletes = 0;
    std::uint64_t duplicates = 0;
    std::uint64_t skipped = 0;
    std::uint64_t rejects = 0;
    std::uint64_t markers = 0;  ///< The records that deleted their key's row.
  };

  /// One way to mend a problem: options to use together in the next call.
  struct Remedy {
    enum class Use : std::uint8_t { Give, Choose, LeaveOut };
    struct Option {
      std::string name;
      std::optional<std::string> value;  ///< Only for `Give`, and not if the option is on or off.
      Use use = Use::Give;               ///< With `Choose`, the value is the caller's to choose.
    };

    std::string text;
    std::vector<Option> options;
  };

  /// A problem or a notice. Members that are not known are empty or 0.
  struct Problem {
    std::string message;
    std::string hint;
    std::string file;
    std::uint64_t line = 0;  ///< In a stream, the row, counting from 1.
    std::string column;
    std::string code;  ///< Unlike the message, it stays the same from one version to the next.
    std::vector<Remedy> remedies;
  };

  struct Report {
    std::string status;  ///< `committed`, `dry-run`, `diff`, `exported`, `inspected`, `failed` or `unknown`.
    int exit = 0;        ///< The status with which the command line would exit.
    std::vector<Load> loads;
    std::vector<std::string> notices;
    std::vector<Problem> problems;
    std::string summary;                  ///< What the command line would print, without a preview's rows.
    std::string json;                     ///< All that there is to know, as `--json` prints it.
    std::string html;                     ///< A page like that of the option `report`. Empty after `inspect`.
    std::vector<Problem> notice_details;  ///< One for each of `notices`.
  };

  /// A run that failed. Nothing was changed, unless `report().status` is `unknown`. `what()` is the report's summary.
  class Error : public std::runtime_error {
   public:
    explicit Error(Report report);
    const Report& report() const { return *report_; }

   private:
    std::shared_ptr<const Report> report_;  // An exception must be copied without throwing.
  };

  /// The views are valid only during the listener's call.
  struct Progress {
    std::string_view table;
    std::string_view doing;
    std::uint64_t rows = 0;
    std::optional<double> share;  ///< From 0 to 1, if it is known.
  };

  /// `command` is `load`, `diff`, `run`, `apply`, `undo`, `export` or `inspect`.
  explicit Call(std::string command);
  Call(Call&& other) noexcept;
  Call& operator=(Call&& other) noexcept;
  ~Call();

  /// Sets an option, named as its flag is without the first two dashes. `_` may stand for `-`. Only an option that may
  /// be repeated can be set twice.
  Call& set(std::string option, std::string value);
  /// Turns on an option that takes no value, such as `dry-run`.
  Call& set(std::string option);

  /// Adds what the command line takes as an argument: a file or a glob to load, a job file, or a changes file.
  Call& add_file(std::string path);

  /// Adds a table of rows, as if it were a Parquet file called `name`. The call takes over `stream`, and marks the
  /// caller's struct as released. The first `run` reads it to its end before any lock is taken, on the calling thread.
  Call& add_stream(ArrowArrayStream& stream, std::string name = "<stream>");

  // The first `run` calls these functions likewise. An exception from one fails the run with exit 3.

  /// Adds any number of tables, whose columns may differ. `next` fills in a stream, or returns false at the end.
  Call& add_streams(std::function<bool(ArrowArrayStream& stream)> next, std::string name = "<streams>");
  /// Adds a file, whose `name` tells its format. `next` gives its bytes in pieces, each valid until the next call, and
  /// an empty one at the end.
  Call& add_bytes(std::function<std::string_view()> next, std::string name);
  /// The same for JSON Lines in UTF-8, whatever the options say of other files. There may be no lines at all.
  Call& add_records(std::function<std::string_view()> next, std::string name = "<records>");

  /// Has each run fill two open regular files, which must outlive it. `changes` gets what the option `changes` would
  /// write. `rejects` gets a line of JSON for each record that is set aside. After a failure they mean nothing.
  Call& keep_rows(int changes, int rejects);

  /// `listener` is called often during a long run, on the thread that calls `run`. If it throws a std::exception, the
  /// run fails.
  Call& on_progress(std::function<void(const Progress&)> listener);

  /// How messages write an option's name. By default, `max-deletes` is written just so, in backquotes.
  Call& spell_options(std::function<std::string(std::string_view option)> spelling);

  /// Runs the command to its end, and throws Error if it fails. A request to `stop` rolls back and gives exit 130,
  /// unless the commit has begun. A call may be run again, and then uses the rows that it has already read from its
  /// streams.
  Report run(const std::stop_token& stop = {});

 private:
  class State;
  std::unique_ptr<State> state_;
};

}  // namespace upsert
