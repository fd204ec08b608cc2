#include "base/process.hpp"

// Boost 1.81's process headers use these two without including them.
#include <boost/optional.hpp>
#include <boost/type_traits.hpp>

#include <boost/asio/io_context.hpp>
#include <boost/asio/readable_pipe.hpp>
#include <boost/process/v2/process.hpp>
#include <boost/process/v2/start_dir.hpp>
#include <boost/process/v2/stdio.hpp>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <mutex>
#include <thread>

#include "base/interrupt.hpp"
#include "base/stopwatch.hpp"
#ifdef _WIN32
#include "base/process_windows.hpp"
#else
#include "base/process_posix.hpp"
#endif

namespace cuship {
namespace {

namespace asio = boost::asio;
namespace bp = boost::process::v2;
using namespace std::chrono_literals;

constexpr double grace_seconds = 3;

/// One output stream of the child, collected into a string.
class Collector {
 public:
  Collector(asio::io_context& context, std::string& text, std::optional<int> terminal_width = {})
      : pipe_(context), child_end_(context, pipe_, terminal_width), text_(text) {}

  auto child_end() { return child_end_.native_handle(); }
  auto second_child_end() { return child_end_.second_handle(); }

  void start() {
    child_end_.close();
    read_more();
  }

 private:
  void read_more() {
    pipe_.async_read_some(asio::buffer(block_), [this](boost::system::error_code error, std::size_t size) {
      text_.append(block_, size);
      if (!error) read_more();
    });
  }

  asio::readable_pipe pipe_;
  platform::ChildEnd child_end_;
  std::string& text_;
  char block_[1 << 16];
};

fs::path locate_program(const Command& command, const Environment& environment) {
  const std::string& name = command.argv.at(0);
  const auto path = environment.find("PATH");
  const auto program =
      find_program(to_path(name).has_parent_path() ? to_text(command.folder / to_path(name)) : name,
                   path == environment.end() ? std::nullopt : std::optional(path->second));
  if (!program) {
    throw Error(Failure::system, "cannot run " + name + ": there is no such executable",
                "install it, or add its folder to PATH");
  }
  return *program;
}

void deliver_lines(std::string& pending, const std::function<void(std::string_view)>& on_line) {
  std::size_t start = 0;
  for (auto end = pending.find('\n'); end != std::string::npos; end = pending.find('\n', start)) {
    std::string_view line = std::string_view(pending).substr(start, end - start);
    if (line.ends_with('\r')) line.remove_suffix(1);
    on_line(line);
    start = end + 1;
  }
  pending.erase(0, start);
}

}  // namespace

Environment environment_for(const Command& command) {
  Environment environment = command.inherit_env ? current_environment() : Environment{};
  const auto remove = [&](const std::string& name) {
    environment.erase(name);
    // Windows takes names in any case.
    if (on_windows)
      std::erase_if(environment, [&](const auto& entry) { return lower(entry.first) == lower(name); });
  };
  for (const std::string& name : command.unset) remove(name);
  for (const auto& [name, value] : command.env) {
    remove(name);
    environment[on_windows && lower(name) == "path" ? "PATH" : name] = value;
  }
  return environment;
}

ProcessResult run(const Command& command, const std::function<void(std::string_view)>& on_line) {
  if (!command.cleanup) throw_if_interrupted();
  const Environment environment = environment_for(command);
  const fs::path program = locate_program(command, environment);
  ProcessResult result;
  platform::ProcessTree tree(command, program, environment);
  const fs::path folder = command.folder.empty() ? "." : command.folder;
  asio::io_context context;

  // Programs are started one at a time, so that no child inherits the pipes of another.
  static std::mutex starting;
  std::unique_lock lock(starting);
  Collector output(context, result.output);
  Collector errors(context, result.errors, command.terminal_width);
  const auto start = [&](bp::process_stdio streams) {
    bp::process child(context, bp::filesystem::path(tree.program().native()), tree.arguments(), streams,
                      bp::process_start_dir(folder.native()), tree);
    tree.started(child);
    child.detach();
  };
  try {
    const auto error_end = command.separate_errors ? errors.child_end() : output.second_child_end();
    if (command.share_streams) {
      start({});
    } else if (command.share_input) {
      start({{}, output.child_end(), error_end});
    } else {
      start({nullptr, output.child_end(), error_end});
    }
  } catch (const boost::system::system_error& problem) {
    throw Error(Failure::system, "cannot run " + to_text(program) + ": " + problem.code().message(),
                "check that it is a program for this machine, and that its working folder exists");
  }
  output.start();
  errors.start();
  lock.unlock();

  const Stopwatch clock;
  std::optional<Stopwatch> stopping;
  try {
    for (auto pause = 50us; !tree.finished(result);) {
      if (context.stopped()) {  // Its output has closed, so it is probably about to exit.
        std::this_thread::sleep_for(pause);
        pause = std::min<std::chrono::microseconds>(pause * 2, 20ms);
      } else {
        context.run_for(50ms);
      }
      if (on_line) deliver_lines(result.output, on_line);
      result.timed_out = command.timeout_seconds > 0 && clock.seconds() > command.timeout_seconds;
      if (!stopping && ((should_stop() && !command.cleanup) || result.timed_out)) {
        tree.request_stop();
        stopping.emplace();
      }
      if (stopping && stopping->seconds() > grace_seconds) tree.kill_all();
    }
  } catch (...) {
    tree.kill_all();
    throw;
  }
  // On Windows, what is left may be MSVC's PDB server, which other builds share.
  const bool clears_up = command.leaves_nothing && !result.ok() && !on_windows;
  if (command.own_group && (stopping || clears_up)) tree.kill_all();
  context.run_for(200ms);  // What is left in the pipes. A daemon that inherited them must not hold us.
  if (!command.cleanup) throw_if_interrupted();
  if (result.timed_out && result.ok()) result.exit_code = 124;
  if (on_line && !result.output.empty()) {
    if (!result.output.ends_with('\n')) result.output += '\n';
    deliver_lines(result.output, on_line);
  }
  return result;
}

int run_in_our_place(const Strings& argv) {
  const Command command{.argv = argv, .own_group = false, .share_streams = true};
  platform::replace_process(locate_program(command, current_environment()), argv);
  return run(command).exit_code;
}

void exit_like_child(const ProcessResult& child) {
  std::fflush(nullptr);
  if (child.signal != 0) platform::die_by(child.signal);
  std::_Exit(child.exit_code);
}

std::optional<std::string> capture(const Strings& argv, const fs::path& folder) {
  try {
    const ProcessResult result = run({.argv = argv, .folder = folder, .separate_errors = true});
    if (result.ok()) return std::string(trim(result.output));
  } catch (const Error& error) {
    if (error.failure() == Failure::interrupted) throw;
  }
  return std::nullopt;
}

}  // namespace cuship
