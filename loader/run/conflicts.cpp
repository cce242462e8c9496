#include "loader/run/conflicts.h"

#include <cstdint>
#include <optional>
#include <utility>
#include <vector>

#include "core/base/text.h"
#include "core/rows/bad_rows.h"

namespace upsert {

void review_conflicts(Transaction& transaction, const Merge& merge, const FileFeed& file, const FileFeed& base,
                      bool skips) {
  constexpr std::size_t kMostSkipsTold = 1000;  // Each is somebody's work, which they may want to do again.
  const Hint hint = skips ? Hint() : offer({"skip-conflicts"}, "{} would leave such rows as they are, and do the rest");
  std::vector<Problem> first;
  std::uint64_t count = 0;
  const auto list = [&](const SpoolRuns& conflicts, const FileFeed& feed) {
    for (BadRowReader rows(merge.spool(), conflicts); const std::optional<BadRow> row = rows.next(); ++count) {
      Problem problem = feed.locate(row->record, row->problem);
      problem.code = skips ? "conflict-skipped"_code : "conflict"_code;
      problem.message.insert(0, skips ? "skipped a conflict at " : "conflict at ");
      problem.hint = hint;
      transaction.observer().refused(problem);
      if (count < (skips ? kMostSkipsTold : ManyProblems::kListed)) first.push_back(std::move(problem));
    }
  };
  list(merge.matched().conflicts, file);
  list(merge.matched().base_conflicts, base);
  if (count > 0 && !skips) throw ManyProblems(ErrorKind::Guard, std::move(first), count, file.records());
  Notices& notices = transaction.report().notices;
  notices.insert(notices.end(), first.begin(), first.end());
  if (count > first.size())
    notices.push_back({"conflict-skipped"_code, "skipped " + counted(count - first.size(), "more conflict")});
}

}  // namespace upsert
