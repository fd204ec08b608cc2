# Cross-builds for Windows with MinGW, against the libraries that scripts/test-windows prepares.
set(CMAKE_SYSTEM_NAME Windows)
set(CMAKE_SYSTEM_PROCESSOR AMD64)
set(CMAKE_CXX_COMPILER x86_64-w64-mingw32-g++-posix)
set(CMAKE_RC_COMPILER x86_64-w64-mingw32-windres)
set(CMAKE_CROSSCOMPILING_EMULATOR wine)
# -Og compiles faster than -O0 here, since it leaves far fewer functions for the assembler.
set(CMAKE_CXX_FLAGS_INIT "-Wa,-mbig-obj -Og -Wno-maybe-uninitialized")

# GNU ar and ld take minutes over the many sections of an unoptimised unity build; LLVM's take under a second.
find_program(CMAKE_AR llvm-ar REQUIRED)
find_program(CMAKE_RANLIB llvm-ranlib REQUIRED)
set(CMAKE_EXE_LINKER_FLAGS_INIT "-static -s -fno-use-linker-plugin -B${CMAKE_CURRENT_LIST_DIR}/")

foreach(kind INCLUDE LIBRARY PACKAGE)
  set(CMAKE_FIND_ROOT_PATH_MODE_${kind} ONLY)
endforeach()
