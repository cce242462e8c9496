#include "formats/json/unwrapper.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "core/base/json_text.h"
#include "core/base/text.h"
#include "formats/json/record_parser.h"
#include "formats/reading/record_list.h"
#include "formats/stream/file_limits.h"

namespace upsert {
namespace {

constexpr std::size_t kMostLevels = 64;

bool starts_with(simdjson::ondemand::value value, char byte) { return value.raw_json_token().starts_with(byte); }

/// Passes over `value`, and returns it as it is written.
std::string_view raw_text(simdjson::ondemand::value value) {
  const std::string_view token = value.raw_json_token();
  if (token.starts_with('{')) return trim_json_space(value.get_object().value().raw_json().value());
  if (token.starts_with('[')) return trim_json_space(value.get_array().value().raw_json().value());
  if (token.find_first_not_of("]},:") != 0) throw simdjson::simdjson_error(simdjson::TAPE_ERROR);
  return trim_json_space(token);
}

bool is_null(simdjson::ondemand::value value) { return starts_with(value, 'n') && raw_text(value) == "null"; }

}  // namespace

Unwrapper::Unwrapper(const std::string& path, const Nesting& nesting, const File& file)
    : file_(&file), path_(path), keeps_empty_lists_(nesting.keeps_empty_lists) {
  for (const FieldPath& each : nesting.paths) {
    if (each.name.starts_with(kStepOut)) outer_paths_.push_back(each.name);
  }
}

const Unwrapper::Wanted& Unwrapper::wanted(std::string_view name) {
  static const Wanted unwanted;
  if (outer_paths_.empty()) return unwanted;
  if (const auto known = wanted_.find(name); known != wanted_.end()) return known->second;
  Wanted found;
  for (std::string_view path : outer_paths_) {
    std::size_t steps = 0;
    for (; path.starts_with(kStepOut); path.remove_prefix(kStepOut.size())) ++steps;
    const bool is_named = loose_name(path) == loose_name(name) || leads_through(path, name);
    if (is_named && steps <= kMostLevels) found.levels |= std::uint64_t{1} << (steps - 1);
  }
  constexpr std::size_t kLongestRemembered = 256;
  if (found.levels == 0 && (wanted_.size() >= kMaxColumns || name.size() > kLongestRemembered)) return unwanted;
  if (wanted_.size() == 2 * kMaxColumns) refuse_many_columns(*file_, frame_.line);
  Bytes quoted;
  append_json_string(quoted, name);
  found.label = fmt::format("{}:", quoted.view().substr(1));
  return wanted_.emplace(name, std::move(found)).first->second;
}

void Unwrapper::enter(const Place& place) {
  start_ = place;
  objects_.push_back({base_});
  base_ = objects_.size() - 1;
}

void Unwrapper::add_member(std::string_view name, std::string_view value) {
  objects_[base_].members.push_back({&wanted(name), std::string(value)});
}

std::optional<Problem> Unwrapper::open(const JsonFramer::Frame& frame) {
  frame_ = frame;
  spans_lines_ = frame.text.find('\n') != std::string::npos || frame.text.find('\r') != std::string::npos;
  objects_.resize(base_ == kNone ? 0 : base_ + 1);
  found_.clear();
  next_ = 0;
  written_around_ = kNone;
  if (start_.is_end || (frame.text.front() != '{' && frame.text.front() != '[')) {
    found_.push_back({frame.text, base_});
    return std::nullopt;
  }
  try {
    simdjson::ondemand::document document =
        parser_.iterate(frame.text.data(), frame.text.size(), frame.text.size() + simdjson::SIMDJSON_PADDING);
    // Unlike `get_value`, these check that the text ends as it began, which keeps the walk inside it.
    const simdjson::error_code error =
        frame.text.front() == '{' ? document.get_object().error() : document.get_array().error();
    if (error != simdjson::SUCCESS) throw simdjson::simdjson_error(error);
    document.rewind();
    walk(document.get_value(), start_, base_, 1);
    if (document.current_location().error() == simdjson::SUCCESS) throw simdjson::simdjson_error(simdjson::TAPE_ERROR);
  } catch (const simdjson::simdjson_error&) {
    found_.clear();
    defect_.reset();
    has_arrived_ = true;  // For all that is known. The bad row is the likelier cause.
    throw;
  }
  if (defect_) found_.clear();
  return std::exchange(defect_, std::nullopt);
}

/// `value` is a frame, or an element of a list.
void Unwrapper::walk(Value value, const Place& place, std::size_t around, std::size_t depth) {
  if (depth > kMaxJsonDepth) refuse_deep_json(*file_, frame_.line);
  if (!place.is_end && starts_with(value, '{')) {
    walk_object(value, place, around, depth);
  } else if (!place.is_end && starts_with(value, '[')) {
    for (const Value element : value.get_array()) walk(element, place, around, depth + 1);
  } else {
    found_.push_back({raw_text(value), around});
  }
}

void Unwrapper::walk_member(Value value, const Place& place, std::size_t around, std::size_t depth) {
  has_arrived_ |= place.is_end;
  bool is_empty = true;
  if (starts_with(value, '[')) {
    for (const Value element : value.get_array()) {
      is_empty = false;
      walk(element, place, around, depth + 1);
    }
  } else if (!is_null(value)) {
    is_empty = false;
    walk(value, place, around, depth);
  }
  if (is_empty) add_empty_list(place, around);
}

/// A member that is on the way is not one of the outer members, since each record would get a copy of all the others.
void Unwrapper::walk_object(Value value, const Place& place, std::size_t around, std::size_t depth) {
  const std::size_t own = objects_.size();
  objects_.push_back({around});
  const std::size_t found_before = found_.size();
  RecordPath::Choice choice;
  for (simdjson::ondemand::field member : value.get_object()) {
    const std::string_view name = member.unescaped_key();
    if (const std::optional<Place> next = path_.step(place, name)) {
      if (choice.is_repeated_by(*next)) defect_ = repeated_field(name);
      if (!choice.take_if_better(*next, is_null(member.value()))) continue;
      found_.resize(found_before);
      walk_member(member.value(), *next, own, depth + 1);
    } else if (const Wanted& wanted_as = wanted(name); wanted_as.levels != 0) {
      objects_[own].members.push_back({&wanted_as, std::string(raw_text(member.value()))});
    } else if (!has_arrived_ && !has_dead_end_) {
      note_list(member.value(), path_.walked(place) + std::string(name));
    }
  }
  has_dead_end_ |= !choice.place;
}

/// The steps that an empty list cuts short still count, so that `../` means the same as for a record.
void Unwrapper::add_empty_list(const Place& place, std::size_t around) {
  if (!keeps_empty_lists_) return;
  for (std::size_t steps = path_.steps_left(place); steps > 0; --steps) {
    objects_.push_back({around});
    around = objects_.size() - 1;
  }
  found_.push_back({{}, around});
}

void Unwrapper::note_list(Value value, std::string name) {
  constexpr std::size_t kMostListed = 8;
  if (other_lists_.size() == kMostListed || !starts_with(value, '[')) return;
  const bool has_records = trim_json_space(raw_text(value).substr(1)).starts_with('{');
  if (has_records && std::ranges::count(other_lists_, name) == 0) other_lists_.push_back(std::move(name));
}

std::optional<Unwrapper::Found> Unwrapper::next() {
  while (has_more()) {
    const auto [text, around] = found_[next_++];
    if (spans_lines_ && !text.empty()) {
      const auto passed = static_cast<std::size_t>(text.data() - frame_.text.data());
      frame_.line += count_line_ends(frame_.text.substr(0, passed));
      frame_.text.remove_prefix(passed);
    }
    if (std::exchange(written_around_, around) != around) write_outer_members(around);
    if (text.empty() && outer_size_ == 0) continue;
    const bool has_members = text.starts_with('{') && !trim_json_space(text.substr(1)).starts_with('}');
    if (outer_size_ == 0 || (!text.empty() && !has_members)) return Found{{text, frame_.line, frame_.ends_line}};

    text_.truncate(outer_size_);
    text_.append(text.empty() ? "}" : ",");
    if (has_members) text_.append(text.substr(1));
    text_.room(simdjson::SIMDJSON_PADDING);
    return Found{{text_.view(), frame_.line, frame_.ends_line}, text.empty()};
  }
  return std::nullopt;
}

/// Starts the text of a record: its brace and the outer members, or nothing if there are none.
void Unwrapper::write_outer_members(std::size_t around) {
  text_.clear();
  for (std::size_t level = 0; around != kNone && level < kMostLevels; ++level, around = objects_[around].around) {
    for (const auto& [wanted_as, value] : objects_[around].members) {
      if ((wanted_as->levels >> level & 1U) == 0) continue;
      text_.append(text_.empty() ? "{\"" : ",\"");
      for (std::size_t step = 0; step <= level; ++step) text_.append(kStepOut);
      text_.append(wanted_as->label);
      text_.append(value);
    }
  }
  outer_size_ = text_.size();
}

void Unwrapper::finish() const {
  if (has_dead_end_ && !has_arrived_) refuse_record_path(*file_, path_.text(), other_lists_);
}

}  // namespace upsert
