#include "apps/service/history.h"

#include <algorithm>

namespace upsert {
namespace {

template <typename Kept>
void keep_newest(std::deque<Kept>& all, Kept newest, std::size_t most, std::uint64_t most_bytes) {
  std::uint64_t bytes = newest.size();
  std::size_t staying = 0;
  for (; staying < std::min(all.size(), most - 1); ++staying) {
    bytes += all[staying].size();
    if (bytes > most_bytes) break;
  }
  while (all.size() > staying) all.pop_back();
  all.push_front(std::move(newest));
}

template <typename Kept>
const Kept* find_by_id(const std::deque<Kept>& all, std::string_view id) {
  const auto found = std::ranges::find(all, id, &Kept::id);
  return found == all.end() ? nullptr : &*found;
}

}  // namespace

void History::add_report(KeptReport report) {
  keep_newest(reports_, std::move(report), kMostReports, kMostReportBytes);
}

const History::KeptReport* History::find_report(std::string_view id) const { return find_by_id(reports_, id); }

std::string History::reports_json() const {
  std::string list;
  for (const KeptReport& report : reports_) list.append(list.empty() ? "" : ",").append(report.json);
  return "[" + list + "]";
}

void History::add_preview(KeptPreview preview) {
  if (preview.size() <= most_preview_bytes_) {
    keep_newest(previews_, std::move(preview), kMostPreviews, most_preview_bytes_);
  }
}

const History::KeptPreview* History::find_preview(std::string_view id) const { return find_by_id(previews_, id); }

void History::drop_preview(std::string_view id) {
  std::erase_if(previews_, [&](const KeptPreview& preview) { return preview.id == id; });
}

}  // namespace upsert
