// A delivery is one load's files and --set values. With the table and scope, it identifies the load in the log table.
#pragma once

#include <string>
#include <vector>

namespace upsert {

struct DeliveredFile {
  std::string name;
  std::string sha256;  ///< Empty unless a log table may need the digest, in this run or in a later apply.
  std::string sheet;
  bool is_loaded = true;  ///< False if the file was skipped as already loaded.
};

struct Delivery {
  std::vector<DeliveredFile> files;
  std::string set_values = "{}";  ///< The --set values, as a JSON object sorted by name.
};

}  // namespace upsert
