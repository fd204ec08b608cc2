cmake_minimum_required(VERSION 3.22)
project(cuship VERSION 0.2.0 LANGUAGES CXX DESCRIPTION "Builds CUDA releases and proves which GPUs they run on")

option(CUSHIP_TESTS "Build the tests" ON)
option(CUSHIP_FUZZ "Build the libFuzzer targets; scripts/fuzz sets the flags that they need" OFF)
option(CUSHIP_WERROR "Treat compiler warnings as errors" OFF)
set(CUSHIP_FOLDERS_PER_UNIT 1 CACHE STRING "In a unity build, how many folders of src/ make one translation unit")
set(CUSHIP_TESTS_PER_UNIT 20 CACHE STRING "In a unity build, how many files of unit tests make one; 0 for all")
set(CUSHIP_TEST_FOLDERS "" CACHE STRING "The folders whose unit tests are built; empty for all")

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_UNITY_BUILD_BATCH_SIZE 0)
if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()

if(MINGW)
  enable_language(RC)
endif()

include(cmake/Dependencies.cmake)
include(cmake/Merge.cmake)
include(cmake/Targets.cmake)

# Each library comes after those that it uses.
set(CUSHIP_LIBRARIES base cache cuda binary archive host config compiler launcher init audit/scan audit/gates audit/loader audit
                     audit/render size index plan probe monitor checks exec build readiness trial package manifest release reproduce github)
foreach(folder ${CUSHIP_LIBRARIES} cli)
  add_subdirectory(src/${folder})
endforeach()
cuship_merge_folders(${CUSHIP_FOLDERS_PER_UNIT})
include(cmake/Install.cmake)

if(CUSHIP_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
if(CUSHIP_FUZZ)
  add_subdirectory(tests/fuzz)
endif()
