// How options and changes files spell modes and types.
#pragma once

#include <algorithm>
#include <array>
#include <span>
#include <string_view>
#include <utility>

#include "core/plan/plan.h"

namespace upsert {

template <typename Choice>
using Named = std::pair<std::string_view, Choice>;

inline constexpr auto kModeNames = std::to_array<Named<Mode>>({{"upsert", Mode::Upsert},
                                                               {"insert", Mode::Insert},
                                                               {"update", Mode::Update},
                                                               {"sync", Mode::Sync},
                                                               {"append", Mode::Append}});

/// Changes files hold these, so none may ever be respelt.
inline constexpr auto kTypeNames = std::to_array<Named<Type>>({{"text", Type::Text},
                                                               {"integer", Type::Integer},
                                                               {"real", Type::Real},
                                                               {"decimal", Type::Decimal},
                                                               {"boolean", Type::Boolean},
                                                               {"date", Type::Date},
                                                               {"timestamp", Type::Timestamp},
                                                               {"instant", Type::Instant},
                                                               {"bytes", Type::Blob},
                                                               {"uuid", Type::Uuid}});
/// Those that --type takes.
inline constexpr std::span kStatedTypeNames = std::span(kTypeNames).first<7>();

/// `mode` must be one that --mode takes.
inline std::string_view name_of(Mode mode) { return std::ranges::find(kModeNames, mode, &Named<Mode>::second)->first; }

}  // namespace upsert
