find_package(Boost 1.81 REQUIRED CONFIG COMPONENTS json)
find_package(OpenSSL REQUIRED COMPONENTS Crypto)

add_library(upsert_sources STATIC
  archive_members.cpp
  folder_marks.cpp
  glob.cpp
  helper_program.cpp
  hive.cpp
  local_files.cpp
  output_file.cpp
  part.cpp
  paths.cpp
  rclone.cpp
  rclone_log.cpp
  remote_files.cpp
  remote_name.cpp
  sha256.cpp
  source.cpp
  ssh_login.cpp
  stash.cpp
  store.cpp
  store_config.cpp
  store_listing.cpp
  work_folder.cpp)
target_link_libraries(upsert_sources PUBLIC upsert_formats PRIVATE Boost::json OpenSSL::Crypto)
