// What a load does with new keys, known keys and missing rows. A mode is a name for one set of these rules. Code
// outside the options tests the rules, never the mode's name.
#pragma once

#include <cstdint>

namespace upsert {

/// How records find their stored rows.
enum class Pairing : std::uint8_t {
  ByKey,
  None,           ///< Every record is inserted, and the table is not read.
  ByExpectedRow,  ///< Each record is a recorded change that says which row it expects: see workers/steps/replay.h.
};

/// What happens to a record whose key is not in the table.
enum class OnNewKey : std::uint8_t { Insert, Skip };
/// What happens to a record whose key is in the table.
enum class OnKnownKey : std::uint8_t { Update, Skip };
/// What happens to a stored row whose key is not in the file.
enum class OnMissingRow : std::uint8_t { Keep, Delete };

/// Which records are delete markers, and so delete their key's row.
enum class Markers : std::uint8_t { None, ByCondition, All };

/// How a changed row is written.
enum class OnChange : std::uint8_t { Update, Version };
/// How a row is deleted: for good, by a soft delete's mark, or by closing its version.
enum class OnDelete : std::uint8_t { Remove, Mark, Close };

struct Rules {
  Pairing pairing = Pairing::ByKey;
  OnNewKey on_new_key = OnNewKey::Insert;
  OnKnownKey on_known_key = OnKnownKey::Update;
  OnMissingRow on_missing_row = OnMissingRow::Keep;
  Markers markers = Markers::None;
  OnChange on_change = OnChange::Update;
  OnDelete on_delete = OnDelete::Remove;

  bool appends() const { return pairing == Pairing::None; }
  bool replays() const { return pairing == Pairing::ByExpectedRow; }
  bool inserts() const { return on_new_key == OnNewKey::Insert; }
  bool updates() const { return on_known_key == OnKnownKey::Update; }
  bool deletes_missing_rows() const { return on_missing_row == OnMissingRow::Delete; }

  /// A replay of such a load writes no versions of its own.
  bool writes_versions() const { return on_change == OnChange::Version; }

  bool has_markers() const { return markers != Markers::None; }
  bool has_only_markers() const { return markers == Markers::All; }

  bool may_delete() const { return deletes_missing_rows() || has_markers() || replays(); }
  bool needs_table() const { return !appends(); }
  /// Whether the load must read all stored rows, and not just look up the file's keys.
  bool needs_all_rows() const { return deletes_missing_rows(); }
  /// A load that deletes missing rows can do without a key, by deleting and inserting whole rows.
  bool needs_key() const { return needs_table() && (!deletes_missing_rows() || has_markers()); }
  /// Whether a rejected record must leave a placeholder (a row that holds its key), so that its stored row does not
  /// count as missing.
  bool keeps_placeholders() const { return deletes_missing_rows(); }
};

}  // namespace upsert
