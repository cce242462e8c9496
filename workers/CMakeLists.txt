find_package(Boost 1.81 REQUIRED CONFIG COMPONENTS json)
find_package(Threads REQUIRED)

add_library(upsert_workers STATIC
  frames.cpp
  pool.cpp
  watchdog.cpp
  worker.cpp
  steps/budget.cpp
  steps/cascades.cpp
  steps/change_collector.cpp
  steps/copy_rows.cpp
  steps/define.cpp
  steps/dependencies.cpp
  steps/digests.cpp
  steps/edits.cpp
  steps/fold.cpp
  steps/gathered_keys.cpp
  steps/groups.cpp
  steps/id_finder.cpp
  steps/literals.cpp
  steps/look_up.cpp
  steps/lossy_dumps.cpp
  steps/lost_ids.cpp
  steps/match.cpp
  steps/match_policy.cpp
  steps/new_rows.cpp
  steps/missing_partitions.cpp
  steps/normalise.cpp
  steps/parking.cpp
  steps/partition_pairs.cpp
  steps/record_filter.cpp
  steps/refusal_wording.cpp
  steps/replay.cpp
  steps/replay_history.cpp
  steps/replay_orphans.cpp
  steps/row_builder.cpp
  steps/savings.cpp
  steps/select.cpp
  steps/server_forms.cpp
  steps/slices.cpp
  steps/split.cpp
  steps/timeline.cpp
  steps/value_pairs.cpp
  steps/value_census.cpp
  steps/verify.cpp
  steps/version_order.cpp
  steps/write.cpp
  steps/write_order.cpp)
target_link_libraries(upsert_workers PUBLIC upsert_dialects upsert_sources PRIVATE Boost::json Threads::Threads)
