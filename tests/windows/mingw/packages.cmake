# Stands in for the CMake packages of the header-only libraries and GoogleTest. Debian's own would put
# /usr/include, and with it glibc's headers, on MinGW's path.
if(TARGET Boost::headers)
  return()
endif()
get_filename_component(prefix "${CMAKE_CURRENT_LIST_DIR}/../../.." ABSOLUTE)
foreach(name Boost::headers CLI11::CLI11 fmt::fmt nlohmann_json::nlohmann_json GTest::gmock GTest::gmock_main)
  add_library(${name} INTERFACE IMPORTED GLOBAL)
  target_include_directories(${name} INTERFACE "${prefix}/include")
endforeach()
target_link_libraries(GTest::gmock INTERFACE "${prefix}/lib/libgmock.a")
target_link_libraries(GTest::gmock_main INTERFACE GTest::gmock)
target_compile_definitions(fmt::fmt INTERFACE FMT_HEADER_ONLY)
