#pragma once

// What the demos share: reading flags, and exit statuses.

#include <CLI/CLI.hpp>

#include "apps/run/timing.hpp"
#include "base/error.hpp"
#include "base/files.hpp"
#include "base/parallel.hpp"

namespace tapewalk {

// Reads the flags and runs the demo. Bad input gives status 2, and a failure on the way status 1.
inline int run_demo(CLI::App& flags, int argc, char** argv, const std::function<void()>& demo) {
  int threads = 0;
  flags.add_option("--threads", threads, "The most threads to use; 0 is one for each core")
      ->check(CLI::Range(0, 1024));
  try {
    flags.parse(argc, argv);
    with_threads(threads, demo);
  } catch (const CLI::ParseError& error) {
    return flags.exit(error) == 0 ? 0 : 2;
  } catch (const Error& error) {
    fmt::print(stderr, "error: {}\n", error.what());
    return dynamic_cast<const Failure*>(&error) != nullptr ? 1 : 2;
  }
  return 0;
}

// Makes the folder that a file will be saved in, so that a bad path is refused before training.
inline void prepare_to_save(const Path& file) {
  std::error_code problem;
  create_directories(absolute(file).parent_path(), problem);
  require(!problem, "cannot make the folder of {}: {}", file.string(), problem.message());
  require(!is_directory(file), "{} is a folder, not a file to save the weights in", file.string());
}

}  // namespace tapewalk
