// What the page asks about a file that can mean several things. The answers are the only options that a request may
// set, and only where the job has not.
#pragma once

#include <boost/json/array.hpp>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "core/base/file.h"
#include "loader/options/options.h"
#include "loader/reports/report.h"

namespace upsert {

/// Each is a question's name and the value chosen.
using Answers = std::vector<Assignment>;

bool is_question(std::string_view name);

/// `load` with the options that `answers` stand for. Throws a Failure of kind Setup if `load` has set one of them, or
/// an answer is not among its question's choices.
LoadOptions with_answers(const LoadOptions& load, const Answers& answers);

/// Gathers the questions that one upload raises. Problems must still have their options as marks.
class Questions {
 public:
  /// The arguments must outlive this object. `load` is the job's own, without the answers.
  Questions(const LoadOptions& load, const Answers& answers) : load_(&load), answers_(&answers) {}

  /// For each problem that the report may not list, such as that of a rejected record.
  void hear(const Problem& problem);
  /// Completes `json`. Returns a warning if the answers leave out a sheet whose rows the load would delete.
  std::optional<Notice> conclude(const Report& report, const File& upload);
  /// Those that were raised or answered.
  const boost::json::array& json() const { return json_; }

 private:
  const LoadOptions* load_;
  const Answers* answers_;
  std::set<std::string_view> raised_;
  boost::json::array json_;
};

}  // namespace upsert
