# Like the interceptor, this library is loaded into other people's programs. It is not linked to the C library, so
# that its symbols name no version and it loads with any glibc. Before 2.34, dlsym is in libdl.
set(CMAKE_CXX_FLAGS "")
set(CMAKE_MODULE_LINKER_FLAGS "")
add_library(cuship_watcher MODULE watcher.cpp)
cuship_compile_options(cuship_watcher)
target_compile_options(cuship_watcher PRIVATE -fno-exceptions -fno-stack-protector -U_FORTIFY_SOURCE)
target_link_options(cuship_watcher PRIVATE -nostdlib -s LINKER:--no-as-needed)
target_link_libraries(cuship_watcher PRIVATE -l:libdl.so.2)
set_target_properties(cuship_watcher PROPERTIES INTERPROCEDURAL_OPTIMIZATION OFF UNITY_BUILD OFF)
