// A row's digest is the start of the SHA-256 of what `record_send` gives for its digested columns. Those are the bytes
// that a scan would send, so equal digests mean that a scan would give equal values.
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <openssl/evp.h>

#include <algorithm>
#include <array>

#include "dialects/postgres/arrays.h"
#include "dialects/postgres/batches.h"
#include "dialects/postgres/outputs.h"
#include "dialects/postgres/partitions.h"
#include "dialects/postgres/table_access.h"

namespace upsert::postgres {
namespace {

/// The undigested columns of a row are cut here. It bounds a value's size, and a row that is cut is fetched later.
constexpr std::size_t kMostOtherBytes = 512;
/// `record_send` gives each field a type and a length.
constexpr std::size_t kFieldHeadSize = 8;
/// An address is a page's number, and then an item's number within that page.
constexpr std::size_t kItemNumberSize = 2;
/// A statement has a query for each partition, and the server parses those by recursion.
constexpr std::size_t kMostPartitions = 1000;

class Digester final : public RowDigester {
 public:
  Digester(const ScanSpec& spec, std::span<const std::size_t> digested) {
    for (const std::size_t i : digested)
      fields_.push_back({i, &wire_for(spec.columns[i].type), ArraySpeller::of(spec.columns[i])});
  }

  std::string_view digest(std::span<Value> values) override {
    record_.clear();
    record_.append_big_endian(static_cast<std::uint32_t>(fields_.size()));
    for (Field& field : fields_) {
      Value value = values[field.column];
      // A database that has no arrays holds them as JSON.
      if (field.arrays && value.bytes.starts_with('['))
        value.bytes = field.arrays->respell(value.bytes).value_or(value.bytes);
      record_.append_big_endian(field.wire->oid);
      append_field(record_, *field.wire, value);
    }
    const char* next = record_.data() + sizeof(std::uint32_t);
    for (Field& field : fields_) {
      next += sizeof field.wire->oid;
      const std::optional<std::string_view> bytes = take_field(next);
      values[field.column] = bytes ? field.wire->decode(*bytes, field.scratch) : Value::null();
    }
    if (EVP_DigestInit_ex2(state_.get(), sha256_.get(), nullptr) != 1 ||
        EVP_DigestUpdate(state_.get(), record_.data(), record_.size()) != 1 ||
        EVP_DigestFinal_ex(state_.get(), digest_.data(), nullptr) != 1) {
      throw internal_error("OpenSSL cannot compute SHA-256");
    }
    return {reinterpret_cast<const char*>(digest_.data()), kDigestSize};
  }

 private:
  struct Field {
    std::size_t column;
    const Wire* wire;
    std::optional<ArraySpeller> arrays;
    Bytes scratch;
  };

  std::vector<Field> fields_;
  Bytes record_;
  std::array<unsigned char, EVP_MAX_MD_SIZE> digest_{};
  // Finding the algorithm takes longer than hashing a row, so it is done once.
  std::unique_ptr<EVP_MD, decltype(&EVP_MD_free)> sha256_{EVP_MD_fetch(nullptr, "SHA256", nullptr), &EVP_MD_free};
  std::unique_ptr<EVP_MD_CTX, decltype(&EVP_MD_CTX_free)> state_{EVP_MD_CTX_new(), &EVP_MD_CTX_free};
};

class Digests final : public DigestReader {
 public:
  Digests(Connection& connection, const ScanSpec& spec, std::span<const std::size_t> digested, TableSize size)
      : connection_(&connection), spec_(spec), size_(std::move(size)) {
    for (std::size_t i = 0; i < spec.columns.size(); ++i) {
      const bool is_digested = std::ranges::binary_search(digested, i);
      (is_digested ? digested_ : others_).push_back(wired_value(spec.columns[i]));
      if (!is_digested) other_wires_.push_back(&wire_for(spec.columns[i].type));
    }
    values_.resize(others_.size());
    scratch_.resize(others_.size());
  }

  bool pays_off() override {
    constexpr double kSecondsToDigestRow = 1.5e-6;
    const double row_size = static_cast<double>(size_.bytes) / static_cast<double>(size_.rows + 1);
    const double digested_share = static_cast<double>(digested_.size()) / static_cast<double>(spec_.columns.size());
    const double saved_bytes = row_size * digested_share -
                               static_cast<double>(kItemNumberSize + kDigestSize + kFieldHeadSize * others_.size());
    return saved_bytes > 0 && size_.pages.size() <= kMostPartitions &&
           saved_bytes * connection_->seconds_per_byte() > kSecondsToDigestRow &&
           (!has_partitions() || readable_partitions(*connection_, spec_.table));
  }

  // A page's rows travel together, since the framing of a row would add half to each. Their item numbers are left out
  // if they are simply 1, 2, 3 and so on.
  void scan(const Visitor& visit) override {
    std::string entry =
        fmt::format("substr(sha256(record_send(ROW({}))), 1, {})", fmt::join(digested_, ", "), kDigestSize);
    if (!others_.empty())
      entry += fmt::format(" || substr(record_send(ROW({})), 1, {})", fmt::join(others_, ", "), kMostOtherBytes);
    std::string query = R"(WITH "upsert items" AS MATERIALIZED (
                             SELECT string_agg(int2send(i::int2), '' ORDER BY i) FROM generate_series(1, 300) i) )";
    query += union_of([&](std::uint32_t oid, const std::string& table) {
      return fmt::format(
          R"(SELECT {}substr(int8send(page), 5), nullif(items, substr((TABLE "upsert items"), 1, length(items))), entries
             FROM generate_series(0, {}) pages(page),
                  LATERAL (SELECT string_agg(substr(tidsend(t.ctid), 5), ''), string_agg({}, '') FROM {} t
                           WHERE t.ctid >= format('(%s,0)', pages.page)::tid
                             AND t.ctid < format('(%s,0)', pages.page + 1)::tid AND {}) found(items, entries))",
          has_partitions() ? fmt::format("oidsend({}) || ", oid) : "", size_.pages.at(oid), entry, table,
          scope_condition(*connection_, spec_));
    });
    scan_by_pages(*connection_, [&] {
      copy_rows_out(*connection_, query, [&](const char* fields) { deliver_page(fields, visit); });
    });
  }

  void fetch(RowStream& rows, const RowVisitor& visit) override {
    constexpr std::uint64_t kRowsPerBatch = 20'000;
    Outputs outputs(spec_, "t.");
    const std::string in_partitions = union_of([&](std::uint32_t oid, const std::string& table) {
      return fmt::format(
          R"(SELECT {} FROM {} t WHERE t.ctid = ANY ((SELECT array_agg FROM "upsert rows" WHERE part = {})::tid[]))",
          outputs.sql(), table, oid);
    });
    const auto statement = [&](const BatchSql& batch) {
      if (!has_partitions()) {
        return fmt::format("SELECT {} FROM {}, {} t WHERE {}", outputs.sql(), batch.source, spec_.table.id,
                           batch.condition);
      }
      return fmt::format(R"(WITH "upsert rows" AS MATERIALIZED (
                              SELECT part, array_agg(address) FROM (SELECT * FROM {}) a(part, address) GROUP BY part) {})",
                         batch.source, in_partitions);
    };
    favour_addresses(*connection_, [&] {
      run_in_batches(*connection_, spec_, {.by_address = true, .streams_rows = true}, kRowsPerBatch, rows, statement,
                     [&](const Result& row) { outputs.deliver_row(visit, row); });
    });
  }

 private:
  bool has_partitions() const { return spec_.table.address.size() > 1; }

  /// Joins a `query` for the table, or for each partition. By way of the parent, every ctid would be sought in all.
  std::string union_of(const std::function<std::string(std::uint32_t oid, const std::string& table)>& query) const {
    if (!has_partitions()) return query(size_.pages.begin()->first, spec_.table.id);
    const std::optional<TablesByOid> partitions = readable_partitions(*connection_, spec_.table);
    if (!partitions) {
      throw RetryableError(RetryPolicy::LockOutWriters,
                           Failure(ErrorKind::NotReady, "other-writer"_code, "the rights on a partition have changed"));
    }
    std::vector<std::string> queries;
    queries.reserve(size_.pages.size());
    for (const auto& [oid, pages] : size_.pages) queries.push_back(query(oid, partitions->at(oid)));
    return fmt::to_string(fmt::join(queries, " UNION ALL "));
  }

  void deliver_page(const char* fields, const Visitor& visit) {
    const std::string_view page = take_field(fields).value_or("");
    const std::optional<std::string_view> items = take_field(fields);
    std::string_view entries = take_field(fields).value_or("");
    for (std::size_t i = 0; !entries.empty(); ++i) {
      address_.clear();
      address_.append(page);
      items ? address_.append(items->substr(i * kItemNumberSize, kItemNumberSize))
            : address_.append_big_endian(static_cast<std::uint16_t>(i + 1));
      deliver(entries, address_.view(), visit);
    }
  }

  /// Visits the first entry of `rest`, and drops it.
  void deliver(std::string_view& rest, std::string_view address, const Visitor& visit) {
    const std::string_view digest = rest.substr(0, kDigestSize);
    rest.remove_prefix(kDigestSize);
    const std::optional<std::size_t> size = others_.empty() ? 0 : read_others(rest.substr(0, kMostOtherBytes));
    rest.remove_prefix(size.value_or(kMostOtherBytes));
    size ? visit(digest, values_, address) : visit({}, {}, address);
  }

  /// Decodes the record at the start of `bytes` into `values_`, and returns its size, or nothing if it is cut.
  std::optional<std::size_t> read_others(std::string_view bytes) {
    std::size_t size = sizeof(std::uint32_t);
    for (std::size_t i = 0; i < values_.size(); ++i) {
      size += kFieldHeadSize;
      if (size > bytes.size()) return std::nullopt;
      const auto length = load_big_endian<std::int32_t>(&bytes[size - sizeof(std::int32_t)]);
      values_[i] = Value::null();
      if (length < 0) continue;
      const std::string_view field = bytes.substr(size, static_cast<std::size_t>(length));
      if (std::ssize(field) < length) return std::nullopt;
      values_[i] = other_wires_[i]->decode(field, scratch_[i]);
      size += field.size();
    }
    return size;
  }

  Connection* connection_;
  ScanSpec spec_;
  TableSize size_;
  std::vector<std::string> digested_;
  std::vector<std::string> others_;
  std::vector<const Wire*> other_wires_;
  std::vector<Value> values_;
  std::vector<Bytes> scratch_;
  Bytes address_;
};

}  // namespace

std::unique_ptr<DigestReader> make_digest_reader(Connection& connection, TableSizes& sizes, const ScanSpec& spec,
                                                 std::span<const std::size_t> digested) {
  // Folding a key and testing a predicate by its meaning need more than the row's values.
  if (!sizes.has_page_ranges(spec.table) || !spec.folded_columns().empty() || !predicates_by_meaning(spec).empty()) {
    return nullptr;
  }
  return std::make_unique<Digests>(connection, spec, digested, sizes.of(spec.table));
}

std::unique_ptr<RowDigester> make_digester(const ScanSpec& spec, std::span<const std::size_t> digested) {
  return std::make_unique<Digester>(spec, digested);
}

}  // namespace upsert::postgres
