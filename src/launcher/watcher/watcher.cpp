// The library that watch_log.hpp describes. It takes the place of the C library's functions that look for
// files, calls the real ones, and logs what they found. Its own work goes straight to the kernel, so that it
// never meets itself.

#include <alloca.h>
#include <dlfcn.h>
#include <fcntl.h>
#include <link.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cerrno>
#include <climits>
#include <cstdio>

#include "compiler/interception.hpp"
#include "launcher/watcher/watch_log.hpp"

namespace {

using cuship::compiler::names_compiler;
using cuship::compiler::variable_in;
using cuship::launcher::Seen;
using cuship::launcher::watch_log_bytes;
using cuship::launcher::WatchEvent;
using cuship::launcher::WatchLogHeader;

WatchLogHeader* shared_log = nullptr;
bool has_begun = false;
char own_program[PATH_MAX];

void begin();

void note(Seen what, const char* text = "", WatchEvent event = {}) {
  if (!has_begun) begin();
  if (shared_log == nullptr || text == nullptr) return;
  if (event.process == 0) event.process = getpid();
  event.text_size = std::strlen(text);
  const std::uint64_t at =
      sizeof *shared_log + __atomic_fetch_add(&shared_log->used, event.size_in_log(), __ATOMIC_RELAXED);
  if (at + event.size_in_log() > watch_log_bytes) return;
  char* place = reinterpret_cast<char*>(shared_log) + at;
  std::memcpy(place + sizeof event, text, event.text_size);
  event.what = what;
  std::memcpy(place, &event, sizeof event);
}

const char* started_as() {
  return reinterpret_cast<const char*>(getauxval(AT_EXECFN));  // NOLINT(performance-no-int-to-ptr)
}

/// Another library's constructor may call into this one before its own has run, so the first event does this.
void begin() {
  if (environ == nullptr) return;
  has_begun = true;
  const int cause = errno;
  const char* path = variable_in(environ, cuship::compiler::watch_log_variable);
  const long file = path == nullptr ? -1 : syscall(SYS_openat, AT_FDCWD, path, O_RDWR | O_CLOEXEC);
  if (file >= 0) {
    void* memory =
        mmap(nullptr, watch_log_bytes, PROT_READ | PROT_WRITE, MAP_SHARED, static_cast<int>(file), 0);
    close(static_cast<int>(file));
    syscall(SYS_readlinkat, AT_FDCWD, "/proc/self/exe", own_program, sizeof own_program - 1);
    auto* log = static_cast<WatchLogHeader*>(memory);
    if (memory != MAP_FAILED && std::strcmp(own_program, log->cuship) != 0) shared_log = log;
  }
  errno = cause;
  note(Seen::start, own_program);
  note(Seen::started_as, started_as());
  dl_iterate_phdr(
      [](dl_phdr_info* library, std::size_t /*size*/, void* /*data*/) {
        if (std::strchr(library->dlpi_name, '/') != nullptr) note(Seen::library, library->dlpi_name);
        return 0;
      },
      nullptr);
}

bool compiles_host_code(int argc, char** argv) {
  bool compiles = false;
  bool has_source = false;
  for (int i = 1; i < argc; ++i) {
    const char* suffix = std::strstr(argv[i], cuship::launcher::host_source_suffix);
    has_source =
        has_source || (suffix != nullptr && std::strcmp(suffix, cuship::launcher::host_source_suffix) == 0);
    compiles = compiles || std::strcmp(argv[i], "-c") == 0;
  }
  return compiles && has_source && names_compiler(own_program);
}

[[gnu::constructor]] void watch(int argc, char** argv, char** environment) {
  if (!has_begun) begin();
  if (shared_log == nullptr) return;
  if (argc > 1 && std::strcmp(argv[1], "-c") == 0) note(Seen::shell_line);
  if (variable_in(environment, cuship::launcher::device_job_variable) == nullptr ||
      !compiles_host_code(argc, argv))
    return;
  auto** words = static_cast<const char**>(alloca((static_cast<std::size_t>(argc) + 2) * sizeof(char*)));
  words[0] = cuship::launcher::host_stand_in_name;
  words[1] = started_as();
  for (int i = 1; i <= argc; ++i) words[i + 1] = argv[i];
  syscall(SYS_execve, shared_log->cuship, words, environment);
}

void note_at(int folder, const char* path, Seen what, const WatchEvent& event = {}) {
  if (path == nullptr || *path == '\0') return;  // The call is about a file that is open already.
  note(folder == AT_FDCWD || *path == '/' ? what : Seen::unfollowed, path, event);
}

/// A failure of any other kind, such as a lack of permission, still shows that the path exists.
Seen outcome(bool succeeded, Seen success = Seen::found) {
  if (succeeded) return success;
  return errno == ENOENT || errno == ENOTDIR ? Seen::absent : Seen::found;
}

void note_open(int folder, const char* path, int flags, int file) {
  if (file < 0) return note_at(folder, path, outcome(false));
  struct stat status {};
  syscall(SYS_fstat, file, &status);
  if ((flags & O_ACCMODE) == O_RDONLY) {
    return note_at(folder, path, Seen::read,
                   {.inode = status.st_ino,
                    .size = static_cast<std::uint64_t>(status.st_size),
                    .modified = status.st_mtim.tv_sec * 1'000'000'000 + status.st_mtim.tv_nsec});
  }
  // A file that is opened for writing and not emptied may also be read, and no event would show that.
  const bool keeps_contents = S_ISREG(status.st_mode) && (status.st_size > 0 || (flags & O_APPEND) != 0);
  note_at(folder, path, keeps_contents ? Seen::unfollowed : Seen::written);
}

void note_stream(const char* path, const char* mode, FILE* stream) {
  const bool only_reads = mode[0] == 'r' && std::strchr(mode, '+') == nullptr;
  note_open(AT_FDCWD, path, only_reads ? O_RDONLY : O_WRONLY | (mode[0] == 'a' ? O_APPEND : 0),
            stream == nullptr ? -1 : fileno(stream));
}

int status_at(int folder, const char* path, void* status, int flags) {
  const auto result = static_cast<int>(syscall(SYS_newfstatat, folder, path, status, flags));
  note_at(folder, path, outcome(result == 0));
  return result;
}

}  // namespace

// NOLINTBEGIN(bugprone-macro-parentheses)

/// Defines the function NAME. Its name in C++ is another, so that it need not match the headers' declaration.
#define REPLACE(Result, NAME, parameters)                     \
  extern "C" Result watched_##NAME parameters __asm__(#NAME); \
  Result watched_##NAME parameters

/// The same, for one that runs `before`, calls the real NAME, and runs `after` with its `result`.
#define AROUND(Result, NAME, parameters, arguments, before, after)                         \
  REPLACE(Result, NAME, parameters) {                                                      \
    static decltype(&watched_##NAME) real = nullptr;                                       \
    if (real == nullptr) real = reinterpret_cast<decltype(real)>(dlsym(RTLD_NEXT, #NAME)); \
    before;                                                                                \
    const auto result = real arguments;                                                    \
    after;                                                                                 \
    return result;                                                                         \
  }
#define AFTER(Result, NAME, parameters, arguments, after) AROUND(Result, NAME, parameters, arguments, , after)

#define OPEN(NAME)                                                               \
  AFTER(int, NAME, (const char* path, int flags, int mode), (path, flags, mode), \
        note_open(AT_FDCWD, path, flags, result))
#define OPEN_AT(NAME)                                                                        \
  AFTER(int, NAME, (int at, const char* path, int flags, int mode), (at, path, flags, mode), \
        note_open(at, path, flags, result))
#define STREAM(NAME) \
  AFTER(FILE*, NAME, (const char* path, const char* mode), (path, mode), note_stream(path, mode, result))
#define REOPEN(NAME)                                                                     \
  AFTER(FILE*, NAME, (const char* path, const char* mode, FILE* old), (path, mode, old), \
        note_stream(path, mode, result))
#define TEMPORARY(NAME) \
  AFTER(int, NAME, (char* path, int more, int flags), (path, more, flags), note(Seen::written, path))
#define ACCESS(NAME) \
  AFTER(int, NAME, (const char* path, int mode), (path, mode), note(outcome(result == 0), path))
#define REAL_PATH(NAME)                                                                    \
  AFTER(char*, NAME, (const char* path, char* into, std::size_t room), (path, into, room), \
        note(outcome(result != nullptr, Seen::real_path), path))
#define READ_LINK(NAME)                                                                 \
  AFTER(long, NAME, (const char* path, char* into, std::size_t size, std::size_t room), \
        (path, into, size, room), note(outcome(result >= 0 || errno == EINVAL, Seen::real_path), path))
#define VARIABLE(NAME) AFTER(char*, NAME, (const char* name), (name), note(Seen::variable, name))
#define DATE(NAME, what) AFTER(void*, NAME, (const void* time, void* into), (time, into), note(what))
#define EXEC(NAME)                                                                                  \
  AROUND(int, NAME, (const char* path, char** argv, char** environment), (path, argv, environment), \
         note(Seen::exec, path), note(Seen::exec_failed, path))
#define SPAWN(NAME)                                                                                          \
  AFTER(int, NAME,                                                                                           \
        (pid_t * child, const char* path, void* actions, void* attributes, char** argv, char** environment), \
        (child, path, actions, attributes, argv, environment),                                               \
        if (result == 0) note(child == nullptr ? Seen::unfollowed : Seen::exec, path,                        \
                              {.process = child == nullptr ? 0 : *child}))

// Programs that were built before glibc 2.33 call the functions with a version, which dlsym no longer finds.
#define STATUS(NAME, VERSIONED, flags)                                                                      \
  REPLACE(int, NAME, (const char* path, void* status)) { return status_at(AT_FDCWD, path, status, flags); } \
  REPLACE(int, VERSIONED, (int /*version*/, const char* path, void* status)) {                              \
    return status_at(AT_FDCWD, path, status, flags);                                                        \
  }
#define STATUS_AT(NAME, VERSIONED)                                                                \
  REPLACE(int, NAME, (int at, const char* path, void* status, int flags)) {                       \
    return status_at(at, path, status, flags);                                                    \
  }                                                                                               \
  REPLACE(int, VERSIONED, (int /*version*/, int at, const char* path, void* status, int flags)) { \
    return status_at(at, path, status, flags);                                                    \
  }

// NOLINTEND(bugprone-macro-parentheses)

// A form with fewer parameters than its macro ignores the rest, which only pass through registers.
// clang-format off
OPEN(open) OPEN(open64) OPEN(__open_2) OPEN(__open64_2)
OPEN_AT(openat) OPEN_AT(openat64) OPEN_AT(__openat_2) OPEN_AT(__openat64_2)
STREAM(fopen) STREAM(fopen64) REOPEN(freopen) REOPEN(freopen64)
TEMPORARY(mkstemp) TEMPORARY(mkstemp64) TEMPORARY(mkstemps) TEMPORARY(mkstemps64) TEMPORARY(mkostemp) TEMPORARY(mkostemps)
STATUS(stat, __xstat, 0) STATUS(stat64, __xstat64, 0)
STATUS(lstat, __lxstat, AT_SYMLINK_NOFOLLOW) STATUS(lstat64, __lxstat64, AT_SYMLINK_NOFOLLOW)
STATUS_AT(fstatat, __fxstatat) STATUS_AT(fstatat64, __fxstatat64)
ACCESS(access) ACCESS(eaccess) ACCESS(euidaccess)
REAL_PATH(realpath) REAL_PATH(__realpath_chk) REAL_PATH(canonicalize_file_name)
READ_LINK(readlink) READ_LINK(__readlink_chk)
VARIABLE(getenv) VARIABLE(secure_getenv)
DATE(localtime, Seen::local_time) DATE(localtime_r, Seen::local_time)
DATE(gmtime, Seen::fixed_time) DATE(gmtime_r, Seen::fixed_time)
EXEC(execv) EXEC(execve) EXEC(execvp) EXEC(execvpe) SPAWN(posix_spawn) SPAWN(posix_spawnp)
AFTER(int, statx, (int at, const char* path, int flags, unsigned mask, void* status), (at, path, flags, mask, status),
      note_at(at, path, outcome(result == 0)))
AFTER(int, faccessat, (int at, const char* path, int mode, int flags), (at, path, mode, flags),
      note_at(at, path, outcome(result == 0)))
AFTER(void*, opendir, (const char* path), (path), note(outcome(result != nullptr, Seen::listing), path))
AFTER(int, rename, (const char* from, const char* to), (from, to), note(Seen::written, to))
AFTER(int, chdir, (const char* path), (path), note(Seen::unfollowed, path))
    // clang-format on
