# What `cmake --install` puts in place, and the static program that scripts/package releases.
include(GNUInstallDirs)

install(TARGETS cuship)
install(FILES README.md TYPE DOC OPTIONAL)
install(DIRECTORY docs TYPE DOC OPTIONAL)
# The program has these built in. The copies are for reading, and for editors.
install(DIRECTORY arch-profiles schemas DESTINATION "${CMAKE_INSTALL_DATADIR}/cuship")

function(cuship_install_completion shell destination)
  set(script "${PROJECT_BINARY_DIR}/completions-${shell}")
  install(CODE "execute_process(COMMAND [[$<TARGET_FILE:cuship>]] completions ${shell}
                                OUTPUT_FILE [[${script}]] COMMAND_ERROR_IS_FATAL ANY)")
  get_filename_component(folder "${destination}" DIRECTORY)
  get_filename_component(name "${destination}" NAME)
  install(FILES "${script}" DESTINATION "${CMAKE_INSTALL_DATADIR}/${folder}" RENAME "${name}")
endfunction()

if(NOT CMAKE_SYSTEM_NAME STREQUAL "Linux" OR CMAKE_CROSSCOMPILING)
  return()
endif()

cuship_install_completion(bash bash-completion/completions/cuship)
cuship_install_completion(fish fish/vendor_completions.d/cuship.fish)
cuship_install_completion(zsh zsh/site-functions/_cuship)

install(CODE "execute_process(COMMAND [[$<TARGET_FILE:cuship>]] help --man
                              OUTPUT_FILE [[${PROJECT_BINARY_DIR}/cuship.1]] COMMAND_ERROR_IS_FATAL ANY)")
install(FILES "${PROJECT_BINARY_DIR}/cuship.1" DESTINATION "${CMAKE_INSTALL_MANDIR}/man1")

# cuship_static links the objects of the ordinary build again, so it costs seconds.
set(CUSHIP_STATIC_ZSTD "" CACHE FILEPATH "A libzstd.a with threads; defines the target cuship_static")
set(CUSHIP_STATIC_CURL "" CACHE FILEPATH "A libcurl.a that needs only OpenSSL; cuship_static needs it too")
if(NOT CUSHIP_STATIC_ZSTD OR NOT CUSHIP_STATIC_CURL)
  return()
endif()

# Debian and Ubuntu have no libfmt.a, so its functions are compiled from its headers.
file(CONFIGURE OUTPUT "${PROJECT_BINARY_DIR}/static-fmt.cpp" CONTENT [[
#include <fmt/format-inl.h>
template auto fmt::detail::thousands_sep_impl<char>(locale_ref) -> thousands_sep_result<char>;
template auto fmt::detail::decimal_point_impl<char>(locale_ref) -> char;
]])
# A static glibc has these two ways to find a host built in. For any other it would load the machine's own modules,
# which need the machine's own glibc.
file(CONFIGURE OUTPUT "${PROJECT_BINARY_DIR}/static-hosts.cpp" CONTENT [[
#include <nss.h>
extern const int hosts_are_configured = __nss_configure_lookup("hosts", "files dns");
]])
add_executable(cuship_static EXCLUDE_FROM_ALL $<TARGET_OBJECTS:cuship> "${PROJECT_BINARY_DIR}/static-fmt.cpp"
                                              "${PROJECT_BINARY_DIR}/static-hosts.cpp"
                                              "${PROJECT_SOURCE_DIR}/src/cache/curl_library.cpp")
target_compile_definitions(cuship_static PRIVATE CUSHIP_CURL_IS_LINKED)
add_dependencies(cuship_static cuship)
target_include_directories(cuship_static PRIVATE $<TARGET_PROPERTY:fmt::fmt,INTERFACE_INCLUDE_DIRECTORIES>
                                                 "${PROJECT_SOURCE_DIR}/src" ${CURL_INCLUDE_DIRS})
target_link_options(cuship_static PRIVATE -static -s -Wl,--gc-sections)

# By file, because the targets would bring their shared libraries along.
string(REPLACE "/" "_" libraries "${CUSHIP_LIBRARIES}")
list(REVERSE libraries)
list(TRANSFORM libraries REPLACE ".+" "$<TARGET_FILE:cuship_\\0>")
target_link_libraries(cuship_static PRIVATE
                      ${libraries} yaml-cpp utf8proc archive deflate hiredis nettle acl lzma lz4 bz2 z "${CUSHIP_STATIC_ZSTD}"
                      "${CUSHIP_STATIC_CURL}" ssl crypto)
