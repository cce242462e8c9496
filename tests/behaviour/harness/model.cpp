#include "tests/behaviour/harness/model.h"

#include <algorithm>
#include <array>
#include <limits>
#include <set>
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
      : load_(load),
        defaults_(defaults),
        table_(table),
        named_(table.size()),
        tells_null_from_empty_(load.tells_null_from_empty) {}

  Counts apply(const ModelRows& file) {
    for (const ModelRows& records : by_key(take_in(file))) merge(records);
    for (const ModelRow& record : unreadable_) claim_matches(record);
    if (load_.mode == "sync") delete_unnamed();
    std::erase(table_, ModelRow());
    table_.insert(table_.end(), added_.begin(), added_.end());
    return counts_;
  }

 private:
  bool is_marker(const ModelRow& record) const {
    return load_.mode == "delete" || (load_.has_markers && record.at("op") == "D");
  }

  bool is_in_window(const ModelRow& row) const { return !load_.has_window || row.at("part") < "3"; }

  /// A load that keeps history also sees the current versions outside its window.
  bool is_seen(const ModelRow& row) const {
    if (row.empty() || !holds_all(row, load_.scope)) return false;
    return load_.as_of.empty() ? is_in_window(row) : row.at("until") == "~";
  }

  ModelRows take_in(const ModelRows& file) {
    ModelRows records;
    for (ModelRow record : file) {
      if (!load_.group.empty()) groups_.insert(record.at(load_.group));
      if (load_.skips_tests && record.at("state") != "live") {
        ++counts_.skipped;
        continue;
      }
      record.erase("state");
      const bool lacks_version = !load_.newer.empty() && record.at(load_.newer) == "~";
      const bool is_bad = is_marker(record) ? lacks_version : holds_all(record, {kUnreadable});
      for (const auto& [column, value] : is_marker(record) ? ModelRow() : record) {
        if (!is_bad) filled_.insert(column);
        tells_null_from_empty_ = tells_null_from_empty_ || value.empty();
      }
      counts_.rejects += is_bad ? 1 : 0;
      (is_bad ? unreadable_ : records).push_back(record);
    }
    return records;
  }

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

  /// Each key's records, in the order in which they act.
  std::vector<ModelRows> by_key(const ModelRows& records) const {
    std::vector<ModelRows> keys;
    for (const ModelRow& record : records) {
      auto key = std::ranges::find_if(
          keys, [&](const ModelRows& each) { return !load_.key.empty() && same_key(record, each.front()); });
      if (key == keys.end()) key = keys.emplace(key);
      key->insert(std::ranges::find_if(*key, [&](const ModelRow& other) { return is_older(record, other); }), record);
    }
    return keys;
  }

  /// With no key, a record matches one equal row that no other record has claimed.
  std::vector<ModelRow*> claim_matches(const ModelRow& record) {
    std::vector<ModelRow*> rows;
    for (std::size_t i = 0; i < table_.size() && load_.mode != "append"; ++i) {
      if (named_[i] || !is_seen(table_[i])) continue;
      if (load_.key.empty() ? !rows.empty() || !holds_all(table_[i], record) : !same_key(table_[i], record)) continue;
      named_[i] = true;
      rows.push_back(&table_[i]);
    }
    return rows;
  }

  /// In the order in which one wins over another, if a key has several rows.
  enum class Fate : std::uint8_t { Skipped, Unchanged, Changed, Deleted, Inserted, Refused };

  void merge(ModelRows records) {
    const std::vector<ModelRow*> rows = claim_matches(records.front());
    const bool is_outside = !rows.empty() && !is_in_window(*rows.front());
    if (is_outside && load_.mode != "insert") {
      counts_.rejects +=
          static_cast<std::int64_t>(std::erase_if(records, [&](const ModelRow& each) { return !is_marker(each); }));
      if (records.empty()) return;
    }
    counts_.duplicates += std::ssize(records) - 1;
    if (load_.first_repeat_wins) records.resize(1);
    Fate fate = rows.empty() ? merge_new_key(records) : Fate::Skipped;
    for (ModelRow* row : rows) fate = is_outside ? fate : std::max(fate, merge_row(*row, records));
    constexpr std::array kCounts{&Counts::skipped, &Counts::unchanged, &Counts::changed,
                                 &Counts::markers, &Counts::inserts,   &Counts::rejects};
    ++(counts_.*kCounts.at(static_cast<std::size_t>(fate)));
  }

  bool is_live(const ModelRow& row) const {
    return !row.empty() && (load_.soft_delete.empty() || row.at(load_.soft_delete) == "0") &&
           (load_.as_of.empty() || row.at("until") == "~");
  }

  ModelRow new_row(const ModelRow& record) const {
    ModelRow row = defaults_;
    for (const ModelRow& values : {record, load_.scope, load_.constants}) overlay(row, values);
    if (!load_.as_of.empty()) row["since"] = load_.as_of;
    return row;
  }

  void patch(ModelRow& row, ModelRow record) const {
    std::erase_if(record, [&](const auto& field) {
      return field.first == load_.insert_only ||
             (field.second == "~" && row.at(field.first).empty() && !tells_null_from_empty_);
    });
    if (!load_.soft_delete.empty()) record[load_.soft_delete] = "0";
    ModelRow compared = record;
    compared.erase(load_.no_compare);
    if (holds_all(row, compared)) return;
    overlay(row, record);
    overlay(row, load_.constants);
  }

  /// A row that is really deleted is left empty.
  void remove(ModelRow& row) const {
    if (!load_.soft_delete.empty()) {
      row[load_.soft_delete] = "1";
    } else if (load_.as_of.empty()) {
      row.clear();
    } else if (is_live(row)) {
      row["until"] = load_.as_of;
    }
  }

  bool keeps_early_markers() const {
    return (!load_.soft_delete.empty() || !load_.as_of.empty()) && !load_.newer.empty() && !load_.has_window;
  }

  /// Lets the records act on `row`, which may be empty. Returns whether any was not too old.
  bool play(ModelRow& row, const ModelRows& records) const {
    bool has_acted = false;
    for (ModelRow record : records) {
      if (!row.empty() && is_older(record, row)) continue;
      has_acted = true;
      const bool deletes = is_marker(record);
      record.erase("op");
      if (!deletes) {
        row.empty() || (!is_live(row) && load_.soft_delete.empty()) ? void(row = new_row(record)) : patch(row, record);
        continue;
      }
      if (row.empty() && keeps_early_markers()) {
        std::erase_if(record, [&](const auto& field) {
          return field.first != load_.newer && std::ranges::count(load_.key, field.first) == 0;
        });
        row = new_row(record);
      }
      if (!row.empty() && !load_.newer.empty()) row[load_.newer] = record.at(load_.newer);
      if (!row.empty()) remove(row);
    }
    return has_acted;
  }

  Fate merge_new_key(const ModelRows& records) {
    const auto closed = std::ranges::find_if(table_, [&](const ModelRow& row) {
      return !load_.as_of.empty() && !row.empty() && holds_all(row, load_.scope) && same_key(row, records.front());
    });
    ModelRow row = closed == table_.end() ? ModelRow() : *closed;
    play(row, records);
    if (!load_.as_of.empty() && !is_live(row) && (closed != table_.end() || !keeps_early_markers())) {
      if (closed == table_.end() || load_.newer.empty() || closed->at(load_.newer) == row.at(load_.newer))
        return Fate::Skipped;
      (*closed)[load_.newer] = row.at(load_.newer);
      return Fate::Changed;
    }
    if (row.empty() || load_.mode == "update" || load_.mode == "delete") return Fate::Skipped;
    if (holds_all(row, {kRefused})) return Fate::Refused;
    added_.push_back(row);
    return Fate::Inserted;
  }

  /// Whether `after` is worth writing. Gives it back what the load leaves alone.
  bool differs(ModelRow& after, const ModelRow& before) const {
    const bool stays_closed = !load_.as_of.empty() && !is_live(after);
    bool counts = false;
    for (auto& [column, value] : after) {
      const bool is_written =
          filled_.contains(column) || load_.constants.contains(column) || column == load_.soft_delete;
      if (column != "until" && column != load_.newer && (stays_closed || !is_written)) value = before.at(column);
      counts =
          counts || (value != before.at(column) && column != load_.no_compare && !load_.constants.contains(column));
    }
    return counts;
  }

  Fate merge_row(ModelRow& row, const ModelRows& records) {
    ModelRow after = row;
    if (!play(after, records) || (load_.mode == "insert" && is_live(after))) return Fate::Skipped;
    if (!after.empty() && !differs(after, row)) return is_live(row) ? Fate::Unchanged : Fate::Skipped;
    if (holds_all(after, {kRefused})) return Fate::Refused;
    const bool deletes = is_live(row) && !is_live(after);
    if (!load_.as_of.empty() && !deletes && row.at("since") != load_.as_of) {
      added_.push_back(row);
      added_.back()["until"] = after["since"] = load_.as_of;
    }
    row = after;
    counts_.deletes += deletes ? 1 : 0;
    return deletes ? Fate::Deleted : Fate::Changed;
  }

  void delete_unnamed() {
    for (std::size_t i = 0; i < table_.size(); ++i) {
      ModelRow& row = table_[i];
      if (named_[i] || !is_seen(row) || !is_in_window(row) || !is_live(row)) continue;
      if (!load_.group.empty() && !groups_.contains(row.at(load_.group))) continue;
      remove(row);
      ++counts_.deletes;
    }
  }

  const ModelLoad& load_;
  const ModelRow& defaults_;
  ModelRows& table_;
  std::vector<bool> named_;
  ModelRows added_;
  ModelRows unreadable_;
  std::set<std::string> groups_;
  std::set<std::string> filled_;  ///< The columns for which any good record has a value.
  bool tells_null_from_empty_;
  Counts counts_;
};

}  // namespace

Counts apply_model(const ModelLoad& load, const ModelRows& records, const ModelRow& defaults, ModelRows& table) {
  return Model(load, defaults, table).apply(records);
}

}  // namespace upsert::test
