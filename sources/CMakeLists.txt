find_package(OpenSSL REQUIRED COMPONENTS Crypto)

add_library(upsert_sources STATIC
  glob.cpp
  local_files.cpp
  output_file.cpp
  source.cpp)
target_link_libraries(upsert_sources PUBLIC upsert_formats PRIVATE OpenSSL::Crypto)
