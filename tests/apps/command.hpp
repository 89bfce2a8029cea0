#pragma once

// Runs the real programs, as a user would.

#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <nlohmann/json.hpp>
#include <thread>

#include "base/text.hpp"
#include "tests/support.hpp"

namespace tapewalk {

struct Ended {
  int status;  // 128 plus the signal, if one ended it.
  std::string out, err;
  nlohmann::json json() const { return nlohmann::json::parse(out); }
};

// Each test works in a folder of its own, with the programs on the PATH.
class Command : public testing::Test {
 protected:
  pid_t start(const std::string& line) {
    const std::string script = fmt::format("cd '{}'; PATH='{}':$PATH; exec >{}.out 2>{}.err; {}",
                                           here.path().string(), PROGRAMS, "$$", "$$", line);
    const pid_t child = fork();
    if (child == 0) _exit(execl("/bin/sh", "sh", "-c", script.c_str(), nullptr));
    return child;
  }

  Ended wait_for(pid_t child) {
    int status = 0;
    waitpid(child, &status, 0);
    const auto output = [&](const char* kind) {
      const Path path = here / fmt::format("{}.{}", child, kind);
      return exists(path) ? read_file(path) : "";
    };
    return {WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status), output("out"),
            output("err")};
  }

  Ended run(const std::string& line) { return wait_for(start(line)); }

  Ended succeed(const std::string& line) {
    Ended ended = run(line);
    EXPECT_EQ(ended.status, 0) << line << '\n' << ended.err;
    return ended;
  }

  void refuse(const std::string& line, const std::string& message, int status = 2) {
    const Ended ended = run(line);
    EXPECT_EQ(ended.status, status) << line;
    EXPECT_THAT(ended.err, HasSubstr(message)) << line;
  }

  void wait_until_there(const std::string& name) {
    for (int i = 0; i < 30'000 && !exists(here / name); ++i) {
      std::this_thread::sleep_for(std::chrono::milliseconds(1));
    }
    ASSERT_TRUE(exists(here / name)) << name;
  }

  std::string read(const std::string& name) { return read_file(here / name); }

  // Every file of one folder is in the other, with the same bytes, and no other is.
  void expect_same_files(const std::string& one, const std::string& other) {
    EXPECT_EQ(run(fmt::format("diff -rq {} {}", one, other)).out, "");
    EXPECT_TRUE(exists(here / other / "summary.json"));
  }

  ScratchFolder here;
};

using SlowCommand = Command;

}  // namespace tapewalk
