// The fixture of the page's tests: a service, and a browser on its page.
#pragma once

#include <functional>
#include <optional>

#include "tests/service/browser.h"
#include "tests/service/service_test.h"

namespace upsert::test {

class PageTest : public ServiceTest {
 protected:
  void TearDown() override {
    if (browser) {
      EXPECT_EQ(browser->complaints(), "");
    }
    browser.reset();
    ServiceTest::TearDown();
  }

  void visit(std::string_view job, const std::string& flags = "") {
    serve(flags, job);
    browser.emplace(address("/"));
    enter_token(token);
    browser->await_true("!desk.hidden && !load.disabled");
  }

  void enter_token(const std::string& text) {
    browser->evaluate("document.activeElement.select()");
    browser->type(text);
    browser->press_enter();
  }

  /// Does `action`, and waits for the run that it shows.
  void show(const std::function<void()>& action) {
    browser->evaluate("result.replaceChildren()");
    action();
    browser->await_true("result.firstChild && !load.disabled");
  }
  void click_to_show(std::string_view selector) {
    show([&] { browser->click(selector); });
  }
  void drop(const std::string& path) {
    show([&] { browser->drop_files({path}); });
  }
  void drop(const std::string& load, const std::string& name, std::string_view contents) {
    browser->set_value("#load", load);
    drop(folder.write(name, contents));
  }
  void open_run(int row) { click_to_show(fmt::format("#runs tr:nth-child({}) button", row)); }
  void answer(const std::string& question, std::string_view choice) {
    browser->set_value("[name=" + question + "]", choice);
    EXPECT_EQ(buttons(), "");
    click_to_show("#answer");
  }

  std::string buttons() { return browser->texts("#decision button"); }
  void expect_text(std::string_view selector, const Texts& mentions, Where where = Where::current()) {
    const std::string text = browser->texts(selector);
    expect_mentions(text, mentions, where);
    EXPECT_THAT(text, testing::Not(testing::HasSubstr("--")));
  }

  std::optional<Browser> browser;
};

}  // namespace upsert::test
