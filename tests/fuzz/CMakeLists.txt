option(UPSERT_FUZZ "Link the fuzz targets with libFuzzer; the preset `fuzz` sets this and the flags it needs" OFF)

# Without the option they are still compiled, so that they keep up with the code.
foreach(subject IN ITEMS conversion csv json sheet xml)
  set(target fuzz_${subject})
  if(UPSERT_FUZZ)
    add_executable(${target} ${subject}.cpp)
    target_link_options(${target} PRIVATE -fsanitize=fuzzer)
  else()
    add_library(${target} OBJECT ${subject}.cpp)
  endif()
  target_link_libraries(${target} PRIVATE upsert_formats)
endforeach()
