# Two test programs: unit_test has the folders that are named after a library, and e2e_test runs the program.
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

# cuship_test_program(NAME COST SOURCE...) makes NAME_test. CTest starts the tests of the greatest COST first.
function(cuship_test_program name cost)
  add_executable(${name}_test ${ARGN})
  cuship_test_options(${name}_test)
  target_link_libraries(${name}_test PRIVATE test_support GTest::gmock_main)
  gtest_discover_tests(${name}_test TEST_PREFIX ${name}. DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60
                       PROPERTIES TIMEOUT 900 COST ${cost}
                                  ENVIRONMENT "CPLUS_INCLUDE_PATH=${CMAKE_CURRENT_SOURCE_DIR}/support/lean")
endfunction()

cuship_sources(sources "${CMAKE_CURRENT_SOURCE_DIR}/e2e")
if(sources)  # Windows has tests/windows in their place.
  cuship_test_program(e2e 1 ${sources})  # The long tests go first, so that no core is idle at the end.
  add_dependencies(e2e_test cuship)
endif()

set(folders ${CUSHIP_TEST_FOLDERS})
if(NOT folders)
  set(folders ${CUSHIP_LIBRARIES})
endif()
set(unit_sources "")
foreach(folder ${folders})
  cuship_sources(sources "${CMAKE_CURRENT_SOURCE_DIR}/${folder}")
  list(APPEND unit_sources ${sources})
endforeach()
cuship_test_program(unit 0 ${unit_sources})
set_target_properties(unit_test PROPERTIES UNITY_BUILD_BATCH_SIZE ${CUSHIP_TESTS_PER_UNIT})
if("launcher" IN_LIST folders)
  add_dependencies(unit_test cuship)
endif()
list(TRANSFORM folders REPLACE "^audit$" "audit/render")  # tests/audit has the tests of all the folders under it.
list(TRANSFORM folders REPLACE "/" "_")
list(TRANSFORM folders PREPEND cuship_)
target_link_libraries(unit_test PRIVATE ${folders})

if(MINGW AND CMAKE_CROSSCOMPILING)
  add_subdirectory(windows)
endif()
