#include "dialects/mysql/query.h"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <vector>

#include "core/base/text.h"
#include "core/values/calendar.h"

namespace upsert::mysql {
namespace {

/// A `zerofill` decimal comes with its padding.
std::string_view without_padding(std::string_view digits) {
  while (digits.size() > 1 && digits[0] == '0' && digits[1] != '.') digits.remove_prefix(1);
  return digits;
}

/// Where the library puts one field of each row.
class Slot {
 public:
  /// The slot must not move from now on.
  MYSQL_BIND bind(Type type, const MYSQL_FIELD& field) {
    constexpr std::size_t kFirstRoom = 256;
    type_ = type;
    is_unsigned_ = (field.flags & UNSIGNED_FLAG) != 0;
    text_.resize(kFirstRoom);
    return binding();
  }

  MYSQL_BIND binding() {
    MYSQL_BIND bound{
        .length = &length_, .is_null = &is_null_, .error = &is_cut_, .is_unsigned = is_unsigned_ ? '\1' : '\0'};
    const auto to = [&](enum_field_types type, void* buffer) {
      bound.buffer_type = type;
      bound.buffer = buffer;
      return bound;
    };
    switch (type_) {
      case Type::Integer: return to(MYSQL_TYPE_LONGLONG, &number_);
      case Type::Real: return to(MYSQL_TYPE_DOUBLE, &real_);
      case Type::Date:
      case Type::Timestamp:
      case Type::Instant: return to(MYSQL_TYPE_DATETIME, &time_);
      case Type::Interval: return to(MYSQL_TYPE_TIME, &time_);
      default: bound.buffer_length = text_.size(); return to(MYSQL_TYPE_STRING, text_.data());
    }
  }

  bool is_cut() const { return is_null_ == 0 && is_cut_ != 0; }

  /// Makes room for the value that was cut. Returns false if room is not what it lacked.
  bool grow() {
    if (length_ <= text_.size()) return false;
    text_.resize(length_ + length_ / 4);
    return true;
  }

  /// Valid until the next row is fetched.
  Value value() {
    if (is_null_ != 0) return Value::null();
    const std::string_view bytes(text_.data(), length_);
    switch (type_) {
      case Type::Integer:
        if (number_ >= 0 || !is_unsigned_) return Value::integer(number_);
        return Value::decimal(spell("{}", std::bit_cast<std::uint64_t>(number_)));
      case Type::Real: return Value::real(real_);
      case Type::Decimal: return Value::decimal(without_padding(bytes));
      case Type::Date:
      case Type::Timestamp:
      case Type::Instant: return date_and_time();
      case Type::Interval: return Value::text(spell("{}{}", time_.neg != 0 ? "-" : "", clock()));
      case Type::Blob: return Value::blob(bytes);
      default: return Value::text(bytes);
    }
  }

 private:
  template <typename... Parts>
  std::string_view spell(fmt::format_string<Parts...> format, Parts&&... parts) {
    return {text_.data(), fmt::format_to_n(text_.data(), text_.size(), format, std::forward<Parts>(parts)...).size};
  }

  std::string clock() const {
    std::string text = fmt::format("{:02}:{:02}:{:02}", time_.hour, time_.minute, time_.second);
    if (time_.second_part == 0) return text;
    text += fmt::format(".{:06}", time_.second_part);
    return text.erase(text.find_last_not_of('0') + 1);
  }

  Value date_and_time() {
    const std::optional<std::int64_t> day =
        day_number(static_cast<int>(time_.year), static_cast<int>(time_.month), static_cast<int>(time_.day));
    if (!day) {
      return Value::text(
          spell("{:04}-{:02}-{:02}{}", time_.year, time_.month, time_.day, type_ == Type::Date ? "" : ' ' + clock()));
    }
    if (type_ == Type::Date) return {Value::Kind::Date, *day};
    const std::int64_t seconds = (time_.hour * 60 + time_.minute) * 60 + time_.second;
    return {type_ == Type::Instant ? Value::Kind::Instant : Value::Kind::Timestamp,
            *day * kMicrosPerDay + seconds * kMicrosPerSecond + static_cast<std::int64_t>(time_.second_part)};
  }

  Type type_ = Type::Text;
  bool is_unsigned_ = false;
  my_bool is_null_ = 0;
  my_bool is_cut_ = 0;
  unsigned long length_ = 0;
  std::int64_t number_ = 0;
  double real_ = 0;
  MYSQL_TIME time_{};
  std::vector<char> text_;
};

}  // namespace

Query::Query(Connection& connection, Author author)
    : connection_(&connection), author_(author), statement_(mysql_stmt_init(connection.handle()), &mysql_stmt_close) {
  if (!statement_) throw std::bad_alloc();
}

Query::Query(Connection& connection, const std::string& sql) : Query(connection, Author::User) {
  if (mysql_stmt_prepare(statement_.get(), sql.data(), sql.size()) != 0) fail();
}

void Query::read_at_once(Connection& connection, const std::string& sql, std::span<const Column> columns,
                         const RowVisitor& visit) {
  Query query(connection, Author::Dialect);
  if (mariadb_stmt_execute_direct(query.statement_.get(), sql.data(), sql.size()) != 0) query.fail();
  query.fetch_all(columns, visit);
}

std::span<const MYSQL_FIELD> Query::fields() const {
  return {mariadb_stmt_fetch_fields(statement_.get()), mysql_stmt_field_count(statement_.get())};
}

void Query::read(std::span<const std::string> parameters, std::span<const Column> columns, const RowVisitor& visit) {
  execute(parameters);
  fetch_all(columns, visit);
}

// If the link breaks between two packets of an answer, the library may note that only on the connection.
void Query::fail() const {
  MYSQL* handle = connection_->handle();
  if (mysql_stmt_errno(statement_.get()) == 0) throw_error(mysql_errno(handle), mysql_error(handle), author_);
  throw_error(mysql_stmt_errno(statement_.get()), mysql_stmt_error(statement_.get()), author_);
}

void Query::execute(std::span<const std::string> parameters) {
  if (mysql_stmt_param_count(statement_.get()) != parameters.size()) {
    throw setup_error("bad-sql"_code, "it is unclear which of its words are variables",
                      "write each variable as :name, and a quote within a string as two quotes");
  }
  std::vector<MYSQL_BIND> bound;
  bound.reserve(parameters.size());
  for (const std::string& each : parameters) {
    bound.push_back(
        {.buffer = const_cast<char*>(each.data()), .buffer_length = each.size(), .buffer_type = MYSQL_TYPE_STRING});
  }
  if (mysql_stmt_bind_param(statement_.get(), bound.data()) != 0 || mysql_stmt_execute(statement_.get()) != 0) fail();
}

void Query::fetch_all(std::span<const Column> columns, const RowVisitor& visit) try {
  if (fields().size() != columns.size()) throw internal_error("the query's columns have changed");
  std::vector<Slot> slots(columns.size());
  std::vector<MYSQL_BIND> bound(columns.size());
  for (std::size_t i = 0; i < slots.size(); ++i) bound[i] = slots[i].bind(columns[i].type.type, fields()[i]);
  if (mysql_stmt_bind_result(statement_.get(), bound.data()) != 0) fail();

  const auto fetch_cut_values = [&] {
    for (unsigned i = 0; i < slots.size(); ++i) {
      if (!slots[i].is_cut()) continue;
      if (!slots[i].grow()) {
        throw setup_error("bad-sql"_code,
                          fmt::format("column {} has a value of another type", in_quotes(columns[i].name)),
                          "state its type with CAST");
      }
      bound[i] = slots[i].binding();
      if (mysql_stmt_fetch_column(statement_.get(), &bound[i], i, 0) != 0) fail();
    }
  };
  std::vector<Value> values(slots.size());
  for (int status = 0; (status = mysql_stmt_fetch(statement_.get())) != MYSQL_NO_DATA;) {
    if (status != 0 && status != MYSQL_DATA_TRUNCATED) fail();
    if (status != 0) fetch_cut_values();
    std::ranges::transform(slots, values.begin(), &Slot::value);
    visit(values, {});
    // The grown slots are bound only now, because some versions of the client library then clear every length.
    if (status != 0 && mysql_stmt_bind_result(statement_.get(), bound.data()) != 0) fail();
  }
} catch (...) {
  connection_->cut();  // Or else closing the statement would read all its remaining rows.
  throw;
}

}  // namespace upsert::mysql
