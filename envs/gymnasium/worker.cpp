#include "envs/gymnasium/worker.hpp"

#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <csignal>
#include <cstdint>
#include <cstring>
#include <mutex>
#include <utility>
#include <vector>

#include "base/error.hpp"

extern char** environ;  // NOLINT(readability-redundant-declaration): macOS does not declare it.

namespace tapewalk {
namespace {

#include "worker_script.inc"

// `python -c` would import from the current folder first, where a stranger's run may have left a
// json.py. The script itself comes in a variable, to keep it out of the list of processes.
constexpr const char* bootstrap =
    "import sys; sys.path[:] = filter(None, sys.path); import os; "
    "exec(compile(os.environ.pop('TAPEWALK_WORKER'), '<tapewalk worker>', 'exec'))";

struct Header {
  std::int32_t code, length;
};

// Two connected sockets that no other child inherits, with numbers clear of the worker's 3 and 4.
std::array<int, 2> socket_pair() {
  std::array<int, 2> ends{};
  const bool is_made = socketpair(AF_UNIX, SOCK_STREAM, 0, ends.data()) == 0;
  for (int& end : ends) {
    const int moved = is_made ? fcntl(end, F_DUPFD_CLOEXEC, 5) : -1;
    if (moved < 0) throw Failure(fmt::format("cannot open a socket: {}", std::strerror(errno)));
    close(end);
    end = moved;
  }
  return ends;
}

// Starts Python in a process group of its own, which Ctrl-C does not reach: we stop it when the run
// is saved. Returns 0 or the error's number.
int spawn(pid_t& process, const std::string& python, int channel, int lifeline) {
  posix_spawn_file_actions_t files;
  posix_spawn_file_actions_init(&files);
  posix_spawn_file_actions_addopen(&files, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  posix_spawn_file_actions_adddup2(&files, STDERR_FILENO, STDOUT_FILENO);
  posix_spawn_file_actions_adddup2(&files, channel, 3);
  posix_spawn_file_actions_adddup2(&files, lifeline, 4);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP);

  const std::string script = std::string("TAPEWALK_WORKER=") + worker_script;
  std::vector<const char*> variables{script.c_str()};
  for (char** each = environ; *each != nullptr; ++each) variables.push_back(*each);
  variables.push_back(nullptr);
  const char* const words[] = {python.c_str(), "-u", "-c", bootstrap, nullptr};
  const int problem =
      posix_spawnp(&process, python.c_str(), &files, &attributes, const_cast<char* const*>(words),
                   const_cast<char* const*>(variables.data()));
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&files);
  return problem;
}

}  // namespace

Worker::Worker(std::string python) : python_(std::move(python)) {
  static std::mutex one_at_a_time;  // Or a child might inherit another's sockets.
  const std::lock_guard lock(one_at_a_time);
  const std::array<int, 2> channel = socket_pair();
  const std::array<int, 2> lifeline = socket_pair();
  const int problem = spawn(process_, python_, channel[1], lifeline[1]);
  for (const int theirs : {channel[1], lifeline[1]}) close(theirs);
  channel_ = channel[0];
  lifeline_ = lifeline[0];
  const timeval patience{.tv_sec = 0, .tv_usec = 200'000};
  for (const int way : {SO_RCVTIMEO, SO_SNDTIMEO}) {
    setsockopt(channel_, SOL_SOCKET, way, &patience, sizeof patience);
  }
  if (problem == 0) return;
  for (const int ours : {channel_, lifeline_}) close(ours);
  fail("cannot run {}: {}. Install Python with Gymnasium, and name it with --python PATH", python_,
       std::strerror(problem));
}

Worker::~Worker() {
  end();
  close(channel_);
  close(lifeline_);
}

// Gives it two seconds to close its environments. Returns its status, as waitpid gives it.
int Worker::end() {
  int status = 0;
  if (process_ == 0) return status;
  shutdown(channel_, SHUT_WR);
  pollfd hang_up{channel_, POLLIN, 0};
  poll(&hang_up, 1, 2000);
  kill(-process_, SIGKILL);
  while (waitpid(process_, &status, 0) < 0 && errno == EINTR) continue;
  process_ = 0;
  return status;
}

void Worker::report_death() {
  require(process_ != 0, "Python has ended");
  const int status = end();
  const std::string how = WIFSIGNALED(status) ? strsignal(WTERMSIG(status))
                                              : fmt::format("status {}", WEXITSTATUS(status));
  require(!has_answered_, "Python ended unexpectedly ({})", how);
  fail(
      "{0} ended ({1}) before it had made the environment. If it lacks Gymnasium, run `{0} -m pip "
      "install gymnasium`, or name another Python with --python",
      python_, how);
}

// A child of Python's can keep the channel open after Python has died. So a call on the channel
// gives up now and then, to let us look at the process itself.
void Worker::require_alive(ssize_t result) {
  if (result > 0) return;
  siginfo_t ended{};
  const bool may_go_on = result < 0 && (errno == EINTR || errno == EAGAIN);
  waitid(P_PID, process_, &ended, WEXITED | WNOHANG | WNOWAIT);
  if (!may_go_on || ended.si_pid != 0) report_death();
}

void Worker::send_all(std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t sent = send(channel_, bytes.data(), bytes.size(), MSG_NOSIGNAL);
    require_alive(sent);
    if (sent > 0) bytes.remove_prefix(sent);
  }
}

void Worker::receive_until(std::size_t size) {
  if (buffer_.size() < size) buffer_.resize(size);
  while (received_ < size) {
    const ssize_t count = recv(channel_, &buffer_[received_], buffer_.size() - received_, 0);
    require_alive(count);
    if (count > 0) received_ += count;
  }
}

// One buffer holds the request and then the reply, so that each takes one system call.
Worker::Reply Worker::try_to_ask(Request request, std::string_view payload) {
  const bool was_usable = std::exchange(is_usable_, false);
  Header header{static_cast<std::int32_t>(request), static_cast<std::int32_t>(payload.size())};
  const std::size_t size = sizeof header + payload.size();
  if (buffer_.size() < size) buffer_.resize(size);
  std::memcpy(buffer_.data(), &header, sizeof header);
  payload.copy(&buffer_[sizeof header], payload.size());
  send_all({buffer_.data(), size});

  received_ = 0;
  receive_until(sizeof header);
  std::memcpy(&header, buffer_.data(), sizeof header);
  receive_until(sizeof header + header.length);
  has_answered_ = true;
  const std::string_view body(buffer_.data() + sizeof header, header.length);
  if (header.code >= 0) return {body.substr(0, header.code), body.substr(header.code)};
  is_usable_ = was_usable;
  return {body, ""};
}

std::string_view Worker::ask(Request request, std::string_view payload) {
  const Reply reply = try_to_ask(request, payload);
  require(reply.problem.empty(), "{}", reply.problem);
  return reply.bytes;
}

}  // namespace tapewalk
