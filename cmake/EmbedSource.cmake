# Run with cmake -P in the project's top folder. Writes OUTPUT, a C++ file that holds an archive of PATHS.
string(REPLACE "," ";" PATHS "${PATHS}")
execute_process(COMMAND "${CMAKE_COMMAND}" -E tar czf "${OUTPUT}.tar.gz" --format=gnutar -- ${PATHS}
                COMMAND_ERROR_IS_FATAL ANY)
file(READ "${OUTPUT}.tar.gz" hex HEX)
string(REGEX REPLACE "(................................)" "\\1\n" hex "${hex}")
string(REGEX REPLACE "([0-9a-f][0-9a-f])" "0x\\1," bytes "${hex}")
file(WRITE "${OUTPUT}" "#include <string_view>
namespace cuship::embedded {
static const unsigned char bytes[] = {
${bytes}};
std::string_view source_archive() { return {reinterpret_cast<const char*>(bytes), sizeof bytes}; }
}
")
