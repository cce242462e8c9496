#include "formats/json/record_parser.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "core/base/json_text.h"
#include "core/base/text.h"
#include "formats/stream/file_limits.h"

namespace upsert {
namespace {

constexpr std::string_view kBadEscape = "has a lone surrogate or an unknown escape";

/// A number or a word, taken as it is written: parsing a number would lose digits.
Cell unquoted_cell(std::string_view token) {
  token = trim_json_space(token);
  if (is_json_number(token)) return {Cell::Kind::Number, token};
  if (token == "null") return {Cell::Kind::Null};
  if (token == "true" || token == "false") return {Cell::Kind::Boolean, token};
  // JSON has no such words, but Python writes them.
  if (token == "NaN" || token == "Infinity" || token == "-Infinity") return {Cell::Kind::Number, token};
  throw simdjson::simdjson_error(simdjson::TAPE_ERROR);
}

}  // namespace

Problem repeated_field(std::string_view name) {
  return {"repeated-column"_code, fmt::format("the record has the field {} twice", in_quotes(name))};
}

JsonRecordParser::JsonRecordParser(Nesting nesting, const File& file)
    : file_(&file), flattens_(nesting.flatten), tree_(std::move(nesting), file, line_) {}

void JsonRecordParser::begin(std::uint64_t line) {
  line_ = line;
  cells_.assign(fields().size(), {});
  ranks_.resize(cells_.size());
  defect_.reset();
  compact_.clear();
  kept_.release();
}

bool JsonRecordParser::parse(std::string_view text) {
  text_ = text;
  simdjson::ondemand::document document =
      parser_.iterate(text.data(), text.size(), text.size() + simdjson::SIMDJSON_PADDING);
  const bool has_members = read_members(document.get_object(), tree_.root(), false);
  const bool has_more = document.current_location().error() == simdjson::SUCCESS;
  if (has_more) throw simdjson::simdjson_error(simdjson::TAPE_ERROR);
  return has_members;
}

/// If the object `is_in_text`, its members are also appended to the compact text, each with a comma.
bool JsonRecordParser::read_members(simdjson::ondemand::object object, Member& parent, bool is_in_text) {
  bool has_members = false;
  std::size_t likely = 0;
  for (simdjson::ondemand::field each : object) {
    has_members = true;
    const std::uint64_t bad_escapes = bad_escapes_;
    const std::string_view name = unescaped(each.unescaped_key());
    if (bad_escapes_ != bad_escapes) {
      if (parent.depth == 0 || parent.is_flattened)
        defect_ = {"bad-json"_code, fmt::format("a field's name {}: {}", kBadEscape, abbreviated(text_))};
      continue;
    }
    Member& member = tree_.member_of(parent, name, likely);
    const bool is_written = is_in_text && !member.is_cut;
    if (is_written) {
      append_json_string(compact_, name);
      compact_.push_back(':');
    }
    read_member(each.value(), member, is_written);
    if (is_written) compact_.push_back(',');
  }
  return has_members;
}

[[gnu::always_inline]] inline void JsonRecordParser::read_member(Value value, Member& member, bool is_in_text) {
  const std::string_view token = value.raw_json_token();
  if (token.starts_with('{') || token.starts_with('[')) {
    read_nested(value, member, is_in_text);
    return;
  }
  const Cell cell = read_plain(value, token);
  if (is_in_text) append_cell(cell);
  give(cell.kind == Cell::Kind::Null ? member.of_null : member.of_other, cell);
  if (!member.need_object.empty() && cell.kind != Cell::Kind::Null) refuse_step(member, trim_json_space(token));
}

[[gnu::always_inline]] inline Cell JsonRecordParser::read_plain(Value value, std::string_view token) {
  if (!token.starts_with('"')) return unquoted_cell(token);
  const std::uint64_t bad_escapes = bad_escapes_;
  const std::string_view string = unescaped(value.get_string());
  if (bad_escapes_ == bad_escapes) return {Cell::Kind::Quoted, string};
  return {Cell::Kind::Error, kept(fmt::format("{} {}", abbreviated(token), kBadEscape))};
}

void JsonRecordParser::read_nested(Value value, Member& member, bool is_in_text) {
  const bool is_object = value.raw_json_token().starts_with('{');
  FieldTree::Claims& claims = is_object ? member.of_object : member.of_other;
  const std::size_t start = compact_.size();
  const std::uint64_t bad_escapes = bad_escapes_;
  if (is_object && member.is_entered) {
    check_depth(member.depth + 1);
    const bool needs_text = is_in_text || !claims.empty();
    if (needs_text) compact_.push_back('{');
    read_members(value.get_object(), member, needs_text);
    if (needs_text) close_nested('}');
  } else {
    append_compact(value, member.depth + 1);
  }

  const std::string_view text = compact_.view().substr(start);
  if (!claims.empty()) {
    give(claims, bad_escapes_ == bad_escapes
                     ? Cell{Cell::Kind::Json, kept(text)}
                     : Cell{Cell::Kind::Error, kept(fmt::format("a string in it {}", kBadEscape))});
  }
  // PHP writes an empty object as an empty list.
  if (!is_object && !member.need_object.empty() && text != "[]") refuse_step(member, text);
  if (!is_in_text) compact_.truncate(start);
}

/// To leave the stored values alone would hide that the record has another shape than the user thinks.
void JsonRecordParser::refuse_step(Member& member, std::string_view text) {
  const std::string reason = fmt::format("{} is not an object, but {}", in_quotes(member.path), abbreviated(text));
  give(member.need_object, {Cell::Kind::Error, kept(reason)});
}

[[gnu::always_inline]] inline void JsonRecordParser::give(FieldTree::Claims& claims, const Cell& cell) {
  for (FieldTree::Claim& claim : claims) {
    if (!claim.field) [[unlikely]] {
      claim.field = tree_.field_named(claim.name, cell.kind == Cell::Kind::Json && cell.text.starts_with('{'));
      cells_.resize(fields().size());
      ranks_.resize(fields().size());
    }
    if (cells_[*claim.field].kind == Cell::Kind::Absent || claim.rank < ranks_[*claim.field]) {
      cells_[*claim.field] = cell;
      ranks_[*claim.field] = claim.rank;
    } else {
      contest(claim, cell);
    }
  }
}

/// Many records have both `user_id` and `user.id`, which flatten to one name. That does no harm while they agree.
void JsonRecordParser::contest(const FieldTree::Claim& claim, const Cell& cell) {
  if (claim.rank != ranks_[*claim.field] || claim.rank == FieldTree::Claim::kWeakest) return;
  const Cell& earlier = cells_[*claim.field];
  if (flattens_ && earlier.kind == cell.kind && earlier.text == cell.text) return;
  defect_ = repeated_field(claim.name);
}

/// A bad escape leaves the record's structure intact, so reading continues.
std::string_view JsonRecordParser::unescaped(simdjson::simdjson_result<std::string_view> string) {
  if (string.error() != simdjson::STRING_ERROR) return string.value();
  ++bad_escapes_;
  return "";
}

/// A copy that lasts as long as the record.
std::string_view JsonRecordParser::kept(std::string_view text) {
  char* copy = static_cast<char*>(kept_.allocate(text.size(), 1));
  std::ranges::copy(text, copy);
  return {copy, text.size()};
}

void JsonRecordParser::append_cell(const Cell& cell) {
  if (cell.kind == Cell::Kind::Quoted) {
    append_json_string(compact_, cell.text);
  } else {
    compact_.append(cell.kind == Cell::Kind::Null ? "null" : cell.text);
  }
}

void JsonRecordParser::append_compact(Value value, std::size_t depth) {
  const std::string_view token = value.raw_json_token();
  if (token.starts_with('"')) {
    append_json_string(compact_, unescaped(value.get_string()));
  } else if (token.starts_with('[')) {
    check_depth(depth);
    compact_.push_back('[');
    for (const Value element : value.get_array()) {
      append_compact(element, depth + 1);
      compact_.push_back(',');
    }
    close_nested(']');
  } else if (token.starts_with('{')) {
    check_depth(depth);
    compact_.push_back('{');
    for (simdjson::ondemand::field member : value.get_object()) {
      append_json_string(compact_, unescaped(member.unescaped_key()));
      compact_.push_back(':');
      append_compact(member.value(), depth + 1);
      compact_.push_back(',');
    }
    close_nested('}');
  } else {
    append_cell(unquoted_cell(token));
  }
}

void JsonRecordParser::check_depth(std::size_t depth) const {
  if (depth > kMaxJsonDepth) refuse_deep_json(*file_, line_);
}

void JsonRecordParser::close_nested(char bracket) {
  if (compact_.view().ends_with(',')) compact_.truncate(compact_.size() - 1);
  compact_.push_back(bracket);
}

}  // namespace upsert
