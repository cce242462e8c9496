// How a run tells of its progress. The coordinator never prints.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace upsert {

/// On its own, it shows nothing.
class Observer {
 public:
  virtual ~Observer() = default;

  /// The run is `doing` something to `table`, and is through `rows` rows: a `share` of all, if that is known.
  /// It is called often.
  virtual void progress(std::string_view /*table*/, std::string_view /*doing*/, std::uint64_t /*rows*/,
                        std::optional<double> /*share*/) {}
};

}  // namespace upsert
