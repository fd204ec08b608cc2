cuship_sources(sources "${CMAKE_CURRENT_SOURCE_DIR}")
add_executable(cuship ${sources})
cuship_compile_options(cuship)
target_link_libraries(cuship PRIVATE cuship_exec cuship_github cuship_reproduce cuship_trial
                      CLI11::CLI11 fmt::fmt nlohmann_json::nlohmann_json)
set_target_properties(cuship PROPERTIES RUNTIME_OUTPUT_DIRECTORY "$<1:${PROJECT_BINARY_DIR}>")
if(WIN32)
  # The manifest turns on long paths and UTF-8.
  target_sources(cuship PRIVATE $<IF:$<BOOL:${MSVC}>,cuship.manifest,cuship.rc>)
endif()
set_source_files_properties(command_line.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
cuship_optimise_lightly(cuship)
