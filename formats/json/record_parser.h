// Turning the text of one JSON object into cells.
#pragma once

#include <simdjson.h>

#include <array>
#include <cstdint>
#include <memory_resource>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "core/base/bytes.h"
#include "formats/json/field_tree.h"

namespace upsert {

inline std::string_view trim_json_space(std::string_view text) {
  const auto is_space = [](char c) { return c == ' ' || c == '\t' || c == '\r' || c == '\n'; };
  while (!text.empty() && is_space(text.front())) text.remove_prefix(1);
  while (!text.empty() && is_space(text.back())) text.remove_suffix(1);
  return text;
}

Problem repeated_field(std::string_view name);

class JsonRecordParser {
 public:
  /// `file` must outlive the parser.
  JsonRecordParser(Nesting nesting, const File& file);

  /// Forgets the last record, and leaves every cell absent.
  void begin(std::uint64_t line);
  /// Reads the object in `text`, which must be padded as simdjson demands and must last as long as the cells. Returns
  /// whether it has any members. Throws a simdjson_error if it is malformed.
  bool parse(std::string_view text);

  /// One for each field.
  std::span<const Cell> cells() const { return cells_; }
  /// Why the record is a bad row, although it is well formed.
  const std::optional<Problem>& defect() const { return defect_; }

  FieldTree& tree() { return tree_; }
  const std::vector<Field>& fields() const { return tree_.fields(); }

 private:
  using Value = simdjson::ondemand::value;
  using Member = FieldTree::Member;

  bool read_members(simdjson::ondemand::object object, Member& parent, bool is_in_text);
  void read_member(Value value, Member& member, bool is_in_text);
  Cell read_plain(Value value, std::string_view token);
  void read_nested(Value value, Member& member, bool is_in_text);
  void refuse_step(Member& member, std::string_view text);
  void give(FieldTree::Claims& claims, const Cell& cell);
  void contest(const FieldTree::Claim& claim, const Cell& cell);

  std::string_view unescaped(simdjson::simdjson_result<std::string_view> string);
  std::string_view kept(std::string_view text);
  void append_cell(const Cell& cell);
  void append_compact(Value value, std::size_t depth);
  void check_depth(std::size_t depth) const;
  void close_nested(char bracket);

  const File* file_;
  bool flattens_;
  std::uint64_t line_ = 0;
  FieldTree tree_;
  simdjson::ondemand::parser parser_;

  std::string_view text_;
  std::vector<Cell> cells_;
  std::vector<std::size_t> ranks_;  ///< Of the claims that have given the cells.
  std::optional<Problem> defect_;
  std::uint64_t bad_escapes_ = 0;
  Bytes compact_;  ///< The text of the nested value in hand.
  std::array<char, 16'384> room_{};
  std::pmr::monotonic_buffer_resource kept_{room_.data(),
                                            room_.size()};  ///< The cells' texts that are not in the file.
};

}  // namespace upsert
