#pragma once

#include <cstdio>
#include <memory>

#include "base/files.hpp"
#include "rl/trainer.hpp"

namespace tapewalk {

// A file that grows at its end. A failed write throws a Failure.
class LogFile {
 public:
  // Keeps the file's first `length` bytes and drops the rest, which no checkpoint covers.
  LogFile(Path path, std::int64_t length);

  void write(std::string_view text);
  std::int64_t sync();  // Waits for the disk, and returns the length.

 private:
  [[noreturn]] void give_up() const;

  Path path_;
  std::unique_ptr<std::FILE, int (*)(std::FILE*)> file_;
  std::int64_t length_;
};

// episodes.csv and updates.csv.
class Logs {
 public:
  struct Lengths {
    std::int64_t episodes = 0, updates = 0;
  };
  Logs(const Path& folder, const Settings& settings, Lengths kept);

  void add(const Trainer& trainer, const Update& update);
  Lengths sync() { return {episodes_.sync(), updates_.sync()}; }

 private:
  LogFile episodes_, updates_;
  fmt::memory_buffer text_;
};

}  // namespace tapewalk
