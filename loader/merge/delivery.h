// A delivery is one load's files and --set values. With the table and scope, it identifies the load in the log table.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace upsert {

struct DeliveredFile {
  std::string name;
  std::string sha256;  ///< Empty unless a log table may need the digest, in this run or in a later apply.
  std::string sheet;
  bool is_loaded = true;   ///< False if the file was skipped as already loaded.
  bool is_learnt = false;  ///< It was skipped, and the log is to know it by its name and version from now on.
  /// The name without the folder that the user gave, unless another file of the load shares that. Older logs lack it.
  std::string own_name;
  std::uint64_t size = 0;  ///< 0 if it is not known, or if the file has no records.
};

struct Delivery {
  std::vector<DeliveredFile> files;
  std::string set_values = "{}";  ///< The --set values, as a JSON object sorted by name.
  std::string mode;               ///< Empty if it is not known, and then it matches any.
};

}  // namespace upsert
