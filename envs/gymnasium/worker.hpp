#pragma once

#include <sys/types.h>

#include <string>
#include <string_view>

namespace tapewalk {

// A Python process that runs worker.py, which describes the messages. It ends with this object, and
// with this program however that ends. What it prints goes to standard error.
class Worker {
 public:
  enum class Request { describe, open, advance, render };

  // Both parts last until the next request.
  struct Reply {
    std::string_view bytes;    // All of the answer, or what was ready when something failed.
    std::string_view problem;  // Empty unless something did.
  };

  explicit Worker(std::string python);
  Worker(const Worker&) = delete;
  Worker& operator=(const Worker&) = delete;
  ~Worker();

  Reply try_to_ask(Request request, std::string_view payload);
  std::string_view ask(Request request, std::string_view payload);  // Throws the problem.

  // Whether every request so far has gone well.
  bool is_usable() const { return is_usable_; }

 private:
  void send_all(std::string_view bytes);
  void receive_until(std::size_t size);
  void require_alive(ssize_t result);
  [[noreturn]] void report_death();
  int end();

  std::string python_;
  pid_t process_ = 0;
  int channel_ = -1, lifeline_ = -1;
  std::string buffer_;
  std::size_t received_ = 0;
  bool is_usable_ = true, has_answered_ = false;
};

}  // namespace tapewalk
