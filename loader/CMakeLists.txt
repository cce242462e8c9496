find_package(Boost 1.81 REQUIRED CONFIG COMPONENTS json)
find_package(simdjson REQUIRED)
find_package(tomlplusplus REQUIRED)

add_library(upsert_loader STATIC
  export/export.cpp
  export/partitioned_folder.cpp
  export/remote_folder.cpp
  export/single_file.cpp
  export/staging_folder.cpp
  inspect/advice.cpp
  inspect/cell_check.cpp
  inspect/hash_matrix.cpp
  inspect/inspect.cpp
  inspect/inspection_json.cpp
  inspect/inspection_text.cpp
  inspect/key_merit.cpp
  inspect/key_search.cpp
  inspect/profile.cpp
  inspect/repeat_finder.cpp
  inspect/settling.cpp
  merge/file_feed.cpp
  merge/file_split.cpp
  merge/merge.cpp
  merge/resources.cpp
  merge/slice_queue.cpp
  merge/table_scan.cpp
  merge/transaction.cpp
  options/declarations.cpp
  options/job_file.cpp
  options/option.cpp
  options/source_kinds.cpp
  options/users_sql.cpp
  options/validation.cpp
  planning/cell_tests.cpp
  planning/column_names.cpp
  planning/column_roles.cpp
  planning/feed_rules.cpp
  planning/field_map.cpp
  planning/file_cursor.cpp
  planning/id_sources.cpp
  planning/key_choice.cpp
  planning/part_columns.cpp
  planning/planner.cpp
  planning/planning_context.cpp
  planning/readings.cpp
  planning/schema_changes.cpp
  planning/survey.cpp
  records/changes_header.cpp
  records/changes_reader.cpp
  records/changes_writer.cpp
  records/log_table.cpp
  records/recording.cpp
  records/rejects.cpp
  records/run_files.cpp
  reports/html_changes.cpp
  reports/html_page.cpp
  reports/html_report.cpp
  reports/html_rows.cpp
  reports/json_output.cpp
  reports/json_report.cpp
  reports/listed_rows.cpp
  reports/preview.cpp
  reports/problem_groups.cpp
  reports/report.cpp
  reports/text_report.cpp
  run/driver.cpp
  run/guard_refusals.cpp
  run/guards.cpp
  run/hooks.cpp
  run/job.cpp
  run/load.cpp
  run/load_input.cpp
  run/load_order.cpp
  run/once.cpp
  run/replay.cpp
  run/replay_feed.cpp
  run/replay_plan.cpp
  run/replay_skips.cpp
  run/source_database.cpp
  run/value_census.cpp)
target_link_libraries(upsert_loader
  PUBLIC upsert_workers Boost::json
  PRIVATE tomlplusplus::tomlplusplus simdjson::simdjson)
upsert_embed(upsert_loader loader/reports/html_page.h kReportStyle reports/report.css kReportScript reports/report.js)
