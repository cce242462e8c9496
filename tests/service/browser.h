// A tab of the shared browser, 1,280 pixels wide, whose clock is in Tokyo.
#pragma once

#include <boost/json/object.hpp>
#include <string>
#include <string_view>
#include <vector>

#include "tests/support/report.h"

namespace upsert::test {

/// A refused command, or a script that throws, is a thrown std::runtime_error.
class Browser {
 public:
  /// Returns when the page has loaded.
  explicit Browser(const std::string& url);
  Browser(const Browser&) = delete;
  Browser& operator=(const Browser&) = delete;
  ~Browser();

  /// A string as it is, and a number or a boolean as JSON. Anything else is empty.
  std::string evaluate(const std::string& expression);
  /// The text of each visible element that `selector` matches, with `|` between them.
  std::string texts(std::string_view selector);
  /// Whether the middle of the first element that `selector` matches is in the window, and nothing covers it.
  bool is_in_sight(std::string_view selector);
  void await_true(const std::string& expression);
  void await_text(std::string_view selector, std::string_view text);

  /// As a person would, on whatever has the focus.
  void type(std::string_view text);
  void press_enter() { press("\uE007"); }
  void press_tab() { press("\uE004"); }
  void drop_files(const std::vector<std::string>& paths);
  /// Throws unless an element that `selector` matches is visible and enabled.
  void click(std::string_view selector);
  /// Replaces the value of a field or a list of choices.
  void set_value(std::string_view selector, std::string_view value);
  void download_into(const std::string& folder);

  void become_a_phone() { resize(360, 740); }
  /// What the page has complained of: errors of its scripts, and whatever its policy has blocked.
  std::string complaints();

 private:
  Json call(std::string_view method, boost::json::object parameters);
  Json result_of(const std::string& expression);
  void press(std::string_view key);
  void resize(int width, int height);

  std::string tab_;
};

}  // namespace upsert::test
