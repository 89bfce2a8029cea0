#include "apps/run/folder.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cctype>
#include <cerrno>
#include <cstring>
#include <ctime>

#include "base/error.hpp"
#include "base/text.hpp"

namespace tapewalk {
namespace {

constexpr const char* lock_name = ".tapewalk-lock";

// Whether it made the folder, as opposed to finding it there.
bool make_folder(const Path& path) {
  std::error_code problem;
  const bool is_new = std::filesystem::create_directories(path, problem);
  require(!problem, "--out: cannot make the folder {}: {}", path.string(), problem.message());
  return is_new;
}

Path new_folder(const Path& path, const std::string& name) {
  for (int number = 1; path.empty(); ++number) {
    Path candidate = Path("runs") / fmt::format("{}-{}", file_name_from(name), number);
    if (make_folder(candidate)) return candidate;
  }
  make_folder(path);
  return path;
}

// What write_file leaves behind if its process is killed: "config.json.1234.partial".
bool is_draft(const Path& file) {
  const std::string process = file.stem().extension().string();
  return file.extension() == ".partial" && process.size() > 1 &&
         process.find_first_not_of("0123456789", 1) == std::string::npos;
}

bool is_still_at(const Path& path, int descriptor) {
  struct stat named {};
  struct stat opened {};
  return stat(path.c_str(), &named) == 0 && fstat(descriptor, &opened) == 0 &&
         named.st_ino == opened.st_ino;
}

// NFS passes a lock on to other machines only for a regular file that is open for writing. The
// system drops the lock when the process ends, however it ends. An owner removes the file as it
// leaves, so a lock counts only if its file is still there.
int take_lock(const Path& folder) {
  fill_closed_streams();
  const Path path = folder / lock_name;
  while (true) {
    const int descriptor = open(path.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666);
    if (descriptor < 0) {
      fail("cannot write in the folder {}: {}", folder.string(), std::strerror(errno));
    }
    const int problem = flock(descriptor, LOCK_EX | LOCK_NB) == 0 ? 0 : errno;
    if (problem == 0 && is_still_at(path, descriptor)) return descriptor;
    close(descriptor);
    require(problem != EWOULDBLOCK, "{} is in use by another process", folder.string());
    require(problem == 0, "cannot lock {}: {}. Choose a folder on a file system that has locks",
            folder.string(), std::strerror(problem));
  }
}

}  // namespace

OutputFolder::OutputFolder(Path path) : path_(std::move(path)), lock_(take_lock(path_)) {}

OutputFolder::OutputFolder(const Path& path, const std::string& name, bool goes_on)
    : OutputFolder(goes_on ? path : new_folder(path, name)) {
  if (goes_on) return;
  for (const auto& entry : std::filesystem::directory_iterator(path_)) {
    require(
        is_draft(entry.path()) || entry.path().filename() == lock_name,
        "--out: {} is not empty, and earlier work is never overwritten. Choose another folder{}",
        path.string(), exists(path / "config.json") ? ", or go on with that run by --resume" : "");
  }
  remove_drafts();
}

OutputFolder::~OutputFolder() {
  stop_heartbeat();
  unlink((path_ / lock_name).c_str());
  close(lock_);
}

void OutputFolder::start_heartbeat() {
  heartbeat_ = std::thread([this, is_over = is_over_.get_future()] {
    do {
      try {
        write_file(path_ / "heartbeat.js",
                   fmt::format("document.currentScript.dataset.time = {};\n", std::time(nullptr)));
      } catch (const Failure&) {
        continue;  // If the disk is full, the job's logs will say so.
      }
    } while (is_over.wait_for(std::chrono::seconds(1)) == std::future_status::timeout);
  });
}

void OutputFolder::stop_heartbeat() {
  if (!heartbeat_.joinable()) return;
  is_over_.set_value();
  heartbeat_.join();
  unlink((path_ / "heartbeat.js").c_str());
}

void OutputFolder::remove_drafts() const {
  for (const auto& entry : std::filesystem::directory_iterator(path_)) {
    if (is_draft(entry.path())) std::filesystem::remove(entry.path());
  }
}

// open() gives the lowest number that is free.
void fill_closed_streams() {
  for (int stream = STDIN_FILENO; stream <= STDERR_FILENO; ++stream) {
    if (fcntl(stream, F_GETFD) < 0) {
      require(open("/dev/null", O_RDWR) >= 0, "cannot open /dev/null");
    }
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
