// The service's page, as the build embeds it.
#pragma once

#include <string_view>

namespace upsert {

extern const std::string_view kPageBody;    ///< page.html
extern const std::string_view kPageStyle;   ///< page.css
extern const std::string_view kPageScript;  ///< page.js

}  // namespace upsert
