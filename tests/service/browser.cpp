#include "tests/service/browser.h"

#include <fmt/format.h>

#include <boost/json/serialize.hpp>
#include <boost/json/value.hpp>
#include <stdexcept>

#include "tests/service/web_driver.h"
#include "tests/support/process.h"

namespace upsert::test {

Browser::Browser(const std::string& url)
    : tab_(ask_browser("browsingContext.create", R"({"type": "tab"})").at("/context")) {
  take_browser_errors();
  resize(1280, 800);
  call("browsingContext.navigate", {{"url", url}, {"wait", "complete"}});
}

Browser::~Browser() { call("browsingContext.close", {}); }

Json Browser::call(std::string_view method, boost::json::object parameters) {
  parameters["context"] = tab_;
  return ask_browser(method, boost::json::serialize(parameters));
}

void Browser::resize(int width, int height) {
  call("browsingContext.setViewport", {{"viewport", {{"width", width}, {"height", height}}}});
}

Json Browser::result_of(const std::string& expression) {
  const boost::json::object target{{"context", tab_}};
  const Json outcome =
      call("script.evaluate",
           {{"expression", expression}, {"target", target}, {"awaitPromise", true}, {"userActivation", true}});
  if (outcome.at("/type") != "success")
    throw std::runtime_error(expression + ": " + outcome.at("/exceptionDetails/text"));
  return Json(outcome.at("/result"));
}

std::string Browser::evaluate(const std::string& expression) {
  const Json result = result_of(expression);
  const std::string type = result.at("/type");
  return type == "string" || type == "number" || type == "boolean" ? result.at("/value") : "";
}

bool Browser::is_in_sight(std::string_view selector) {
  return evaluate(fmt::format(R"({{
    const element = document.querySelector(`{}`);
    const {{ x, y, width, height }} = element.getBoundingClientRect();
    element.contains(document.elementFromPoint(x + width / 2, y + height / 2)) }})",
                              selector)) == "true";
}

std::string Browser::texts(std::string_view selector) {
  return evaluate(fmt::format(
      "[...document.querySelectorAll(`{}`)].filter(e => e.checkVisibility()).map(e => e.textContent).join('|')",
      selector));
}

void Browser::await_text(std::string_view selector, std::string_view text) {
  wait_until(fmt::format("{} in {}", text, selector), [&] { return texts(selector).find(text) != std::string::npos; });
}

void Browser::await_true(const std::string& expression) {
  wait_until(expression, [&] { return evaluate("Boolean(" + expression + ")") == "true"; });
}

void Browser::type(std::string_view text) {
  evaluate(fmt::format("document.execCommand('insertText', false, `{}`)", text));
}

void Browser::press(std::string_view key) {
  const boost::json::array strokes{{{"type", "keyDown"}, {"value", key}}, {{"type", "keyUp"}, {"value", key}}};
  const boost::json::object keyboard{{"type", "key"}, {"id", "keyboard"}, {"actions", strokes}};
  call("input.performActions", {{"actions", boost::json::array(1, keyboard)}});
}

// WebDriver cannot drag from the desktop. It can fill a file input, whose files are then those on the disk.
void Browser::drop_files(const std::vector<std::string>& paths) {
  const Json input = result_of(
      "window.picker = document.body.appendChild(Object.assign(document.createElement('input'), {type: 'file', "
      "multiple: true}))");
  call("input.setFiles", {{"element", boost::json::object{{"sharedId", input.at("/sharedId")}}},
                          {"files", boost::json::array(paths.begin(), paths.end())}});
  evaluate(R"({
    const dataTransfer = new DataTransfer();
    for (const file of picker.files) dataTransfer.items.add(file);
    picker.remove();
    document.body.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true })) })");
}

void Browser::click(std::string_view selector) {
  evaluate(fmt::format("[...document.querySelectorAll(`{}`)].find(e => e.checkVisibility() && !e.disabled).click()",
                       selector));
}

void Browser::set_value(std::string_view selector, std::string_view value) {
  evaluate(
      fmt::format("['input', 'change'].map(type => Object.assign(document.querySelector(`{}`), {{value: `{}`}})"
                  ".dispatchEvent(new Event(type, {{bubbles: true}})))",
                  selector, value));
}

void Browser::download_into(const std::string& folder) {
  call("browser.setDownloadBehavior", {{"downloadBehavior", {{"type", "allowed"}, {"destinationFolder", folder}}}});
}

std::string Browser::complaints() {
  evaluate("true");  // Whatever came before its answer has now been read.
  return take_browser_errors();
}

}  // namespace upsert::test
