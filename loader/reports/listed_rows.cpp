#include "loader/reports/listed_rows.h"

#include <algorithm>

#include "core/values/comparer.h"

namespace upsert {
namespace {

bool is_inside_character(std::string_view text, std::size_t at) {
  return at < text.size() && (static_cast<unsigned char>(text[at]) & 0xC0U) == 0x80U;
}

}  // namespace

std::string_view first_of(std::string_view text, std::size_t size) {
  while (size > 0 && is_inside_character(text, size)) --size;
  return text.substr(0, size);
}

std::string_view last_of(std::string_view text, std::size_t size) {
  std::size_t start = text.size() - std::min(size, text.size());
  while (is_inside_character(text, start)) ++start;
  return text.substr(start);
}

ListedKind listed_kind(Operation operation) {
  if (operation == Operation::Update) return ListedKind::Update;
  return operation == Operation::Insert ? ListedKind::Insert : ListedKind::Delete;
}

ListedCell listed_cell(ListedKind kind, const Value& before, const Value& after) {
  if (kind == ListedKind::Update && before != after) return {after, before};
  return {kind == ListedKind::Insert ? after : before};
}

ChangeLister::ChangeLister(const Preview& preview) : preview_(&preview) {
  std::vector<std::size_t> rest;
  for (std::size_t index = 0; index < preview.columns.size(); ++index) {
    const auto is_this_column = [&](const auto& changed) { return changed.first == preview.columns[index].name(); };
    const bool comes_first = index < preview.key_size || std::ranges::any_of(preview.changed_columns, is_this_column);
    (comes_first ? order_ : rest).push_back(index);
  }
  order_.insert(order_.end(), rest.begin(), rest.end());
  for (const std::size_t index : order_) {
    const Type type = preview.columns[index].type().type;
    columns_.push_back({.name = preview.columns[index].name(),
                        .is_key = index < preview.key_size,
                        .is_number = type == Type::Integer || type == Type::Real || type == Type::Decimal});
  }
}

ListedRow& ChangeLister::list(const Preview::Change& change) {
  decode_cells(change.before, before_);
  decode_cells(change.after, after_);
  before_.resize(order_.size());
  after_.resize(order_.size());
  row_.kind = listed_kind(change.operation);
  row_.effect = change.effect;
  row_.line = change.line;
  row_.cells.clear();
  for (const std::size_t i : order_) {
    const ColumnType& type = preview_->columns[i].type();
    const ListedCell cell =
        listed_cell(row_.kind, before_[i], i < preview_->key_size && !change.before.empty() ? before_[i] : after_[i]);
    row_.cells.push_back({presentable(type, cell.value), presentable(type, cell.old)});
  }
  return row_;
}

}  // namespace upsert
