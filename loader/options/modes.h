// The modes, each a name for a set of rules, and the names of the types.
#pragma once

#include <algorithm>
#include <array>
#include <span>
#include <string>
#include <string_view>
#include <utility>

#include "core/plan/plan.h"

namespace upsert {

template <typename Choice>
using Named = std::pair<std::string_view, Choice>;

// A new mode is one line here. The first is the default.
// clang-format off
inline constexpr auto kModes = std::to_array<Named<Rules>>({
    {"upsert", {Pairing::ByKey, OnNewKey::Insert, OnKnownKey::Update, OnMissingRow::Keep}},
    {"insert", {Pairing::ByKey, OnNewKey::Insert, OnKnownKey::Skip,   OnMissingRow::Keep}},
    {"update", {Pairing::ByKey, OnNewKey::Skip,   OnKnownKey::Update, OnMissingRow::Keep}},
    {"sync",   {Pairing::ByKey, OnNewKey::Insert, OnKnownKey::Update, OnMissingRow::Delete}},
    {"append", {Pairing::None,  OnNewKey::Insert, OnKnownKey::Skip,   OnMissingRow::Keep}},
    {"delete", {Pairing::ByKey, OnNewKey::Skip,   OnKnownKey::Skip,   OnMissingRow::Keep, Markers::All}},
});
// clang-format on

struct Mode {
  std::string name{kModes.front().first};
  Rules rules = kModes.front().second;
};

/// Changes files store these names, so they must never change.
inline constexpr auto kTypeNames = std::to_array<Named<Type>>({{"text", Type::Text},
                                                               {"integer", Type::Integer},
                                                               {"real", Type::Real},
                                                               {"decimal", Type::Decimal},
                                                               {"boolean", Type::Boolean},
                                                               {"date", Type::Date},
                                                               {"timestamp", Type::Timestamp},
                                                               {"time", Type::TimeOfDay},
                                                               {"uuid", Type::Uuid},
                                                               {"json", Type::Json},
                                                               {"instant", Type::Instant},
                                                               {"bytes", Type::Blob},
                                                               {"interval", Type::Interval}});
/// The type names that --type accepts.
inline constexpr std::span kStatedTypeNames = std::span(kTypeNames).first<10>();

}  // namespace upsert
