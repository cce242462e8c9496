// Reading a changes file, line by line. Whatever is wrong with it is a Failure of kind BadFile and its line.
#pragma once

#include <memory>
#include <vector>

#include "core/plan/plan.h"
#include "core/rows/changes.h"
#include "loader/records/changes_header.h"

namespace upsert {

struct RecordedChange {
  Operation operation = Operation::Insert;
  /// Each has a stored value, or an absent one, for every column of the plan, the key's included. Empty: there is no
  /// row.
  std::vector<Value> before;
  std::vector<Value> after;
  std::uint64_t copies = 0;
};

class ChangesReader {
 public:
  /// Reads the header. `file` must outlive the reader.
  explicit ChangesReader(const File& file);
  ~ChangesReader();

  const ChangesHeader& header() const;
  const std::vector<Section>& sections() const { return header().sections; }

  /// The lines that follow name the columns of `plan`, which must live for as long as they are read.
  void use_plan(const Plan& plan);
  /// The next line, which lives until the next call.
  RecordedChange& next();
  /// Throws if anything follows.
  void expect_end();

  std::uint64_t line() const;
  [[noreturn]] void refuse(std::string message) const;

 private:
  class Parser;
  std::unique_ptr<Parser> parser_;
};

}  // namespace upsert
