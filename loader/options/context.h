// What a client gives the engine beside the options. The engine itself never prints, handles no signal, and knows
// nothing of how the client spells an option.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/base/cancellation.h"
#include "sources/source.h"

namespace upsert {

/// Hears a run's events. This base class ignores them.
class Observer {
 public:
  virtual ~Observer() = default;

  /// The run is `doing` something to `table`, and is through `rows` rows: a `share` of all, if that is known.
  /// It is called often.
  virtual void progress(std::string_view /*table*/, std::string_view /*doing*/, std::uint64_t /*rows*/,
                        std::optional<double> /*share*/) {}
};

/// Whatever it refers to must outlive the run.
struct Context {
  Observer& observer;
  Cancellation cancellation;
  std::string worker_path;  ///< An executable that calls `run_worker`, from the same build as the caller.
  OptionSpelling spell_option;
  std::vector<const Source*> sources;  ///< They are asked for a load's files before the built-in sources.
};

}  // namespace upsert
