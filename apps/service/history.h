// What the service remembers: recent reports in memory, and the changes of recent dry runs in nameless files.
#pragma once

#include <cstdint>
#include <deque>
#include <string>
#include <string_view>

#include "apps/service/run_result.h"
#include "core/base/file.h"

namespace upsert {

/// Reports and previews are each bounded in count and in bytes, and the oldest are dropped first. A returned pointer is
/// valid until the history next changes. A lookup returns null for an unknown id.
class History {
 public:
  static constexpr std::size_t kMostReports = 100;
  static constexpr std::uint64_t kMostReportBytes = 64U << 20U;
  static constexpr std::size_t kMostPreviews = 20;

  struct KeptReport {
    std::string id;
    std::string json;
    std::string html;

    std::uint64_t size() const { return json.size() + html.size(); }
  };

  struct KeptPreview {
    std::string id;
    std::string load;
    File changes;

    std::uint64_t size() const { return changes.size(); }
  };

  explicit History(std::uint64_t most_preview_bytes) : most_preview_bytes_(most_preview_bytes) {}

  /// The newest report is always kept, however large it is.
  void add_report(KeptReport report);
  const KeptReport* find_report(std::string_view id) const;
  /// All kept reports as a JSON array, newest first.
  std::string reports_json() const;

  /// A preview that exceeds the byte limit on its own is not kept, and evicts no other preview.
  void add_preview(KeptPreview preview);
  const KeptPreview* find_preview(std::string_view id) const;
  void drop_preview(std::string_view id);

 private:
  std::uint64_t most_preview_bytes_;
  std::deque<KeptReport> reports_;
  std::deque<KeptPreview> previews_;
};

}  // namespace upsert
