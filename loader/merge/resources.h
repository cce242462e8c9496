// How much of the machine a run may use.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>

#include "loader/options/options.h"

namespace upsert {

/// The tightest limits on this process's control group and those above it, under either version of cgroups.
struct CgroupLimits {
  std::optional<std::size_t> cores;
  std::optional<std::uint64_t> memory;

  /// `root` replaces `/` in the paths that are read, for tests.
  static CgroupLimits read(const std::filesystem::path& root = "/");
};

struct Resources {
  std::size_t workers = 1;
  std::uint64_t memory = 0;

  /// What `run` asks for, or else what suits the machine and `input_bytes` of files. If the database
  /// `has_server`, the workers that read the table mostly wait for it, so there is one more worker than cores.
  static Resources choose(const RunOptions& run, std::uint64_t input_bytes, bool has_server,
                          const CgroupLimits& limits = CgroupLimits::read());
};

}  // namespace upsert
