include(GNUInstallDirs)

add_executable(upsert-manual manual/completion.cpp manual/main.cpp manual/manual.cpp manual/pages.cpp)
target_link_libraries(upsert-manual PRIVATE upsert_apps)
set_target_properties(upsert-manual PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

add_custom_command(OUTPUT reference.md upsert.1 upsert.1.gz upsert.bash upsert.fish upsert.zsh
  COMMAND upsert-manual .
  COMMAND gzip --best --force --keep --no-name upsert.1
  DEPENDS upsert-manual)
add_custom_target(manual ALL DEPENDS reference.md)
add_custom_target(reference COMMAND ${CMAKE_COMMAND} -E copy reference.md ${PROJECT_SOURCE_DIR}/docs/reference.md)
add_dependencies(reference manual)

set(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME program)
set(made ${CMAKE_CURRENT_BINARY_DIR})
install(TARGETS upsert)
install(FILES ${made}/upsert.1.gz DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
install(FILES ${made}/upsert.bash DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions RENAME upsert)
install(FILES ${made}/upsert.fish DESTINATION ${CMAKE_INSTALL_DATADIR}/fish/vendor_completions.d)
install(FILES ${made}/upsert.zsh DESTINATION ${CMAKE_INSTALL_DATADIR}/zsh/vendor-completions RENAME _upsert)
install(FILES ${made}/reference.md ${PROJECT_SOURCE_DIR}/CHANGELOG.md TYPE DOC)

# The library finds its workers' executable in ../bin, so it goes into a plain lib/ on every distribution.
if(UPSERT_LIBRARY)
  include(CMakePackageConfigHelpers)
  write_basic_package_version_file(upsert-config-version.cmake COMPATIBILITY SameMinorVersion)
  install(TARGETS upsert_shared EXPORT upsert-config DESTINATION lib COMPONENT library)
  install(EXPORT upsert-config NAMESPACE upsert:: DESTINATION lib/cmake/upsert COMPONENT library)
  install(FILES ${made}/upsert-config-version.cmake DESTINATION lib/cmake/upsert COMPONENT library)
  install(DIRECTORY ${PROJECT_SOURCE_DIR}/include/upsert DESTINATION include COMPONENT library)
endif()

# A package for each component, since Arrow is many times the size of the rest, and few need the library.
set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The upsert maintainers <upsert@localhost>" CACHE STRING "The packages' maintainer")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEB_COMPONENT_INSTALL ON)
get_cmake_property(CPACK_COMPONENTS_ALL COMPONENTS)  # Left to itself, CPack ignores the settings of a lone component.
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION database)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PROGRAM_PACKAGE_NAME upsert)
set(CPACK_DEBIAN_PROGRAM_PACKAGE_DEPENDS tzdata)
set(CPACK_DEBIAN_PROGRAM_PACKAGE_RECOMMENDS "ca-certificates, upsert-parquet")
set(CPACK_DEBIAN_PROGRAM_PACKAGE_SUGGESTS rclone)
set(CPACK_DEBIAN_PROGRAM_DESCRIPTION "It reads and writes CSV, JSON and Excel files. A load is one transaction.")
set(CPACK_DEBIAN_PARQUET_PACKAGE_DEPENDS "upsert (= ${PROJECT_VERSION})")
set(CPACK_DEBIAN_PARQUET_DESCRIPTION "This package adds Parquet files, through Apache Arrow.")
set(CPACK_DEBIAN_LIBRARY_PACKAGE_DEPENDS "upsert (= ${PROJECT_VERSION})")
set(CPACK_DEBIAN_LIBRARY_DESCRIPTION "This package adds the C++ library, with its header and its CMake package.")
include(CPack)
