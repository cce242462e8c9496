find_package(Boost 1.81 REQUIRED COMPONENTS json)
find_package(Threads REQUIRED)

add_library(upsert_workers STATIC
  budget.cpp
  cascades.cpp
  change_writer.cpp
  define.cpp
  frames.cpp
  key_index.cpp
  literals.cpp
  look_up.cpp
  match.cpp
  normalise.cpp
  parents_first.cpp
  partition_pairs.cpp
  policy.cpp
  pool.cpp
  replay.cpp
  select.cpp
  watchdog.cpp
  worker.cpp
  write.cpp)
target_link_libraries(upsert_workers PUBLIC upsert_dialects PRIVATE Boost::json Threads::Threads)
# Without pidfd_open, Boost.Process also runs on older kernels and under the system-call filters of containers.
target_compile_definitions(upsert_workers PRIVATE BOOST_PROCESS_USE_STD_FS BOOST_PROCESS_V2_DISABLE_PIDFD_OPEN)
