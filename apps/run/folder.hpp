#pragma once

#include "base/files.hpp"

namespace tapewalk {

// A folder for results, which no other process can use while this object lives.
class OutputFolder {
 public:
  // `path` must be new or empty. With no path, makes runs/NAME-1, or -2, and so on.
  static OutputFolder create(const Path& path, const std::string& name);

  // A folder that holds earlier work to go on with.
  static OutputFolder reopen(const Path& path) { return OutputFolder(path); }

  OutputFolder(OutputFolder&& other) noexcept;
  ~OutputFolder();

  // Removes the half-written files of a process that was killed.
  void remove_drafts() const;

  const Path& path() const { return path_; }
  Path operator/(const std::string& name) const { return path_ / name; }

 private:
  explicit OutputFolder(Path path);

  Path path_;
  int lock_ = -1;
};

// Opens /dev/null in place of a closed standard stream. Otherwise the next file to be opened would
// get that stream's number, and whatever is printed.
void fill_closed_streams();

// The text with anything but letters, digits, dots and dashes replaced, for use as a file's name.
std::string file_name_from(std::string text);

}  // namespace tapewalk
