// What a client gives the engine beside the options. The engine itself never prints, handles no signal, and knows
// nothing of how the client spells an option.
#pragma once

#include <boost/json/fwd.hpp>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/base/cancellation.h"
#include "core/values/table.h"
#include "sources/source.h"

namespace upsert {

struct Report;

/// Receives a run's events. This base class ignores them. An exception from an event fails the run, so `ended` must
/// throw none. Problems still name options by their marks.
class Observer {
 public:
  virtual ~Observer() = default;

  /// Called often. `doing` names the current step on `table`, `rows` counts the rows done so far, and `share` is the
  /// fraction done, if known.
  virtual void progress(std::string_view /*table*/, std::string_view /*doing*/, std::uint64_t /*rows*/,
                        std::optional<double> /*share*/) {}

  /// An attempt has locked its `tables`. Whatever an earlier attempt has told is void.
  virtual void began(std::span<const std::optional<Table>> /*tables*/) {}
  /// One of the bad rows that are about to fail the run, or of a replay's conflicts, even if it skips them. The report
  /// lists only the first.
  virtual void refused(const Problem& /*problem*/) {}
  /// A record, as the rejects file has it, has been set aside for these `problems`.
  virtual void rejected(const boost::json::object& /*record*/, std::span<const Problem> /*problems*/) {}
  /// Until this has returned, the run has not changed the database.
  virtual void committing() {}
  virtual void ended(const Report& /*report*/) {}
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
