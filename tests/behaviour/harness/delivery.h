// The same records, delivered in a random way: as one file or several, in any format and spelling, or from a database.
#pragma once

#include <functional>
#include <span>

#include "tests/behaviour/harness/chance.h"
#include "tests/behaviour/harness/model.h"
#include "tests/support/scratch.h"

namespace upsert::test {

class RandomDelivery {
 public:
  /// Every record gains three values, each always the same but spelt in some way. This SQL adds their columns.
  static constexpr const char* kAddColumns = R"(
    alter table t add seen timestamp; alter table t add share numeric(4,3); alter table t add kind text;
    alter table t add origin text; update t set seen = '2026-03-01 09:30:00', share = 0.5, kind = 'std')";
  /// Finds the rows in which one of those values was misread. A row that a marker has inserted has none of them.
  static constexpr const char* kMisread =
      "select seen, share, kind from t where (seen = '2026-03-01 09:30:00' and share = 0.5 and kind = 'std') is not "
      "true and not (seen is null and (gone or (since = until) is true))";

  /// Some deliveries come through rclone from a store of this name, which must stand for the local disk.
  static constexpr const char* kStore = "DISK";

  /// Writes the files into a new folder within `folder`.
  RandomDelivery(unsigned seed, const Scratch& folder, ModelRows records, bool has_key);

  std::string arguments;              ///< What names the files, and the flags with which to read them.
  std::string input;                  ///< For standard input.
  bool tells_null_from_empty = true;  ///< As in a ModelLoad.
  bool has_files = false;
  /// For each record, whether its file equals the one before, so that `--once` passes it over.
  std::vector<bool> is_resent;

 private:
  bool draw(std::size_t one_in, const std::string& flags);
  void respell();
  void set_all(const std::string& column, const std::string& value);
  void deliver_from_database();
  void deliver_files(const std::string& extension, const std::function<std::string(std::span<const ModelRow>)>& spell);
  void deliver_delimited();
  void deliver_json(bool is_ragged);

  Chance chance_;
  const Scratch* folder_;
  std::string name_;
  ModelRows records_;
};

std::string as_json_object(const ModelRow& record);

}  // namespace upsert::test
