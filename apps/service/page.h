// The service's page, as the build embeds it.
#pragma once

#include <string_view>

namespace upsert {

extern const std::string_view kPageBody;   ///< page.html
extern const std::string_view kPageStyle;  ///< page.css
// The script, in the order in which its parts are joined.
extern const std::string_view kPageCallsScript;  ///< page_calls.js
extern const std::string_view kPageListsScript;  ///< page_lists.js
extern const std::string_view kPageRunsScript;   ///< page_runs.js
extern const std::string_view kPageScript;       ///< page.js

}  // namespace upsert
