#include "apps/run/folder.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <cctype>
#include <cerrno>
#include <cstring>
#include <utility>

#include "base/error.hpp"
#include "base/text.hpp"

namespace tapewalk {
namespace {

// Whether it made the folder, as opposed to finding it there.
bool make_folder(const Path& path) {
  std::error_code problem;
  const bool is_new = std::filesystem::create_directories(path, problem);
  require(!problem, "--out: cannot make the folder {}: {}", path.string(), problem.message());
  return is_new;
}

// What write_file leaves behind if its process is killed: "config.json.1234.partial".
bool is_draft(const Path& file) {
  const std::string process = file.stem().extension().string();
  return file.extension() == ".partial" && process.size() > 1 &&
         process.find_first_not_of("0123456789", 1) == std::string::npos;
}

}  // namespace

// The system drops the lock when the process ends, however it ends.
OutputFolder::OutputFolder(Path path)
    : path_(std::move(path)), descriptor_(open(path_.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC)) {
  if (descriptor_ < 0 || access(path_.c_str(), W_OK) != 0) {
    const std::string reason = std::strerror(errno);
    if (descriptor_ >= 0) close(descriptor_);
    fail("cannot write in the folder {}: {}", path_.string(), reason);
  }
  if (flock(descriptor_, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
    close(descriptor_);
    fail("{} is in use by another process", path_.string());
  }
}

OutputFolder::OutputFolder(OutputFolder&& other) noexcept
    : path_(std::move(other.path_)), descriptor_(std::exchange(other.descriptor_, -1)) {}

OutputFolder::~OutputFolder() {
  if (descriptor_ >= 0) close(descriptor_);
}

OutputFolder OutputFolder::create(const Path& path, const std::string& name) {
  for (int number = 1; path.empty(); ++number) {
    const Path candidate = Path("runs") / fmt::format("{}-{}", file_name_from(name), number);
    if (make_folder(candidate)) return OutputFolder(candidate);
  }
  make_folder(path);
  return with_context("--out", [&] {
    OutputFolder folder(path);
    for (const auto& entry : std::filesystem::directory_iterator(path)) {
      require(is_draft(entry.path()),
              "{} is not empty, and earlier work is never overwritten. Choose another folder{}",
              path.string(),
              exists(path / "config.json") ? ", or go on with that run by --resume" : "");
    }
    return folder;
  });
}

void OutputFolder::remove_drafts() const {
  for (const auto& entry : std::filesystem::directory_iterator(path_)) {
    if (is_draft(entry.path())) std::filesystem::remove(entry.path());
  }
}

std::string file_name_from(std::string text) {
  text = folded(text).substr(0, 100);
  for (char& c : text) {
    if (std::isalnum(static_cast<unsigned char>(c)) == 0 && c != '.') c = '-';
  }
  return text;
}

}  // namespace tapewalk
