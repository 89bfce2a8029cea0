// Keeps the output that a chapter shows true to its lesson.
//
//   shown_output check LESSON CHAPTER     fails if the lesson does, or if the two differ
//   shown_output update LESSON CHAPTER    copies the output into the chapter

#include <cstdio>

#include "base/files.hpp"
#include "docs/tools/shown_output.hpp"

using namespace tapewalk;

std::string output_of(const std::string& program) {
  const std::string quoted = "'" + std::regex_replace(program, std::regex("'"), R"('\'')") + "'";
  FILE* pipe = popen(quoted.c_str(), "r");
  require(pipe != nullptr, "cannot run {}", program);
  std::string output;
  for (int c = std::fgetc(pipe); c != EOF; c = std::fgetc(pipe)) output += static_cast<char>(c);
  require(pclose(pipe) == 0, "{} failed:\n{}", program, output);
  return output;
}

int main(int argc, char** argv) try {
  const std::vector<std::string> arguments(argv + 1, argv + argc);
  require(argc == 4 && (arguments[0] == "check" || arguments[0] == "update"),
          "usage: shown_output check|update LESSON CHAPTER");
  const std::string output = output_of(arguments[1]);
  const std::string page = read_file(arguments[2]);
  if (arguments[0] == "check") {
    check_shown_output(page, output);
  } else {
    write_file(arguments[2], with_shown_output(page, output));
  }
} catch (const Error& error) {
  fmt::print(stderr, "{}\n", error.what());
  return 1;
}
