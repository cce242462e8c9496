// The one headless browser that all tests of a process share, driven by WebDriver BiDi. It is Chromium, unless
// UPSERT_TEST_FIREFOX names Firefox's executable. It prefers dark pages, and can look up no host.
#pragma once

#include <string>
#include <string_view>

#include "tests/support/report.h"

namespace upsert::test {

/// Sends a command, whose `parameters` are JSON, and returns its result. Throws std::runtime_error if it is refused.
/// The first call starts the browser.
Json ask_browser(std::string_view method, std::string_view parameters);

/// The errors that pages have logged or thrown since the last call.
std::string take_browser_errors();

}  // namespace upsert::test
