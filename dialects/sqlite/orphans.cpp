#include "dialects/sqlite/orphans.h"

#include <algorithm>

#include "dialects/dialect.h"

namespace upsert::sqlite {
namespace {

// Tables that have nothing to do with this one are not scanned.
constexpr const char* kFindOrphan = R"(
  WITH related AS MATERIALIZED (
    SELECT DISTINCT s.name FROM sqlite_schema s, pragma_foreign_key_list(s.name) f
    WHERE s.type = 'table' AND ?1 COLLATE NOCASE IN ('', s.name, f."table"))
  SELECT 1 FROM related, pragma_foreign_key_check(related.name) orphan
  WHERE ?1 COLLATE NOCASE IN ('', related.name, orphan.parent))";

Refusal refusal(bool beside_old_orphans) {
  std::string message = "FOREIGN KEY constraint failed";
  if (beside_old_orphans) message += ", and cannot be deferred while PRAGMA foreign_key_check finds older orphans";
  return {Refusal::Cause::Reference, std::move(message)};
}

}  // namespace

void OrphanWatch::watch(const Table& table) {
  const bool writes_stay_in_it = table.plain && table.cascades.empty();
  const auto [name, is_new] = tables_.insert(writes_stay_in_it ? table.name : "");
  if (at_once_ && is_new && !has_old_orphans_) has_old_orphans_ = finds_orphans(*name);
}

void OrphanWatch::check_attempt() {
  const bool has_risen = connection_->take_has_counted_orphans();
  if (!at_once_) {
    is_in_doubt_ |= has_risen;
  } else if (connection_->counts_orphans() || (has_risen && has_old_orphans_)) {
    throw refusal(has_old_orphans_);
  }
}

void OrphanWatch::check_commit() {
  const auto has_orphans = [this](const std::string& table) { return finds_orphans(table); };
  if (connection_->counts_orphans() || (is_in_doubt_ && std::ranges::any_of(tables_, has_orphans))) {
    throw Setback(Remedy::CheckConstraintsAtOnce, refusal(false));
  }
  is_in_doubt_ = false;
}

bool OrphanWatch::finds_orphans(const std::string& table) const {
  return Statement(*connection_, kFindOrphan).bind(Value::text(table)).step();
}

}  // namespace upsert::sqlite
