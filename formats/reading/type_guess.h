// Choosing a new column's type from its values. The column is text unless another type holds every value without loss.
#pragma once

#include <cstdint>
#include <optional>

#include "core/values/conversion.h"

namespace upsert {

class TypeGuess {
 public:
  /// In a key, `1.10` does not count as a number, since it would become `1.1`.
  TypeGuess(const Spelling& spelling, bool is_key);

  /// In a format that has types of its own (`typed`), text is text whatever it looks like.
  void add(const Cell& cell, bool typed);

  /// Takes a cell of a field whose file declares its `type`. Returns whether that file's later cells are of interest.
  bool add_declared(const Cell& cell, const ColumnType& type);

  /// A Decimal's precision is the most digits that a value had.
  ColumnType result() const;

 private:
  enum Candidate : std::uint8_t {
    Boolean = 1,
    Integer = 2,
    Decimal = 4,
    Real = 8,
    Date = 16,
    Timestamp = 32,
    Blob = 64
  };

  ColumnType by_cells() const;

  // These return the candidates that would hold the value.
  unsigned as_number(std::string_view text, bool is_text);
  unsigned as_any_number(std::string_view text, bool is_text);
  unsigned as_time(const Cell& cell, std::string_view text);

  Spelling spelling_;
  bool is_key_;
  Converter timestamp_;
  unsigned candidates_ = ~0U;
  bool has_values_ = false;
  bool has_offsets_ = false;
  int most_digits_ = 0;
  std::optional<ColumnType> declared_;
  bool has_declared_values_ = false;  ///< Until then, `declared_` is only what a writer chose for a column of NULLs.
  Bytes respelt_;
};

}  // namespace upsert
