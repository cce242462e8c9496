#include "loader/changes/changes_writer.h"

#include <algorithm>
#include <cmath>
#include <set>

#include "core/interrupt.h"
#include "core/meaning.h"
#include "core/sorter.h"
#include "core/text.h"
#include "loader/changes/header.h"
#include "loader/formats/json/json_text.h"

namespace upsert {
namespace {

constexpr std::size_t kChangesWriteSize = 256U << 10U;

/// What JSON has no plain form for goes in an object that names its kind.
void append_tagged(Bytes& out, std::string_view tag, const Value& value) {
  out.append("{\"");
  out.append(tag);
  out.append("\":");
  append_json_string(out, to_text(value));
  out.push_back('}');
}

/// The kind survives too, since one SQLite column may hold 7, 7.0 and '7'.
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

Identity identity_of(const Merge& merge) {
  if (merge.plan().mode == Mode::Append) return Identity::None;
  if (merge.plan().keyless) return Identity::Values;
  return merge.plan().multiple_matches ? Identity::SharedKey : Identity::Key;
}

/// The columns that an insert is sure to leave NULL. Recording them lets an undo see that someone has filled one since.
std::vector<std::string> left_null(const Plan& plan) {
  std::set<std::string_view> planned;
  for (const PlanColumn& column : plan.columns) planned.insert(column.name());
  std::vector<std::string> names;
  for (const Column& column : plan.table.columns) {
    if (plan.table.plain && !column.has_default && !column.generated && !planned.contains(column.name)) {
      names.push_back(column.name);
    }
  }
  return names;
}

Section section_of(const RecordedLoad& load) {
  const Plan& plan = load.merge->plan();
  Section section{.table = plan.table.name,
                  .identity = identity_of(*load.merge),
                  .timezone = plan.timezone,
                  .cascade = load.cascade,
                  .made = *load.made,
                  .files = load.files,
                  .digests = load.digests,
                  .changes = load.merge->written().rows()};
  for (const PlanColumn& column : plan.columns) {
    const bool is_key = section.key.size() < plan.key_size;
    (is_key ? section.key : section.columns).push_back(column.name());
    if (!plan.table.plain && column.role.updated && !column.role.compared) {
      section.unsure.push_back(column.name());
    } else if (!is_key && column.presence == Presence::Always) {
      section.always.push_back(column.name());
    }
    if (const Value value = decode_cell(column.constant); column.scoped) {
      section.scope.emplace_back(column.name(), value.is_null() ? std::nullopt : std::optional(to_text(value)));
    }
  }
  std::ranges::copy(left_null(plan), std::back_inserter(section.columns));
  return section;
}

class LineWriter {
 public:
  LineWriter(const Plan& plan, Bytes& out) : plan_(&plan), out_(&out) {
    const auto label = [](std::string_view name) {
      Bytes text;
      append_json_string(text, name);
      return std::string(text.view());
    };
    table_ = label(plan.table.name);
    for (const PlanColumn& column : plan.columns) labels_.push_back(label(column.name()) + ':');
    for (const std::string& name : left_null(plan)) nulls_ += label(name) + ":null,";
  }

  void append(Operation operation, const Row& row) {
    decode_cells(row.before, before_);
    decode_cells(row.cells, after_);
    out_->append(R"({"op":")");
    out_->append(name_of(row.record == 0 ? Operation::Delete : operation));
    out_->append(R"(","table":)");
    out_->append(table_);
    out_->append(",\"key\":{");
    for (std::size_t i = 0; i < plan_->key_size; ++i) append_member(i, (before_.empty() ? after_ : before_)[i]);
    close_object();
    append_side(",\"before\":", before_, operation);
    append_side(",\"after\":", after_, operation);
    if (row.copies > 0) {
      out_->append(",\"copies\":");
      out_->append(std::to_string(row.copies));
    }
    out_->append("}\n");
  }

 private:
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
          (operation != Operation::Update || column.presence != Presence::Never || before_[i] != after_[i])) {
        append_member(i, values[i]);
      }
    }
    if (operation == Operation::Insert) out_->append(nulls_);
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
  Bytes* out_;
  std::string table_;
  std::vector<std::string> labels_;
  std::string nulls_;
  std::vector<Value> before_;
  std::vector<Value> after_;
};

}  // namespace

void write_changes(const File& file, Transaction& transaction, std::span<const RecordedLoad> loads) {
  std::vector<Section> sections(loads.size());
  std::ranges::transform(loads, sections.begin(), section_of);
  Bytes out;
  out.append(format_header(transaction.report(), transaction.options().intent, sections) + '\n');
  for (const RecordedLoad& load : loads) {
    LineWriter lines(load.merge->plan(), out);
    for (const Operation operation : kOperations) {
      for (MergeReader rows(transaction.pool().spool(), load.merge->written()[operation]);
           const Row* row = rows.next();) {
        lines.append(operation, *row);
        if (out.size() < kChangesWriteSize) continue;
        file.write(out.view());
        out.clear();
        throw_if_interrupted();
      }
    }
  }
  file.write(out.view());
}

}  // namespace upsert
