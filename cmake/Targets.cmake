# How every folder under src/ and tests/ becomes a target.

# The .cpp files of a folder, less those for another platform (*_posix.cpp, *_windows.cpp).
function(cuship_sources result folder)
  file(GLOB sources CONFIGURE_DEPENDS "${folder}/*.cpp")
  if(WIN32)
    list(FILTER sources EXCLUDE REGEX "_posix(_test)?\\.cpp$")
  else()
    list(FILTER sources EXCLUDE REGEX "_windows(_test)?\\.cpp$")
  endif()
  set(${result} ${sources} PARENT_SCOPE)
endfunction()

function(cuship_compile_options target)
  target_include_directories(${target} PUBLIC "${PROJECT_SOURCE_DIR}/src")
  if(MSVC)
    target_compile_options(${target} PRIVATE /W3 /utf-8 /bigobj /permissive-)
  else()
    # GCC 12 raises -Wrestrict on correct std::string code (GCC bug 105329).
    target_compile_options(${target} PRIVATE -Wall -Wextra -Wshadow -Wno-missing-field-initializers
                           $<$<CXX_COMPILER_ID:GNU>:-Wno-restrict>)
    if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND CMAKE_BUILD_TYPE MATCHES "Rel")
      # When optimising, it also takes the strings of nested aggregates for uninitialised.
      target_compile_options(${target} PRIVATE -Wno-maybe-uninitialized)
    endif()
  endif()
  set_target_properties(${target} PROPERTIES COMPILE_WARNING_AS_ERROR ${CUSHIP_WERROR})
endfunction()

# For code that only waits on other programs, where a faster compile is worth more.
function(cuship_optimise_lightly target)
  if(NOT MSVC)
    target_compile_options(${target} PRIVATE $<$<CONFIG:Release>:-O1>)
  endif()
endfunction()

# cuship_library(NAME [USES folder...] [LINKS third-party-target...]) makes cuship_NAME from the current folder.
function(cuship_library name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "USES;LINKS")
  cuship_sources(sources "${CMAKE_CURRENT_SOURCE_DIR}")
  list(TRANSFORM arg_USES PREPEND cuship_)
  add_library(cuship_${name} STATIC ${sources})
  cuship_compile_options(cuship_${name})
  target_link_libraries(cuship_${name} PUBLIC ${arg_USES} PRIVATE fmt::fmt nlohmann_json::nlohmann_json ${arg_LINKS})
endfunction()

# cuship_preloaded_library(TARGET SOURCE [LIBRARY...]) makes a library that is loaded into other people's programs,
# whatever flags cuship itself is built with. It is not linked to the C library, so that its symbols name no version
# and it loads with any glibc. Before 2.34, dlsym is in libdl.
macro(cuship_preloaded_library target source)
  set(CMAKE_CXX_FLAGS "")
  set(CMAKE_MODULE_LINKER_FLAGS "")
  add_library(${target} MODULE ${source})
  cuship_compile_options(${target})
  target_compile_options(${target} PRIVATE -fno-exceptions -fno-stack-protector -U_FORTIFY_SOURCE)
  target_link_options(${target} PRIVATE -nostdlib -s LINKER:--no-as-needed)
  target_link_libraries(${target} PRIVATE ${ARGN})
  set_target_properties(${target} PROPERTIES INTERPROCEDURAL_OPTIMIZATION OFF UNITY_BUILD OFF)
endmacro()

# cuship_embed(NAME FUNCTION FILE...) builds files into cuship_NAME, which declares for itself
#   std::vector<EmbeddedFile> cuship::embedded::FUNCTION();
function(cuship_embed name function)
  set(rows "")
  foreach(path IN LISTS ARGN)
    get_filename_component(path "${path}" ABSOLUTE)
    get_filename_component(file_name "${path}" NAME)
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${path}")
    file(READ "${path}" hex HEX)
    string(REGEX REPLACE "(..)" "\\\\x\\1" escaped "${hex}")
    # MSVC limits the length of one literal, so break it into lines.
    string(REPLACE "\\x0a" "\\x0a\"\n\"" escaped "${escaped}")
    string(APPEND rows "{\"${file_name}\",\n\"${escaped}\"},\n")
  endforeach()
  set(output "${CMAKE_CURRENT_BINARY_DIR}/embedded-${function}.cpp")
  file(CONFIGURE OUTPUT "${output}" @ONLY CONTENT [[
#include "base/embedded.hpp"
namespace cuship::embedded {
std::vector<EmbeddedFile> @function@() { return {
@rows@}; }
}
]])
  target_sources(cuship_${name} PRIVATE "${output}")
endfunction()

# cuship_embed_built(NAME FUNCTION FILE) does the same for one file that the build makes, or a target's file:
#   std::string_view cuship::embedded::FUNCTION();
function(cuship_embed_built name function input)
  set(file "${input}")
  if(TARGET "${input}")
    set(file "$<TARGET_FILE:${input}>")
  endif()
  set(script "${PROJECT_SOURCE_DIR}/cmake/EmbedBytes.cmake")
  set(output "${CMAKE_CURRENT_BINARY_DIR}/embedded-${function}.cpp")
  add_custom_command(OUTPUT "${output}" DEPENDS "${input}" "${script}" VERBATIM
                     COMMAND "${CMAKE_COMMAND}" "-DINPUT=${file}" "-DOUTPUT=${output}" -DFUNCTION=${function} -P "${script}")
  target_sources(cuship_${name} PRIVATE "${output}")
  set_source_files_properties("${output}" PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
endfunction()
