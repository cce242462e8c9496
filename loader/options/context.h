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

/// Receives a run's events. This base class ignores them.
class Observer {
 public:
  virtual ~Observer() = default;

  /// Called often. `doing` names the current step on `table`, `rows` counts the rows done so far, and `share` is the
  /// fraction done, if known.
  virtual void progress(std::string_view /*table*/, std::string_view /*doing*/, std::uint64_t /*rows*/,
                        std::optional<double> /*share*/) {}
};

/// The observer and the sources must outlive the run.
struct Context {
  Observer& observer;
  Cancellation cancellation;
  /// An executable that calls `run_worker`, from the same build as the caller. With none, the workers are forked, which
  /// is faster, but suits only a process that has no threads and no database connections of its own.
  std::optional<std::string> worker_path;
  OptionSpelling spell_option;
  std::vector<const Source*> sources;  ///< Tried before the built-in sources to find a load's files.
};

}  // namespace upsert
