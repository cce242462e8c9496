#include "tests/behaviour/harness/model.h"

#include <algorithm>
#include <limits>
#include <utility>

namespace upsert::test {
namespace {

void overlay(ModelRow& row, const ModelRow& values) {
  for (const auto& [column, value] : values) row[column] = value;
}

bool holds_all(const ModelRow& row, const ModelRow& values) { return std::ranges::includes(row, values); }

class Model {
 public:
  Model(const ModelLoad& load, const ModelRow& defaults, ModelRows& table)
      : load_(load), defaults_(defaults), table_(table), named_(table.size()) {}

  Counts apply(const ModelRows& records) {
    for (const ModelRow& record : load_.key.empty() ? records : without_repeats(records)) {
      const std::vector<ModelRow*> rows = claim_matches(record);
      if (rows.empty()) {
        insert(record);
      } else {
        update(rows, record);
      }
    }
    if (load_.mode == "sync") delete_unnamed();
    table_.insert(table_.end(), added_.begin(), added_.end());
    return counts_;
  }

 private:
  bool same_key(const ModelRow& left, const ModelRow& right) const {
    return std::ranges::all_of(load_.key,
                               [&](const std::string& column) { return left.at(column) == right.at(column); });
  }

  bool is_older(const ModelRow& record, const ModelRow& other) const {
    const auto age = [&](const ModelRow& row) {
      return row.at(load_.newer) == "~" ? std::numeric_limits<int>::min() : std::stoi(row.at(load_.newer));
    };
    return !load_.newer.empty() && age(record) < age(other);
  }

  ModelRows without_repeats(const ModelRows& records) {
    ModelRows distinct;
    for (const ModelRow& record : records) {
      const auto earlier =
          std::ranges::find_if(distinct, [&](const ModelRow& other) { return same_key(record, other); });
      if (earlier == distinct.end()) {
        distinct.push_back(record);
        continue;
      }
      ++counts_.duplicates;
      if (!load_.first_repeat_wins && !is_older(record, *earlier)) overlay(*earlier, record);
    }
    return distinct;
  }

  /// With no key, a record matches one equal row that no other record has claimed.
  std::vector<ModelRow*> claim_matches(const ModelRow& record) {
    std::vector<ModelRow*> rows;
    for (std::size_t i = 0; i < table_.size() && load_.mode != "append"; ++i) {
      const bool matches =
          load_.key.empty() ? rows.empty() && holds_all(table_[i], record) : same_key(table_[i], record);
      if (!matches || named_[i] || !holds_all(table_[i], load_.scope)) continue;
      named_[i] = true;
      rows.push_back(&table_[i]);
    }
    return rows;
  }

  void insert(const ModelRow& record) {
    if (load_.mode == "update") {
      ++counts_.skipped;
      return;
    }
    ++counts_.inserts;
    ModelRow& row = added_.emplace_back(defaults_);
    for (const ModelRow* values : {&record, &load_.scope, &load_.constants}) overlay(row, *values);
  }

  void update(const std::vector<ModelRow*>& rows, ModelRow record) {
    if (load_.mode == "insert" || is_older(record, *rows.front())) {
      ++counts_.skipped;
      return;
    }
    if (!load_.soft_delete.empty()) record[load_.soft_delete] = "0";
    ModelRow written = record;
    overlay(written, load_.constants);
    written.erase(load_.insert_only);
    record.erase(load_.insert_only);
    record.erase(load_.no_compare);

    bool changed = false;
    for (ModelRow* row : rows) {
      if (holds_all(*row, record)) continue;
      overlay(*row, written);
      changed = true;
    }
    ++(changed ? counts_.changed : counts_.unchanged);
  }

  void delete_unnamed() {
    for (std::size_t i = table_.size(); i-- > 0;) {
      if (named_[i] || !holds_all(table_[i], load_.scope)) continue;
      if (load_.soft_delete.empty()) {
        table_.erase(table_.begin() + static_cast<std::ptrdiff_t>(i));
        ++counts_.deletes;
      } else if (std::exchange(table_[i][load_.soft_delete], "1") == "0") {
        ++counts_.deletes;
      }
    }
  }

  const ModelLoad& load_;
  const ModelRow& defaults_;
  ModelRows& table_;
  std::vector<bool> named_;
  ModelRows added_;
  Counts counts_;
};

}  // namespace

Counts apply_model(const ModelLoad& load, const ModelRows& records, const ModelRow& defaults, ModelRows& table) {
  return Model(load, defaults, table).apply(records);
}

}  // namespace upsert::test
