#include "formats/json/field_tree.h"

#include <algorithm>
#include <utility>

#include "core/base/text.h"
#include "formats/stream/file_limits.h"

namespace upsert {
namespace {

using PathUse = FieldPath::Use;

/// Objects are members too, and are no fields. An object whose names are data, such as ids, could have any number.
constexpr std::size_t kMostIdleMembers = kMaxColumns;
constexpr std::size_t kMostMembers = 4 * kMaxColumns;

std::string flat_name(std::string path) {
  std::ranges::replace(path, '.', '_');
  return path;
}

void add_claim(FieldTree::Claims& claims, const std::string& name, std::size_t rank) {
  if (std::ranges::count(claims, name, &FieldTree::Claim::name) == 0) claims.push_back({name, rank});
}

void claim_any_value(FieldTree::Member& member, const std::string& name, std::size_t rank) {
  for (auto* claims : {&member.of_object, &member.of_null, &member.of_other}) add_claim(*claims, name, rank);
}

}  // namespace

FieldTree::FieldTree(Nesting nesting, const File& file, const std::uint64_t& line)
    : nesting_(std::move(nesting)), file_(&file), line_(&line), members_(1) {
  root().is_flattened = nesting_.flatten;
}

std::size_t FieldTree::field_named(const std::string& name, bool is_object) {
  const auto [place, is_new] = places_.try_emplace(name, fields_.size());
  if (is_new && fields_.size() == kMaxColumns) refuse_many_columns(*file_, *line_);
  if (is_new) fields_.push_back({.name = name, .is_object = is_object});
  return place->second;
}

FieldTree::Member& FieldTree::find_or_add(Member& parent, std::string_view name, std::size_t& likely) {
  if (const auto known = parent.places.find(name); known != parent.places.end()) {
    likely = known->second + 1;
    return *parent.members[known->second];
  }
  Member described = describe(parent, name);
  const bool is_idle = described.of_other.empty() && !described.is_entered;
  if (is_idle && (members_.size() > kMostIdleMembers || name_bytes_ > kMebibyte)) return idle_ = std::move(described);
  if (members_.size() > kMostMembers) refuse_many_columns(*file_, *line_);
  name_bytes_ += described.path.size();
  if (name_bytes_ > kMaxRecordBytes) refuse_long_record(*file_, *line_);

  Member& member = members_.emplace_back(std::move(described));
  parent.places.emplace(member.name, parent.members.size());
  parent.members.push_back(&member);
  likely = parent.members.size();
  return member;
}

FieldTree::Member FieldTree::describe(const Member& parent, std::string_view name) const {
  Member member{.name = std::string(name), .depth = parent.depth + 1};
  member.path = parent.depth == 0 ? member.name : parent.path + '.' + member.name;
  const bool is_taken = claim_paths(member);
  // A member of an outer object is there only for the paths that name it.
  if (is_taken || (member.is_entered && name.starts_with(kStepOut))) return member;
  if (parent.is_flattened && !name.starts_with(kStepOut)) {
    claim_flat_name(member);
  } else if (parent.depth == 0 && member.of_object.empty()) {
    claim_any_value(member, member.name, 0);
  }
  return member;
}

/// Returns whether an option gives the member itself a column, or ignores it.
bool FieldTree::claim_paths(Member& member) const {
  bool is_taken = false;
  for (const auto& [path, use] : nesting_.paths) {
    if (loose_name(path) == loose_name(member.path)) {
      // A name that has the dots in itself wins, and then one that is spelt exactly so.
      claim_any_value(member, path, 2 * member.depth + (path == member.path ? 0 : 1));
      member.is_cut |= use == PathUse::Ignored;
      is_taken |= use != PathUse::Tested;
    }
    if (!leads_through(path, member.path)) continue;
    member.is_entered = true;
    add_claim(member.of_null, path, Claim::kWeakest);
    if (use == PathUse::Loaded) add_claim(member.need_object, path, Claim::kWeakest);
    if (use == PathUse::Replacing) add_claim(member.of_other, path, Claim::kWeakest);
  }
  return is_taken;
}

void FieldTree::claim_flat_name(Member& member) const {
  const std::string flat = flat_name(member.path);
  if (const std::optional<std::string> column = column_named(flat)) {
    claim_any_value(member, *column, 0);
    return;
  }
  member.is_flattened = member.is_entered = true;
  add_claim(member.of_other, flat, 0);
  // Which members the object has in other records must not matter, or a file would load otherwise than its halves.
  for (const std::string& column : nesting_.columns) {
    if (is_column_below(column, flat) && !is_left_to_options(column))
      add_claim(member.of_null, column, Claim::kWeakest);
  }
}

/// If several columns fit, that is for the planner to refuse, so `name` stays as it is.
std::optional<std::string> FieldTree::column_named(const std::string& name) const {
  const std::vector<std::string>& columns = nesting_.columns;
  for (const std::string& loose : {loose_name(name), loose_name(with_words_divided(name))}) {
    const auto fitting = std::ranges::count(columns, loose, loose_name);
    if (fitting > 0) return fitting == 1 ? *std::ranges::find(columns, loose, loose_name) : name;
  }
  return std::nullopt;
}

/// Whether `column` stands for a member that an option ignores or sends elsewhere, or for something inside one.
bool FieldTree::is_left_to_options(const std::string& column) const {
  return std::ranges::any_of(nesting_.paths, [&](const FieldPath& path) {
    return path.use != PathUse::Tested && is_column_below(column + '_', flat_name(path.name));
  });
}

}  // namespace upsert
