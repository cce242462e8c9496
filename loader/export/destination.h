// Where an export's rows go.
#pragma once

#include <memory>
#include <span>
#include <vector>
#include "core/base/bytes.h"
#include "core/values/table.h"
#include "core/values/value.h"
#include "formats/common/record_source.h"
#include "loader/merge/transaction.h"

namespace upsert {

/// Readers see none of its rows before `publish`. If it is destroyed first, what was there stays.
class Destination {
 public:
  virtual ~Destination() = default;

  /// Takes a value for each of the plan's columns. They need only last the call.
  virtual void write(std::span<const Value> row) = 0;

  /// Puts the rows on disk, in place of the old ones, and adds what it knows to `report`. Call it once, last.
  virtual void publish(ExportReport& report, std::vector<std::string>& notices) = 0;
};

/// These throw a Failure of kind Setup if the destination cannot be written. Their arguments must outlive it.
std::unique_ptr<Destination> open_single_file(const ExportOptions& options, const Plan& plan, Transaction& transaction);
std::unique_ptr<Destination> open_partitioned_folder(const ExportOptions& options, const Plan& plan,
                                                     Transaction& transaction);

inline std::vector<Field> exported_fields(const Plan& plan) {
  std::vector<Field> fields;
  fields.reserve(plan.columns.size());
  for (const PlanColumn& column : plan.columns) fields.push_back({column.name(), column.type()});
  return fields;
}

/// Appends `COLUMN=VALUE`, which holds no slash and no NUL. NULL and each text have a name of their own.
void append_partition_name(Bytes& out, const Column& column, const Value& value);

}  // namespace upsert
