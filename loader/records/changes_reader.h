// Reading a changes file, line by line. A malformed file throws a Failure of kind BadFile with the line number.
#pragma once

#include <memory>
#include <vector>

#include "core/plan/plan.h"
#include "core/rows/changes.h"
#include "loader/records/changes_header.h"

namespace upsert {

struct RecordedChange {
  Operation operation = Operation::Insert;
  /// `before` and `after` each hold a stored or absent value for every plan column, including the key. An empty vector
  /// means that the row does not exist on that side of the change.
  std::vector<Value> before;
  std::vector<Value> after;
  std::uint64_t copies = 0;
  std::uint64_t line = 0;  ///< In the loaded file.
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
  /// Parses the next line. The result is valid until the next call.
  RecordedChange& next();
  /// Throws a Failure if the file has more lines.
  void expect_end();

  std::uint64_t line() const;
  /// Throws a Failure of kind BadFile for the current line.
  [[noreturn]] void refuse(std::string message) const;

 private:
  class Parser;
  std::unique_ptr<Parser> parser_;
};

}  // namespace upsert
