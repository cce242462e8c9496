// Maps one file's fields to the plan's columns.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/plan/plan.h"
#include "loader/planning/column_names.h"
#include "loader/planning/part_columns.h"
#include "workers/steps/row_builder.h"

namespace upsert {

class FieldMap {
 public:
  /// `plan` and `options` must outlive the map.
  FieldMap(const Plan& plan, const LoadOptions& options, std::string file, bool is_json);

  /// Takes in the columns that the file has from its path. Call it before `extend`.
  void add_constants(const std::vector<PartColumn>& columns);
  /// Takes in the fields that have been added since the last call. Throws a Failure if two go to one column.
  void extend(const std::vector<Field>& fields);
  std::size_t size() const { return field_names_.size(); }

  const FieldRoutes& routes() const { return routes_; }
  const std::vector<std::size_t>& unnamed_fields() const { return unnamed_; }
  std::optional<std::size_t> field_of(const std::string& column) const;
  const std::string& heading_of(std::size_t field) const { return field_names_[field]; }
  /// Fits the remedy of a `nested-key` problem to the file.
  void mend_path(Problem& problem) const;

  /// Call it once all fields are known. Returns notices, or throws a Failure if the file does not fit the table.
  std::vector<Notice> review(const std::vector<std::string>& file_key, bool has_only_markers) const;

 private:
  void route(std::size_t field, const std::string& name);
  void find_tested_fields();
  void require_tested_fields(bool has_only_markers) const;
  void find_time_field();
  bool lacks_tested(std::size_t test) const;
  void require_needed_fields(const std::vector<std::string>& file_key, bool has_only_markers) const;
  Hint hint_at_renames(const std::vector<std::string>& unfilled) const;
  Notices note_unmatched_options() const;
  [[noreturn]] void refuse(Code code, std::string message, Hint hint) const;
  bool has(const std::string& column, std::string_view purpose) const;
  void suggest_other_key(const std::vector<std::string>& file_key) const;
  void require(const std::string& column, std::string_view purpose) const;

  const Plan* plan_;
  const LoadOptions* options_;
  std::string file_;
  FieldRoutes routes_;
  std::optional<std::size_t> time_field_;  ///< The field of `--as-of-column`.
  ColumnNames names_;
  std::vector<std::optional<std::size_t>> plan_columns_;      ///< The plan column for each table column.
  std::vector<std::optional<std::size_t>> fields_;            ///< The file's field for each table column.
  std::vector<std::optional<PartColumn::Origin>> from_path_;  ///< For each table column.
  std::vector<std::string> field_names_;

  std::vector<std::size_t> unnamed_;
  std::vector<std::string> objects_;  ///< The fields whose first value is a JSON object.
  std::vector<std::string> unknown_;
  std::vector<std::string> overridden_;
};

}  // namespace upsert
