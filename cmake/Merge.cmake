# Compiles several folders as one translation unit. Most of a unit's time goes into the standard library's headers
# and templates, so this makes a cold build or lint much faster, and a rebuild after one edit slower.

# cuship_merge(HOST OTHER...) moves the sources of the OTHER targets to HOST. Those that need a unit of their own stay.
function(cuship_merge host)
  set(empty "${PROJECT_BINARY_DIR}/empty.cpp")
  file(CONFIGURE OUTPUT "${empty}" CONTENT "")
  foreach(other ${ARGN})
    get_target_property(sources ${other} SOURCES)
    set_property(TARGET ${other} PROPERTY SOURCES "${empty}")
    foreach(source ${sources})
      get_source_file_property(is_apart "${source}" TARGET_DIRECTORY ${other} SKIP_UNITY_BUILD_INCLUSION)
      get_source_file_property(has_macros "${source}" TARGET_DIRECTORY ${other} COMPILE_DEFINITIONS)
      if(is_apart OR has_macros)
        target_sources(${other} PRIVATE "${source}")
      else()
        target_sources(${host} PRIVATE "${source}")
      endif()
    endforeach()
    get_target_property(links ${other} LINK_LIBRARIES)
    list(REMOVE_ITEM links ${host})
    target_link_libraries(${host} PRIVATE ${links})
    target_link_libraries(${other} PUBLIC ${host})
    target_link_libraries(${host} PRIVATE ${other})
  endforeach()
endfunction()

# cuship_merge_folders(COUNT) merges the libraries of each COUNT folders.
function(cuship_merge_folders count)
  set(targets ${CUSHIP_LIBRARIES})
  list(REMOVE_ITEM targets base)  # The tests' stand-ins link base, and must need no DLL.
  list(TRANSFORM targets REPLACE "/" "_")
  list(TRANSFORM targets PREPEND cuship_)
  while(targets)
    list(SUBLIST targets 0 ${count} group)
    list(REMOVE_ITEM targets ${group})
    cuship_merge(${group})
  endwhile()
endfunction()
