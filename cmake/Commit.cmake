# Run with cmake -P. Writes OUTPUT, a C++ file with the commit that SOURCE is at, unless it says so already.
# Outside a checkout the commit is in the file COMMIT, which `git archive` fills in.
set(commit "")
if(EXISTS "${SOURCE}/.git")
  execute_process(COMMAND git describe --always --dirty --exclude=* WORKING_DIRECTORY "${SOURCE}"
                  OUTPUT_VARIABLE commit OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
elseif(EXISTS "${SOURCE}/COMMIT")
  file(STRINGS "${SOURCE}/COMMIT" commit REGEX "^[0-9a-f]+(-dirty)?$")
endif()
if(commit STREQUAL "")
  set(commit unknown)
endif()
file(CONFIGURE OUTPUT "${OUTPUT}" @ONLY CONTENT [[
#include <string_view>
namespace cuship {
std::string_view program_commit() { return "@commit@"; }
}
]])
