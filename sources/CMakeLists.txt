find_package(OpenSSL REQUIRED COMPONENTS Crypto)

add_library(upsert_sources STATIC
  glob.cpp
  inputs.cpp
  output_file.cpp)
target_link_libraries(upsert_sources PUBLIC upsert_formats PRIVATE OpenSSL::Crypto)
