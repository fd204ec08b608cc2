cuship_library(github USES index release LINKS deps::mustache)
cuship_embed(github workflow_templates templates/workflow.yml templates/build.yml templates/checkout.yml templates/own_job.yml)

# Generated workflows refer to the GitHub repository that this program was built from, where there is one.
set(CUSHIP_ACTION "" CACHE STRING "OWNER/REPOSITORY@REF of the action (default: from git's origin)")
function(cuship_git result)
  execute_process(COMMAND git ${ARGN} WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}"
                  OUTPUT_VARIABLE output OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
  set(${result} "${output}" PARENT_SCOPE)
endfunction()

set(action "${CUSHIP_ACTION}")
if(NOT action AND EXISTS "${PROJECT_SOURCE_DIR}/.git")
  cuship_git(origin remote get-url origin)
  if(origin MATCHES "[/@]github\\.com[:/]([A-Za-z0-9_.-]+/[A-Za-z0-9_.-]+)/?$")
    string(REGEX REPLACE "\\.git$" "" repository "${CMAKE_MATCH_1}")
    cuship_git(ref describe --tags --exact-match --match "v[0-9]*")
    if(NOT ref)
      cuship_git(ref merge-base HEAD origin/HEAD)  # The newest commit that GitHub has too.
    endif()
    if(ref)
      set(action "${repository}@${ref}")
    endif()
  endif()
endif()
set_source_files_properties(action.cpp PROPERTIES COMPILE_DEFINITIONS "CUSHIP_ACTION=\"${action}\"")

# Without such a repository, a workflow needs a copy of the action, so the program carries its own source.
set(own_paths CMakeLists.txt action.yml vcpkg.json arch-profiles cmake docs/rules.md schemas scripts src)
if(EXISTS "${PROJECT_SOURCE_DIR}/LICENSE")
  list(APPEND own_paths LICENSE)
endif()
set(own_names ${own_paths})
list(TRANSFORM own_paths PREPEND "${PROJECT_SOURCE_DIR}/")
list(TRANSFORM own_paths APPEND "/*" REGEX "/[a-z-]+$")
file(GLOB_RECURSE own_files CONFIGURE_DEPENDS ${own_paths})
set(archive "${CMAKE_CURRENT_BINARY_DIR}/source.tar.gz")
add_custom_command(OUTPUT "${archive}" DEPENDS ${own_files} WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}" VERBATIM
                   COMMAND "${CMAKE_COMMAND}" -E tar czf "${archive}" --format=gnutar -- ${own_names})
cuship_embed_built(github source_archive "${archive}")

cuship_optimise_lightly(cuship_github)
