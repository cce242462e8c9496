add_subdirectory(formats)

find_package(Boost 1.81 REQUIRED COMPONENTS json)
find_package(CLI11 REQUIRED)
find_package(simdjson REQUIRED)
find_package(OpenSSL REQUIRED COMPONENTS Crypto)
pkg_check_modules(tomlplusplus REQUIRED IMPORTED_TARGET tomlplusplus)

add_library(upsert_loader STATIC
  coordinator.cpp
  file_feed.cpp
  glob.cpp
  guards.cpp
  inputs.cpp
  json_output.cpp
  load.cpp
  load_order.cpp
  log_table.cpp
  merge.cpp
  output_file.cpp
  read_back.cpp
  rejects.cpp
  resources.cpp
  row_builder.cpp
  run_files.cpp
  transaction.cpp
  changes/changes_reader.cpp
  changes/changes_writer.cpp
  changes/header.cpp
  changes/recording.cpp
  changes/replay.cpp
  changes/replay_feed.cpp
  changes/replay_plan.cpp
  cli/command.cpp
  cli/command_line.cpp
  cli/export_command.cpp
  cli/load_commands.cpp
  cli/replay_commands.cpp
  cli/version.cpp
  export/export.cpp
  export/hive.cpp
  export/partitioned_folder.cpp
  export/single_file.cpp
  export/staging_folder.cpp
  job/declarations.cpp
  job/job_file.cpp
  job/option.cpp
  job/validation.cpp
  planning/column_names.cpp
  planning/column_roles.cpp
  planning/field_map.cpp
  planning/file_cursor.cpp
  planning/key_choice.cpp
  planning/planner.cpp
  planning/readings.cpp
  planning/schema_changes.cpp
  planning/survey.cpp
  planning/type_guess.cpp
  reports/html_changes.cpp
  reports/html_page.cpp
  reports/html_report.cpp
  reports/json_report.cpp
  reports/preview.cpp
  reports/progress_display.cpp
  reports/report.cpp
  reports/text_report.cpp
  service/child_run.cpp
  service/history.cpp
  service/http.cpp
  service/http_server.cpp
  service/metrics.cpp
  service/routes.cpp
  service/run_queue.cpp
  service/run_result.cpp
  service/serve_command.cpp
  service/served_job.cpp)
target_link_libraries(upsert_loader
  PUBLIC upsert_workers upsert_formats Boost::json
  PRIVATE CLI11::CLI11 OpenSSL::Crypto PkgConfig::tomlplusplus simdjson::simdjson)
upsert_embed(upsert_loader loader/reports/html_page.h kReportStyle reports/report.css kReportScript reports/report.js)
upsert_embed(upsert_loader loader/service/page.h
  kPageBody service/page.html kPageStyle service/page.css kPageScript service/page.js)

find_package(fmt REQUIRED)
configure_file(cli/build_info.h.in ${PROJECT_BINARY_DIR}/generated/loader/cli/build_info.h @ONLY)
set_source_files_properties(cli/version.cpp PROPERTIES
  INCLUDE_DIRECTORIES ${PROJECT_BINARY_DIR}/generated SKIP_UNITY_BUILD_INCLUSION ON)

add_executable(upsert cli/main.cpp)
target_link_libraries(upsert PRIVATE upsert_loader)
