find_package(Boost 1.81 REQUIRED CONFIG COMPONENTS url)
find_package(CLI11 REQUIRED)
find_package(simdjson REQUIRED)

add_library(upsert_apps STATIC
  cli/command.cpp
  cli/command_line.cpp
  cli/help.cpp
  cli/library_commands.cpp
  cli/serve_command.cpp
  cli/version.cpp
  common/process.cpp
  common/terminal.cpp
  service/advice.cpp
  service/change_lines.cpp
  service/child_run.cpp
  service/http.cpp
  service/http_server.cpp
  service/list_readers.cpp
  service/listing.cpp
  service/listing_output.cpp
  service/metrics.cpp
  service/next_step.cpp
  service/questions.cpp
  service/routes.cpp
  service/run_lister.cpp
  service/run_queue.cpp
  service/run_result.cpp
  service/run_store.cpp
  service/served_job.cpp
  service/served_run.cpp
  service/state_folder.cpp)
target_link_libraries(upsert_apps PUBLIC upsert_library PRIVATE Boost::url CLI11::CLI11 simdjson::simdjson)
upsert_embed(upsert_apps apps/service/page.h
  kPageBody service/page.html kPageStyle service/page.css
  kPageCallsScript service/page_calls.js kPageListsScript service/page_lists.js
  kPageRunsScript service/page_runs.js kPageScript service/page.js)

# These are found again only for their versions, which `upsert --version` prints.
find_package(fmt REQUIRED)
find_package(OpenSSL REQUIRED COMPONENTS Crypto)
find_package(tomlplusplus REQUIRED)
configure_file(cli/build_info.h.in ${PROJECT_BINARY_DIR}/generated/apps/cli/build_info.h @ONLY)
set_source_files_properties(cli/version.cpp PROPERTIES
  INCLUDE_DIRECTORIES ${PROJECT_BINARY_DIR}/generated SKIP_UNITY_BUILD_INCLUSION ON)

add_executable(upsert cli/main.cpp)
target_link_libraries(upsert PRIVATE upsert_apps)
