// The split step: each record becomes a row of stored values in the partition of its key's hash, or a bad row.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/plan/file_traits.h"
#include "core/rows/bad_rows.h"
#include "dialects/common/dialect.h"
#include "workers/steps/lost_ids.h"
#include "workers/steps/row_builder.h"
#include "workers/steps/step_context.h"

namespace upsert {

/// A file's rows in their partitions, and the records that were found bad on the way there.
struct Split {
  Partitions partitions;
  SpoolRuns bad_rows;
  std::uint64_t rejects = 0;
  std::uint64_t skipped = 0;
  /// Rejected records whose key could not be read, and which so have no placeholder.
  std::uint64_t unreadable_keys = 0;
  std::uint64_t trimmed = 0;  ///< Cells whose outer spaces were trimmed, except those left for the match to count.
  std::vector<std::uint64_t> rounded;  ///< For each column, the cells that it has rounded.
  bool gave_up = false;                ///< So many values were refused that the rest were not converted.
  FileTraits traits;
  std::uint64_t good_rows = 0;  ///< The records that `traits.presence` describes.

  /// Takes in the split of other records of the same load.
  void add(const Split& other);
};

/// What the split looks out for in one file's records, apart from their values.
struct FileWatch {
  /// The file's header, which is a bad row if it comes again. Empty if a record could well be equal to it.
  std::vector<std::string> header;
  std::vector<std::size_t> unnamed_fields;
  bool is_whole = false;               ///< The file is known not to be cut.
  Setting<std::uint64_t> totals_line;  ///< As in its Reading.
};

/// What the split has seen in some consecutive records of one file.
struct FileNotes {
  std::uint64_t first_record = 0;  ///< The records' numbers start here.
  std::uint64_t records = 0;
  std::uint64_t markers = 0;
  std::uint64_t empty_lists = 0;
  std::vector<std::size_t> unnamed_with_values;
  std::vector<CutCell> cut_cells;
  bool ends_like_total = false;  ///< This raises the question of the `totals_line`, if the file ends here.
  bool may_be_cut = false;
  bool may_have_blank_rows = false;

  /// Call it after the last of the records.
  void note_end(const RecordSource& source) {
    may_be_cut = source.may_be_cut();
    may_have_blank_rows = source.may_have_blank_rows();
  }
};

/// Asks the server for the stored forms, ids and keys of `rows` that only it can compute, and partitions the rows.
struct Normalise {
  using Reply = Split;
  Plan plan;
  SpoolRuns rows;
  std::uint64_t max_traced_refusals = 0;  ///< As in a Write.
  LostIds lost_ids;
  /// For each column, the natural keys and ids of rows that a read-only run pretends to have added.
  std::vector<SpoolRuns> pending_ids;
};

/// Values that the server refuses become bad rows.
Split normalise(const StepContext& context, Database& database, const Normalise& request);

/// Takes some or all of a load's records, in file order. If the plan needs the server, the rows have no keys yet, and
/// must go through `normalise`.
class Splitter {
 public:
  Splitter(const Plan& plan, Spool& spool)
      : builder_(plan),
        partitioner_(spool, plan.fan_out),
        bad_rows_(spool),
        appends_(plan.rules.appends()),
        keeps_placeholders_(plan.rules.keeps_placeholders()) {}

  /// It must be told how to read the records.
  RowBuilder& builder() { return builder_; }

  /// Adds the record that follows those in `notes`. Returns false, and adds nothing, if the builder has questions.
  [[nodiscard]] bool add(const Record& record, const FieldRoutes& fields, const FileWatch& watch, FileNotes& notes);

  /// Sets only those of the result's traits that the cells show. The file's reader must set the others.
  Split finish();

 private:
  bool add(std::uint64_t number, const Record& record, const FieldRoutes& fields);
  RowBuilder builder_;
  Partitioner partitioner_;
  BadRowWriter bad_rows_;
  bool appends_;  ///< A good record is then an insert from the start.
  bool keeps_placeholders_;
  Split split_;
  Row row_;
  Bytes order_;
};

}  // namespace upsert
