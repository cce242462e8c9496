// The fields of a JSON file, and which of them each member of a record goes to.
//
// Names are matched once, when a member is first met. From then on a record only walks down the tree.
#pragma once

#include <cstdint>
#include <deque>
#include <limits>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "formats/common/record_source.h"

namespace upsert {

class FieldTree {
 public:
  /// A member's claim on a field. Of the members of one record that claim a field, the one of lowest rank has it.
  struct Claim {
    static constexpr std::size_t kWeakest = std::numeric_limits<std::size_t>::max();

    std::string name;
    std::size_t rank = 0;
    std::optional<std::size_t> field;  ///< A field is added only once some record has it.
  };
  using Claims = std::vector<Claim>;

  struct Member {
    std::string name;
    std::string path;
    std::size_t depth = 0;

    Claims of_object;
    Claims of_null;
    Claims of_other;            ///< Of a plain value or a list.
    Claims need_object;         ///< The loaded paths that lead through this member.
    bool is_flattened = false;  ///< Each of its own members is a field.
    bool is_entered = false;    ///< Some of its own members matter.
    bool is_cut = false;        ///< It is left out of the text of the object that holds it.

    std::vector<Member*> members;
    std::map<std::string_view, std::size_t> places;  ///< Among `members`, by their names.
  };

  /// `file` and `line`, which is that of the record in hand, must outlive the tree. They place a refusal.
  FieldTree(Nesting nesting, const File& file, const std::uint64_t& line);
  FieldTree(const FieldTree&) = delete;
  FieldTree& operator=(const FieldTree&) = delete;
  ~FieldTree() = default;

  Member& root() { return members_.front(); }

  /// The member of `parent` that has this `name`. Records mostly list their members in one order, so the one at
  /// `likely` is tried first, and `likely` then moves on.
  Member& member_of(Member& parent, std::string_view name, std::size_t& likely) {
    if (likely < parent.members.size() && parent.members[likely]->name == name) return *parent.members[likely++];
    return find_or_add(parent, name, likely);
  }

  /// The place of the field called `name`, which is added if it is new.
  std::size_t field_named(const std::string& name, bool is_object = false);
  const std::vector<Field>& fields() const { return fields_; }

 private:
  Member& find_or_add(Member& parent, std::string_view name, std::size_t& likely);
  Member describe(const Member& parent, std::string_view name) const;
  bool claim_paths(Member& member) const;
  void claim_flat_name(Member& member) const;
  std::optional<std::string> column_named(const std::string& name) const;
  bool is_left_to_options(const std::string& column) const;

  Nesting nesting_;
  const File* file_;
  const std::uint64_t* line_;
  std::deque<Member> members_;
  Member idle_;  ///< The latest member that does not matter, once there are too many to remember.
  std::size_t name_bytes_ = 0;
  std::vector<Field> fields_;
  std::map<std::string, std::size_t> places_;
};

}  // namespace upsert
