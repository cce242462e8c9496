// Finding the records inside JSON values, along the path that `Layout::records` gives.
//
// It turns text into text. A record comes out with the wanted members of the objects around it put in front of its own,
// under names such as `../id`. So what reads a record knows nothing of where it lay.
#pragma once

#include <simdjson.h>

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/base/bytes.h"
#include "formats/common/record_source.h"
#include "formats/json/framer.h"
#include "formats/json/record_path.h"

namespace upsert {

class Unwrapper {
 public:
  /// `file` must outlive the unwrapper.
  Unwrapper(const std::string& path, const Nesting& nesting, const File& file);

  const RecordPath& path() const { return path_; }
  /// Whether some field's path may lead to a member of an outer object that has this `name`.
  bool wants(std::string_view name) { return wanted(name).levels != 0; }

  // These tell how the caller has walked into the file's only object, before the first frame.

  /// The frames lie inside an object, whose member that holds them has led to `place`.
  void enter(const RecordPath::Place& place);
  /// Gives that object a member.
  void add_member(std::string_view name, std::string_view value);
  /// The member that would hold the frames is empty or null.
  void add_empty_list() { add_empty_list(start_, base_); }

  /// Takes the next frame, which must last until its records have been read. Returns the problem that makes it one bad
  /// row, if there is one. Throws a simdjson_error if it is malformed.
  std::optional<Problem> open(const JsonFramer::Frame& frame);

  struct Found {
    JsonFramer::Frame frame;  ///< Valid until the next call.
    bool is_empty_list = false;
  };
  /// The frame's next record. Whatever stands where a record or an object on the way should be is given as it is.
  std::optional<Found> next();
  bool has_more() const { return next_ < found_.size(); }

  /// Call it at the end of the file. Refuses a path that has led nowhere, and so is most likely mistyped.
  void finish() const;

 private:
  using Value = simdjson::ondemand::value;
  using Place = RecordPath::Place;
  static constexpr std::size_t kNone = static_cast<std::size_t>(-1);

  struct Wanted {
    std::uint64_t levels = 0;  ///< Bit 0 is for `../`, bit 1 for `../../`, and so on.
    std::string label;         ///< The name as it ends in JSON, with its closing quote and the colon.
  };
  struct OuterMember {
    const Wanted* wanted;
    std::string value;
  };
  struct OuterObject {
    std::size_t around = kNone;
    std::vector<OuterMember> members;
  };
  struct Inner {
    std::string_view text;  ///< Empty for a list that has no records.
    std::size_t around = kNone;
  };

  const Wanted& wanted(std::string_view name);
  void walk(Value value, const Place& place, std::size_t around, std::size_t depth);
  void walk_member(Value value, const Place& place, std::size_t around, std::size_t depth);
  void walk_object(Value value, const Place& place, std::size_t around, std::size_t depth);
  void add_empty_list(const Place& place, std::size_t around);
  void note_list(Value value, std::string name);
  void write_outer_members(std::size_t around);

  const File* file_;
  RecordPath path_;
  std::vector<std::string> outer_paths_;
  bool keeps_empty_lists_;
  std::map<std::string, Wanted, std::less<>> wanted_;
  simdjson::ondemand::parser parser_;
  Place start_;
  std::size_t base_ = kNone;  ///< The object around the frames. Those up to it stay from frame to frame.

  JsonFramer::Frame frame_;  ///< Its text and line move on with the records.
  bool spans_lines_ = false;
  std::optional<Problem> defect_;
  std::vector<OuterObject> objects_;
  std::vector<Inner> found_;
  std::size_t next_ = 0;
  Bytes text_;
  std::size_t written_around_ = kNone;  ///< The object whose members `text_` starts with.
  std::size_t outer_size_ = 0;

  bool has_arrived_ = false;
  bool has_dead_end_ = false;
  std::vector<std::string> other_lists_;  ///< Met before the first dead end.
};

}  // namespace upsert
