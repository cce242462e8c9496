// What the log table knows a load's files by, apart from its table and its scope.
#pragma once

#include <string>
#include <vector>

namespace upsert {

struct DeliveredFile {
  std::string name;
  std::string sha256;  ///< Empty unless a log table may want it, now or at an apply.
  std::string sheet;
  bool is_loaded = true;  ///< False for one that was passed over.
};

struct Delivery {
  std::vector<DeliveredFile> files;
  std::string set_values = "{}";  ///< Those of --set, as a JSON object whose names are in order.
};

}  // namespace upsert
