#include "workers/steps/partitions.h"

#include <fmt/format.h>

#include <algorithm>
#include <boost/json/parse.hpp>
#include <boost/unordered/unordered_flat_map.hpp>
#include <cmath>

#include "core/base/problem.h"
#include "core/base/text.h"
#include "core/plan/key.h"
#include "core/plan/plan.h"
#include "core/rows/literals.h"
#include "core/values/decimal.h"
#include "core/values/number_spelling.h"
#include "workers/steps/key_index.h"
#include "workers/steps/lossy_dumps.h"

namespace upsert {
namespace {

/// Whether `text` is how a dump would write `stored`.
bool spells(const ColumnType& type, std::string_view text, const Value& stored, bool may_round) {
  if (!stored.has_content()) return false;
  if (stored.kind == Value::Kind::Real) {
    if (const auto number = std::isinf(stored.as_real()) ? Decimal::parse(text) : std::nullopt) {
      // SQLite's shell writes an infinity as a number that no double can hold, such as 1e999.
      return number->magnitude() > std::numeric_limits<double>::max_exponent10 + 1 &&
             text.starts_with('-') == (stored.as_real() < 0);
    }
    const std::optional<double> real = parse_double(text);
    return real && (*real == stored.as_real() || (may_round && is_rounding_of(Value::real(*real), stored)));
  }
  if (!stored.has_bytes()) return text == to_text(stored) || text == to_text(stored) + ".0";
  if (stored.bytes == (type.padded ? without_trailing_spaces(text) : text)) return true;
  if (stored.kind == Value::Kind::Blob) return text == to_text(stored);
  if (!type.is_json || !stored.bytes.starts_with('"')) return false;
  boost::system::error_code error;
  const boost::json::value string = boost::json::parse(stored.bytes, error);
  return !error && string.get_string() == text;
}

bool has_outer_spaces(const Literal& literal) {
  return literal.problem.empty() && trim(literal.text).size() != literal.text.size();
}

class LiteralResolver {
 public:
  /// With no `bad_rows`, it finds no fault and needs no `result`.
  LiteralResolver(const StepContext& context, const Plan& plan, const FileTraits& traits, BadRowWriter* bad_rows,
                  Matched* result)
      : context_(&context),
        plan_(&plan),
        traits_(&traits),
        bad_rows_(bad_rows),
        result_(result),
        comparer_(plan.timezone),
        first_spellings_(context.budget.partition) {}

  SpoolRuns resolve(const SpoolRuns& records, const SpoolRuns& stored) {
    for (SpoolReader rows(context_->spool, records); const Row* record = rows.next();) note(*record);
    if (groups_.empty()) return records;
    for (SpoolReader rows(context_->spool, stored); const Row* row = rows.next();) keep(*row);
    first_spellings_.reset({});
    SpoolWriter resolved(context_->spool);
    for (RecordReader rows(context_->spool, records); const Row* record = rows.next();) {
      Row row = *record;
      const auto group = groups_.find(row.hash);
      if (group == groups_.end() || resolve(row, group->second)) resolved.add(row);
    }
    return resolved.finish();
  }

 private:
  /// A key has the same hash whether it is read literally or converted, so a group holds the rows of one hash.
  struct Group {
    std::size_t last_row = 0;  ///< An index into `kept_` plus one, or 0.
    bool has_trimmed_key = false;
  };
  struct KeptRow {
    std::size_t offset = 0;
    std::size_t previous = 0;  ///< As `Group::last_row`.
  };

  bool is_key(const Literal& literal) const { return literal.column < plan_->key_size; }
  Row kept_row(std::size_t number) const { return row_at(kept_bytes_.view().data() + kept_[number - 1].offset); }

  void note(const Row& record) {
    if (record.literals.empty()) return;
    decode_literals(record, literals_);
    groups_[record.hash].has_trimmed_key |=
        std::ranges::any_of(literals_, [&](const Literal& each) { return is_key(each) && has_outer_spaces(each); });
  }

  void keep(const Row& stored) {
    const auto group = groups_.find(stored.hash);
    if (group == groups_.end()) return;
    std::size_t& last = group->second.last_row;
    for (std::size_t number = last; number != 0; number = kept_[number - 1].previous) {
      const Row kept = kept_row(number);
      // A key's current version comes after its closed ones, and the row that is kept last is found first.
      if (kept.key == stored.key && (kept.kind != RowKind::Closed || stored.kind == RowKind::Closed)) return;
    }
    kept_.push_back({kept_bytes_.size(), last});
    last = kept_.size();
    append_row(kept_bytes_, stored);
  }

  /// Rewrites `record`, and returns whether it goes on to the match.
  bool resolve(Row& record, const Group& group) {
    decode_literals(record, literals_);
    decode_cells(record.cells, values_);
    record.literals = {};
    const std::string written_key = group.has_trimmed_key ? key_as_written() : "";
    if (const std::optional<Row> stored = find_row(record, group)) {
      record.key = stored->key;
      adopt_stored_values(*stored);
      record.cells = encode_cells(cells_, values_);
    }
    if (bad_rows_ == nullptr) {
      unresolved_.clear();
      for (const Literal& literal : literals_) literal.append_to(unresolved_);
      record.literals = unresolved_.view();
      return true;
    }
    if (record.kind == RowKind::Placeholder) return true;

    bool has_problems = false;
    bool key_is_bad = false;
    for (const Literal& literal : literals_) {
      if (literal.problem.empty()) continue;
      const std::size_t column = literal.column == Literal::kWholeRecord ? 0 : literal.column;
      Problem problem = decode_problem(literal.problem);
      problem.line = record.line;
      bad_rows_->add(record.record, problem);
      has_problems = true;
      key_is_bad |= column < plan_->key_size;
    }
    if (!has_problems && (!group.has_trimmed_key || plan_->keyless || check_spaces(record, written_key))) {
      result_->trimmed += static_cast<std::uint64_t>(std::ranges::count_if(literals_, [&](const Literal& each) {
        return has_outer_spaces(each) && may_look_alike(plan_->columns[each.column].type());
      }));
      return true;
    }
    ++result_->counts.rejects;
    result_->unreadable_keys += key_is_bad ? 1 : 0;
    record.kind = RowKind::Placeholder;
    return !key_is_bad && plan_->rules.keeps_placeholders();
  }

  /// The key's literals that have outer spaces which their columns do not ignore.
  std::string key_as_written() {
    Bytes written;
    for (const Literal& literal : literals_) {
      if (!is_key(literal) || !has_outer_spaces(literal)) continue;
      if (const ColumnType& type = plan_->columns[literal.column].type(); type.stores.any_kind && !may_look_alike(type))
        continue;
      if (!is_same_key(literal.column, Value::text(literal.text), values_[literal.column])) literal.append_to(written);
    }
    return std::string(written.view());
  }

  bool is_same_key(std::size_t column, const Value& one, const Value& other) {
    const Column& described = plan_->columns[column].column;
    return one == other || key_part(comparer_, described, one) == key_part(comparer_, described, other);
  }

  bool is_stored(const Literal& literal) {
    const Value& stored = stored_[literal.column];
    return spells(plan_->columns[literal.column].type(), literal.text, stored, !is_key(literal) || plan_->keyless) ||
           (is_key(literal) ? is_same_key(literal.column, Value::text(literal.text), stored)
                            : is_dump_of(plan_->columns[literal.column], *traits_, Value::text(literal.text), stored));
  }

  /// The stored row that has the record's key. Of several, the one that matches the most key cells literally wins.
  std::optional<Row> find_row(const Row& record, const Group& group) {
    std::optional<Row> best;
    std::size_t most_literal = 0;
    const bool key_has_literals = std::ranges::any_of(literals_, [&](const Literal& each) { return is_key(each); });
    for (std::size_t number = group.last_row; number != 0; number = kept_[number - 1].previous) {
      const Row row = kept_row(number);
      if (!best && row.key == record.key) best = row;
      const std::size_t literal = key_has_literals ? count_literal_key_cells(row) : 0;
      if (literal > most_literal) best = row;
      most_literal = std::max(most_literal, literal);
    }
    return best;
  }

  /// How many key cells of `row` match the record's literals. 0 if `row` has another key under every reading.
  std::size_t count_literal_key_cells(const Row& row) {
    decode_cells(row.cells, stored_);
    std::size_t count = 0;
    for (std::size_t column = 0; column < plan_->key_size; ++column) {
      const auto literal = std::ranges::find(literals_, column, &Literal::column);
      if (literal != literals_.end() && is_stored(*literal)) {
        ++count;
      } else if (!is_same_key(column, values_[column], stored_[column])) {
        return 0;
      }
    }
    return count;
  }

  /// Gives each literal that `row` holds the stored value, and leaves only the other literals in `literals_`.
  void adopt_stored_values(const Row& row) {
    decode_cells(row.cells, stored_);
    std::erase_if(literals_, [&](const Literal& literal) {
      if (literal.column == Literal::kWholeRecord || !is_stored(literal)) return false;
      values_[literal.column] = stored_[literal.column];
      return true;
    });
    std::erase_if(literals_,
                  [&](const Literal& each) { return each.column == Literal::kWholeRecord && repeats_row(); });
  }

  bool repeats_row() {
    for (std::size_t i = 0; i < values_.size(); ++i) {
      const PlanColumn& column = plan_->columns[i];
      const bool counts = column.role.compared && !values_[i].is_absent();
      if (counts && !comparer_.same(column.type(), values_[i], stored_[i])) return false;
    }
    return true;
  }

  /// Returns false if trimming would merge `record` with an earlier one.
  bool check_spaces(const Row& record, std::string_view written_key) {
    const auto [entry, is_new] =
        first_spellings_.insert({.line = record.line, .key = record.key, .literals = written_key});
    const Row first = first_spellings_.row(*entry);
    if (first.literals == written_key) return true;
    bad_rows_->add(record.record,
                   {.code = "keys-differ-in-spaces"_code,
                    .message = fmt::format("the key {} differs from that of line {} only in outer spaces",
                                           describe_key(*plan_, record.cells), first.line),
                    .hint = {offer({"keep-spaces"}, "if they are two keys, give {}"),
                             "if they are one, take the spaces out of the file"},
                    .line = record.line});
    return false;
  }

  const StepContext* context_;
  const Plan* plan_;
  const FileTraits* traits_;
  BadRowWriter* bad_rows_;
  Matched* result_;
  ValueComparer comparer_;
  boost::unordered_flat_map<std::uint32_t, Group> groups_;  ///< Only for the hashes of records that have literals.
  std::vector<KeptRow> kept_;
  Bytes kept_bytes_;
  KeyIndex<> first_spellings_;

  std::vector<Literal> literals_;
  std::vector<Value> values_;
  std::vector<Value> stored_;
  Bytes cells_;
  Bytes unresolved_;
};

}  // namespace

SpoolRuns resolve_literals(const StepContext& context, const Plan& plan, const FileTraits& traits,
                           const SpoolRuns& records, const SpoolRuns& stored, BadRowWriter& bad_rows, Matched& result) {
  return LiteralResolver(context, plan, traits, &bad_rows, &result).resolve(records, stored);
}

SpoolRuns adopt_literals(const StepContext& context, const Plan& plan, const FileTraits& traits,
                         const SpoolRuns& records, const SpoolRuns& stored) {
  return LiteralResolver(context, plan, traits, nullptr, nullptr).resolve(records, stored);
}

}  // namespace upsert
