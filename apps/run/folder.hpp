#pragma once

#include <future>
#include <thread>

#include "base/files.hpp"

namespace tapewalk {

// A folder for results, which no other process can use while this object lives.
class OutputFolder {
 public:
  // `path` must be new or empty, unless it holds earlier work to go on with. With no path, makes
  // runs/NAME-1, or -2, and so on.
  OutputFolder(const Path& path, const std::string& name, bool goes_on = false);
  ~OutputFolder();

  // Removes the half-written files of a process that was killed.
  void remove_drafts() const;

  // From now on, writes the time into heartbeat.js every second. A live page can so tell a job that
  // was killed from one whose update takes long.
  void start_heartbeat();
  void stop_heartbeat();  // Removes that file.

  const Path& path() const { return path_; }
  Path operator/(const std::string& name) const { return path_ / name; }

 private:
  explicit OutputFolder(Path path);  // Takes the lock.

  Path path_;
  int lock_;
  std::promise<void> is_over_;
  std::thread heartbeat_;
};

// Opens /dev/null in place of a closed standard stream. Otherwise the next file to be opened would
// get that stream's number, and whatever is printed.
void fill_closed_streams();

// The text with anything but letters, digits, dots and dashes replaced, for use as a file's name.
std::string file_name_from(std::string text);

}  // namespace tapewalk
