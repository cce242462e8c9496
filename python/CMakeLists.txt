# Assembles the package in build/python/upsert, from where it can be imported. scripts/dist makes a wheel of it.
set(package ${PROJECT_BINARY_DIR}/python/upsert)
find_package(Threads REQUIRED)

add_library(upsert_python MODULE native/background_call.cpp native/bridge.cpp native/json_lines.cpp)
target_link_libraries(upsert_python PRIVATE upsert::upsert upsert_core Threads::Threads)
# With an RPATH, unlike a RUNPATH, a Python that has its own libstdc++, as conda's does, still gets that one.
target_link_options(upsert_python PRIVATE LINKER:--disable-new-dtags)
target_link_options(upsert_python PRIVATE LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/native/exports.map)
set_target_properties(upsert_python PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${package}/_native/lib)

add_executable(upsert-python-commands native/generate.cpp)
target_link_libraries(upsert-python-commands PRIVATE upsert_library)
set_target_properties(upsert-python-commands PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
add_custom_command(OUTPUT ${package}/_commands.py
  COMMAND upsert-python-commands ${package}/_commands.py
  DEPENDS upsert-python-commands)
add_custom_target(python_package ALL DEPENDS ${package}/_commands.py)
add_dependencies(python_package upsert_python)

file(GLOB names CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/upsert upsert/*.py upsert/py.typed)
foreach(name ${names})
  configure_file(upsert/${name} ${package}/${name} COPYONLY)
endforeach()
configure_file(upsert_command.py ${package}/../upsert_command.py COPYONLY)
file(MAKE_DIRECTORY ${package}/_native/bin)
file(CREATE_LINK ../../../../upsert ${package}/_native/bin/upsert SYMBOLIC)
