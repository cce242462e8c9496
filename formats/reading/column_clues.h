// What one column's cells show of how the file spells numbers, dates and NULL.
#pragma once

#include <bitset>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "core/values/cell.h"
#include "core/values/date_formats.h"
#include "core/values/spelling.h"

namespace upsert {

class ColumnClues {
 public:
  /// With no `type`, the column holds numbers or dates if all its cells are such.
  explicit ColumnClues(const std::optional<ColumnType>& type = {}, const Spelling& spelling = {});

  void add(const Cell& cell);

  bool holds_numbers() const { return may_hold_numbers_ && (has_type_ || has_text_); }
  bool holds_dates() const { return may_hold_dates_ && (has_type_ || has_text_); }

  /// Words such as `NA` and `\N`, which are left out of all the other clues.
  const std::set<std::string, std::less<>>& null_words() const { return null_words_; }

  struct Numbers {
    bool show_point = false;
    bool show_comma = false;
    bool need_mark = false;     ///< One of them cannot be read until the decimal mark is settled.
    bool have_signs = false;    ///< Such as a currency sign or parentheses.
    bool end_with_sum = false;  ///< The last cell is the sum of those before it, to the cent.
    std::string percentage;     ///< The first with a percent sign.
  };
  const Numbers& numbers() const { return numbers_; }

  /// The usual format that alone reads some of the dates, unless other dates show another order.
  std::optional<std::string> shown_date_format() const;
  /// The usual formats that read all the dates. Empty if they can be read without one.
  std::vector<std::string> fitting_date_formats() const;

 private:
  using Formats = std::bitset<kUsualDateFormats.size()>;

  void add_number(std::string_view text, bool is_text);
  void add_to_sum(double& sum, double number);
  void add_date(std::string_view text);

  std::vector<std::string> nulls_;
  bool points_may_group_;
  bool has_type_;
  bool may_hold_numbers_;
  bool may_hold_dates_;
  bool has_text_ = false;
  std::set<std::string, std::less<>> null_words_;

  Numbers numbers_;
  // The right mark is not known yet.
  double sum_by_point_ = 0;
  double sum_by_comma_ = 0;
  Bytes scratch_;

  Formats fitting_ = ~Formats();
  Formats shown_;
  bool needs_format_ = false;
};

}  // namespace upsert
