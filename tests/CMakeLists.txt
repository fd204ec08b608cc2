# One test program per folder. Those named after a folder of src/ test that library; e2e runs the program.
find_package(GTest CONFIG REQUIRED)
include(GoogleTest)

function(cuship_test_options target)
  cuship_compile_options(${target})
  if(NOT MSVC)
    target_compile_options(${target} PRIVATE -O0)  # Tests spend their time in the code under test.
    # In a unity build GCC takes test sources for headers, where a file-local fixture would be a fault.
    target_compile_options(${target} PRIVATE $<$<CXX_COMPILER_ID:GNU>:-Wno-subobject-linkage>)
  endif()
endfunction()

cuship_sources(sources "${CMAKE_CURRENT_SOURCE_DIR}/support")
add_library(test_support STATIC ${sources})
cuship_test_options(test_support)
target_include_directories(test_support PUBLIC "${CMAKE_CURRENT_SOURCE_DIR}")
target_link_libraries(test_support PUBLIC cuship_base GTest::gmock fmt::fmt nlohmann_json::nlohmann_json)
target_compile_definitions(test_support PRIVATE
  "CUSHIP_SOURCE_DIR=\"${PROJECT_SOURCE_DIR}\""
  "CUSHIP_PROGRAM=\"${PROJECT_BINARY_DIR}/cuship${CMAKE_EXECUTABLE_SUFFIX}\"")

foreach(folder ${CUSHIP_LIBRARIES} e2e)
  cuship_sources(sources "${CMAKE_CURRENT_SOURCE_DIR}/${folder}")
  if(NOT sources)
    continue()
  endif()
  add_executable(${folder}_test ${sources})
  cuship_test_options(${folder}_test)
  target_link_libraries(${folder}_test PRIVATE test_support GTest::gmock_main)
  set(cost 0)
  if(folder STREQUAL "e2e")
    set(cost 1)  # The long tests go first, so that no core is idle at the end.
  endif()
  if(folder MATCHES "e2e|launcher")
    add_dependencies(${folder}_test cuship)
  endif()
  if(folder STREQUAL "audit")
    target_link_libraries(audit_test PRIVATE cuship_audit_render)  # It tests all the folders under src/audit.
  elseif(NOT folder STREQUAL "e2e")
    target_link_libraries(${folder}_test PRIVATE cuship_${folder})
  endif()
  gtest_discover_tests(${folder}_test TEST_PREFIX ${folder}. DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60
                       PROPERTIES TIMEOUT 900 COST ${cost})
endforeach()

if(CUSHIP_ONE_TEST_UNIT)
  cuship_merge_folders(%_test 100)
endif()

if(MINGW AND CMAKE_CROSSCOMPILING)
  add_subdirectory(windows)
endif()
