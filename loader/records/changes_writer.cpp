#include "loader/records/changes_writer.h"

#include <fcntl.h>

#include <algorithm>
#include <cmath>

#include "core/base/cancellation.h"
#include "core/base/json_text.h"
#include "core/base/text.h"
#include "core/rows/sorter.h"
#include "core/values/comparer.h"
#include "loader/records/changes_header.h"

namespace upsert {
namespace {

constexpr std::size_t kChangesWriteSize = 256U << 10U;

/// A value that JSON cannot express directly is wrapped in an object that names its kind.
void append_tagged(Bytes& out, std::string_view tag, const Value& value) {
  out.append("{\"");
  out.append(tag);
  out.append("\":");
  append_json_string(out, to_text(value));
  out.push_back('}');
}

/// Preserves the value's kind too, since one SQLite column may hold 7, 7.0 and '7'.
void append_exact(Bytes& out, const Value& value) {
  using enum Value::Kind;
  const std::size_t start = out.size();
  switch (value.kind) {
    case Absent:
    case Null: out.append("null"); break;
    case Integer:
    case Boolean: append_text(out, value); break;
    case Real:
      if (!std::isfinite(value.as_real())) {
        append_tagged(out, "real", value);
        break;
      }
      append_text(out, value);
      if (out.view().find_first_of(".e", start) == std::string_view::npos) out.append(".0");
      break;
    case Text:
      is_utf8(value.bytes) ? append_json_string(out, value.bytes)
                           : append_tagged(out, "text", Value::blob(value.bytes));
      break;
    case Blob: append_tagged(out, "bytes", value); break;
    default:
      out.push_back('"');
      append_text(out, value);
      out.push_back('"');
  }
}

Section section_of(const RecordedLoad& load) {
  Section section = load.recording->section();
  section.cascade = load.cascade;
  section.made = *load.made;
  section.delivery = load.delivery;
  return section;
}

/// Puts `changes` in the order in which a person reads them, which is that of a preview.
SpoolRuns in_reading_order(Pool& pool, const Plan& plan, const SpoolRuns& changes) {
  Sorter sorter(pool.spool(), pool.budget().sorter);
  std::vector<Value> before;
  Bytes order;
  std::uint64_t position = 0;
  for (MergeReader rows(pool.spool(), changes); const Row* next = rows.next();) {
    Row change = *next;
    if (change.is_delete()) decode_cells(change.before, before);
    order.clear();
    order.push_back(change.is_delete() ? 1 : 0);
    append_preview_order(order, plan, change, before);
    order.append_big_endian(++position);
    change.key = order.view();
    sorter.add(change);
    if (position % Feed::kRecordsPerReport == 0) throw_if_cancelled();
  }
  return sorter.finish();
}

class LineWriter {
 public:
  LineWriter(const Plan& plan, const Presences& presence, Bytes& out) : plan_(&plan), presence_(&presence), out_(&out) {
    const auto label = [](std::string_view name) {
      Bytes text;
      append_json_string(text, name);
      return std::string(text.view());
    };
    table_ = label(plan.table.name);
    for (const PlanColumn& column : plan.columns) labels_.push_back(label(column.name()) + ':');
  }

  void append(Operation operation, const Row& row) {
    decode_cells(row.before, before_);
    decode_cells(row.cells, after_);
    if (operation == Operation::Insert) after_.resize(plan_->columns.size());
    out_->append(R"({"op":")");
    out_->append(name_of(reported_operation(row)));
    out_->append(R"(","table":)");
    out_->append(table_);
    out_->append(",\"key\":{");
    for (std::size_t i = 0; i < plan_->key_size; ++i) {
      const Value& part = (before_.empty() ? after_ : before_)[i];
      if (!part.is_absent() || !plan_->generated_id || i != plan_->generated_id->column) append_member(i, part);
    }
    close_object();
    append_side(",\"before\":", before_, operation);
    append_side(",\"after\":", after_, operation);
    append_count(",\"copies\":", row.copies);
    append_count(",\"line\":", row.line);
    out_->append("}\n");
  }

 private:
  void append_count(std::string_view label, std::uint64_t count) {
    if (count == 0) return;
    out_->append(label);
    append_text(*out_, Value::integer(static_cast<std::int64_t>(count)));
  }

  void append_side(std::string_view label, std::span<const Value> values, Operation operation) {
    out_->append(label);
    if (values.empty()) {
      out_->append("null");
      return;
    }
    out_->push_back('{');
    for (std::size_t i = plan_->key_size; i < values.size(); ++i) {
      const PlanColumn& column = plan_->columns[i];
      const bool is_known =
          !values[i].is_absent() || (plan_->table.plain && !column.column.has_default && !column.column.generated);
      if (is_known &&
          (operation != Operation::Update || (*presence_)[i] != Presence::Never || before_[i] != after_[i])) {
        append_member(i, values[i]);
      }
    }

    close_object();
  }

  void append_member(std::size_t column, const Value& value) {
    out_->append(labels_[column]);
    append_exact(*out_, presentable(plan_->columns[column].type(), value));
    out_->push_back(',');
  }

  void close_object() {
    if (out_->view().ends_with(',')) out_->truncate(out_->size() - 1);
    out_->push_back('}');
  }

  const Plan* plan_;
  const Presences* presence_;
  Bytes* out_;
  std::string table_;
  std::vector<std::string> labels_;

  std::vector<Value> before_;
  std::vector<Value> after_;
};

}  // namespace

void write_changes(const File& file, Transaction& transaction, std::span<const RecordedLoad> loads) {
  ChangesHeader header{.is_preview = transaction.options().intent != Intent::Commit,
                       .started = transaction.report().started_text(),
                       .database = transaction.report().database,
                       .identity = transaction.ask(Identify{})};
  std::ranges::transform(loads, std::back_inserter(header.sections), section_of);
  Bytes out;
  out.append(format_header(header) + '\n');
  for (const RecordedLoad& load : loads) {
    LineWriter lines(load.recording->plan(), load.recording->presence(), out);
    for (const Operation operation : kOperations) {
      const SpoolRuns changes =
          in_reading_order(transaction.pool(), load.recording->plan(), load.recording->changes()[operation]);
      for (MergeReader rows(transaction.pool().spool(), changes); const Row* row = rows.next();) {
        lines.append(operation, *row);
        if (out.size() < kChangesWriteSize) continue;
        file.write(out.view());
        out.clear();
        throw_if_cancelled();
      }
    }
  }
  file.write(out.view());
}

void share_changes(Transaction& transaction, std::span<const RecordedLoad> loads) {
  const std::optional<int> descriptor = transaction.options().changes_descriptor;
  if (!descriptor) return;
  const File file(::fcntl(*descriptor, F_DUPFD_CLOEXEC, 0), "the run's changes");
  file.clear();
  write_changes(file, transaction, loads);
}

}  // namespace upsert
