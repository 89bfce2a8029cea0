#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cstdlib>
#include <string>

#include "base/error.hpp"
#include "base/files.hpp"

namespace tapewalk {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

// The message of the Error that `action` throws.
template <class Action>
std::string error_of(const Action& action) {
  try {
    action();
  } catch (const Error& error) {
    return error.what();
  }
  ADD_FAILURE() << "no Error was thrown";
  return "";
}

// EXPECT_THAT(values, are_near({1, 2}, 1e-6))
inline auto are_near(const std::vector<double>& expected, double tolerance = 1e-5) {
  return testing::Pointwise(testing::DoubleNear(tolerance), expected);
}

inline Path test_data(const std::string& name) { return Path(TEST_DATA) / name; }

// A new empty folder that is removed with this object.
class ScratchFolder {
 public:
  ScratchFolder() {
    std::string name = (std::filesystem::temp_directory_path() / "tapewalk-XXXXXX").string();
    require(mkdtemp(name.data()) != nullptr, "cannot make {}", name);
    path_ = name;
  }
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;
  ~ScratchFolder() { std::filesystem::remove_all(path_); }

  const Path& path() const { return path_; }
  Path operator/(const std::string& name) const { return path_ / name; }

 private:
  Path path_;
};

}  // namespace tapewalk
