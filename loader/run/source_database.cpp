#include "loader/run/source_database.h"

#include <fmt/format.h>

#include <algorithm>

#include "core/base/cancellation.h"
#include "core/base/text.h"
#include "dialects/registry.h"
#include "formats/common/output.h"
#include "formats/typed/frames.h"
#include "formats/typed/writer.h"
#include "loader/options/users_sql.h"
#include "loader/planning/column_names.h"
#include "loader/run/side_reading.h"
#include "loader/run/value_census.h"

namespace upsert {
namespace {

/// The cell's text lives until `scratch` is next used.
Cell cell_of_value(const ColumnType& type, const Value& value, Bytes& scratch) {
  using enum Value::Kind;
  Cell::Kind kind = Cell::Kind::Number;
  switch (value.kind) {
    case Absent:
    case Null: return {Cell::Kind::Null};
    case Text: return {Cell::Kind::Quoted, value.bytes};
    case Blob: return {Cell::Kind::Binary, value.bytes};
    case Decimal: return {Cell::Kind::Number, value.bytes};
    case Boolean: kind = Cell::Kind::Boolean; break;
    case Date:
    case Timestamp:
    case Instant: kind = Cell::Kind::Time; break;
    case Real: kind = Cell::Kind::Float; break;
    case Integer: break;
  }
  scratch.clear();
  append_text(scratch, value.kind == Real ? as_shown(type, value) : value);
  return {kind, scratch.view()};
}

class SourceCopier {
 public:
  SourceCopier(const LoadOptions& load, const RunOptions& run, std::string name)
      : load_(&load), name_(std::move(name)), makes_columns_(load.create || load.add_columns) {
    if (load.from_query) query_ = parse_users_sql("from-query", *load.from_query, run.variables);
  }

  void read(Transaction& transaction) {
    spec_ = {.table = begin(transaction)};
    origin_ = {transaction.ask(Identify{}), query_ ? "" : spec_.table.id, query_ || spec_.table.hides_defaults};
    spec_.table.address.clear();
    std::vector<std::string> names;
    names.reserve(spec_.table.columns.size());
    for (const Column& column : spec_.table.columns) names.push_back(column.name);
    for (const Column& column : spec_.table.columns) {  // A role need not be allowed to read what is ignored.
      if (query_ || !target_names(*load_, column.name, names).empty()) spec_.columns.push_back(column);
    }
    notices_.clear();
    if (!query_) note_unmatched("`ignore`"_msg, ignored_names(*load_, names), names, notices_);
    if (spec_.columns.empty()) throw setup_error("no-column"_code, "no column is left to read");
    censuses_.clear();
    for (const Column& column : spec_.columns) censuses_.emplace_back(column.type);
    file_.clear();
    copy_rows(transaction);
    // The types have the same length whatever they are, and only now are they known.
    file_.write_at(sizeof(typed::FrameHead::Encoded), typed::encode_fields(fields()).view());
  }

  const SourceOrigin& origin() const { return origin_; }
  const Notices& notices() const { return notices_; }
  bool may_lack_rows() const { return spec_.table.hides_rows; }
  const std::vector<Column>& columns() const { return spec_.columns; }
  std::shared_ptr<const File> file() const { return std::make_shared<File>(file_.duplicate(name_)); }

  std::vector<Column> models() const {
    std::vector<Column> models;
    const std::vector<std::string> names = names_of(fields());
    for (std::size_t i = 0; makes_columns_ && i < names.size(); ++i) {
      const Column& own = spec_.columns[i];
      for (const std::string& name : target_names(*load_, own.name, names)) {
        const auto states_type = [&](const auto& each) { return loose_name(each.first) == loose_name(name); };
        if (std::ranges::any_of(load_->types, states_type)) continue;
        // Values that do not fit their column's declared type are kept as they are only by a column with none.
        models.push_back({.name = std::string(trim(name)),
                          .type = own.type,
                          .equality = own.odd_collation.empty() ? own.equality : Equality::Exact,
                          .declared = censuses_[i].fits_source() ? own.declared : "",
                          .base_type = own.base_type});
      }
    }
    return models;
  }

 private:
  Table begin(Transaction& transaction) const {
    if (query_) {
      transaction.lock_and_begin({});
      return transaction.ask(OpenQuery{*query_});
    }
    const std::string& name = load_->from_table.value();
    transaction.lock_and_begin({{name, false, [](const Table&) { return Lock::None; }}});
    return transaction.describe_existing(name);
  }

  std::vector<Field> fields() const {
    std::vector<Field> fields;
    fields.reserve(censuses_.size());
    for (const Column& column : spec_.columns) fields.push_back({column.name, censuses_[fields.size()].result()});
    return fields;
  }

  void copy_rows(Transaction& transaction) {
    TypedWriter writer(file_, fields());
    Bytes scratch;
    const auto copy = [&](std::span<const Value> row) {
      for (std::size_t i = 0; i < row.size(); ++i) {
        if (makes_columns_) censuses_[i].add(row[i]);
        writer.add(cell_of_value(spec_.columns[i].type, row[i], scratch));
      }
      writer.end_record();
    };
    transaction.scan(spec_, copy, [&](std::uint64_t rows) {
      transaction.observer().progress(load_->table, "reading the source", rows, std::nullopt);
    });
    writer.finish();
  }

  const LoadOptions* load_;
  std::string name_;
  bool makes_columns_;
  std::optional<UserStatement> query_;
  SourceOrigin origin_;
  ScanSpec spec_;
  std::vector<ValueCensus> censuses_;  ///< For each of the spec's columns.
  Notices notices_;
  File file_ = File::temporary();
};

/// Tells of what the copy may lack.
void check_source(const SourceCopier& copier, const LoadOptions& load, const std::string& name, Notices& notices) {
  if (copier.may_lack_rows() && load.rules().deletes_missing_rows() && !load.max_deletes) {
    throw Failure(ErrorKind::Guard,
                  Problem{"hidden-rows"_code,
                          "row security may hide some of its rows, and a sync would delete those",
                          {"read it as a role that sees every row",
                           offer(any_value("max-deletes"), "if this role's rows are all that is wanted, give {}")},
                          name});
  }
  notices.insert(notices.end(), copier.notices().begin(), copier.notices().end());
  if (copier.may_lack_rows())
    notices.push_back({"hidden-rows"_code, "row security may hide some of its rows", {}, name});
  for (const Column& column : copier.columns()) {
    if (!column.type.names_large_objects) continue;
    notices.push_back(
        {"large-objects"_code,
         fmt::format("column {} may name large objects, of which only the numbers are copied", in_quotes(column.name)),
         "for their contents, select lo_get of the column in a query", name});
  }
}

DatabaseInfo describe_source(const std::string& database) try {
  return describe_database(database);
} catch (const Failure& failure) {
  throw Failure(failure.kind(), about("`from-db`"_msg, failure.problem()));
}

}  // namespace

SourceCopy copy_source_database(const LoadOptions& load, const RunOptions& run, const Context& context,
                                Notices& notices) {
  const DatabaseInfo source = describe_source(load.from_db.value());
  const std::string name = fmt::format("{}{}{}", load.from_table ? "table " + *load.from_table : "the query",
                                       source.own_name.empty() ? "" : " of ", source.own_name);
  SourceCopier copier(load, run, name);
  try {
    read_aside(*load.from_db, run, {}, context, [&](Transaction& transaction) { copier.read(transaction); });
  } catch (const Failure& failure) {
    throw_if_cancelled();
    Problem problem = about(load.from_query ? "`from-query`"_msg : "`from-db`"_msg, failure.problem());
    // The hints about rights, and about making what is missing, are meant for a target.
    if (problem.code == "no-permission"_code) problem.hint = {};
    problem.hint.keep_to([](std::string_view option) { return option != "create" && option != "table"; });
    throw Failure(failure.kind(), std::move(problem));
  }
  check_source(copier, load, name, notices);
  Part part({name}, {source.path, copier.file()});
  part.source_columns = copier.columns();
  const bool is_same_dialect = source.dialect == describe_database(run.database).dialect;
  return {std::move(part), is_same_dialect ? copier.models() : std::vector<Column>(), copier.origin()};
}

}  // namespace upsert
