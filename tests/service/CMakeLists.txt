find_package(Boost 1.81 REQUIRED CONFIG COMPONENTS json)
find_program(CHROMIUM NAMES chromium chromium-browser REQUIRED)
find_program(CHROMEDRIVER chromedriver REQUIRED)
find_program(CURL curl REQUIRED)
find_program(PROMTOOL promtool REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
upsert_add_tests(service_tests
  SOURCES ${sources} ../behaviour/harness/load_test.cpp ../behaviour/harness/stall.cpp
  LIBRARIES upsert_test_support upsert_core Boost::json
  SHARDS 2)
target_compile_definitions(service_tests PRIVATE
  CHROMIUM="${CHROMIUM}" CHROMEDRIVER="${CHROMEDRIVER}" CURL="${CURL}" PROMTOOL="${PROMTOOL}")
set_target_properties(service_tests PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
set_source_files_properties(web_driver.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
add_dependencies(service_tests upsert)
