#include "language/task.hpp"

#include <cmath>
#include <limits>

#include "base/real.hpp"

namespace tapewalk {

template <class... Values>
void CheckedTask::expect(bool condition, fmt::format_string<const Values&...> message,
                         const Values&... values) const {
  if (condition) return;
  throw TaskError(fmt::format("the task {}: {}", name_, fmt::format(message, values...)));
}

CheckedTask::CheckedTask(std::string name, std::shared_ptr<const TokenTask> task)
    : name_(std::move(name)), task_(std::move(task)), spec_(task_->spec()) {
  const std::string& alphabet = spec_.alphabet;
  expect(alphabet.size() >= 2, "its alphabet needs a token and a stop at least");
  for (const char token : alphabet) {
    expect(token >= ' ' && token <= '~', "its alphabet must be of printable ASCII characters");
    expect(std::ranges::count(alphabet, token) == 1, "its alphabet has '{}' twice", token);
  }
  expect(spec_.longest_reply >= 1, "its longest reply must have a token at least");

  Random random;
  for (int i = 0; i < 100; ++i) {
    const std::string asked = prompt(random);
    reward(asked, example(asked, random));
    reward(asked, {alphabet.back()});
  }
}

void CheckedTask::expect_tokens(const char* what, const std::string& text, int longest) const {
  expect(!text.empty(), "it gave an empty {}", what);
  expect(std::ssize(text) <= longest,
         "the {0} \"{1}\" has {2} tokens, and its spec leaves room in the context for a {0} of {3}",
         what, text, text.size(), longest);
  expect(text.find_first_not_of(spec_.alphabet) == std::string::npos,
         R"(the {} "{}" has a character that is not in its alphabet, "{}")", what, text,
         spec_.alphabet);
}

std::string CheckedTask::prompt(Random& random) const {
  std::string text = task_->prompt(random);
  expect_tokens("prompt", text, spec_.longest_prompt);
  return text;
}

std::string CheckedTask::example(const std::string& prompt, Random& random) const {
  std::string text = task_->example(prompt, random);
  expect_tokens("reply", text, spec_.longest_reply);
  expect(text.find(spec_.alphabet.back()) == text.size() - 1,
         "the example \"{}\" must end with the stop '{}', and have no other", text,
         spec_.alphabet.back());
  return text;
}

double CheckedTask::reward(const std::string& prompt, const std::string& reply) const {
  const double value = task_->reward(prompt, reply);
  expect(
      std::abs(value) <= std::numeric_limits<Real>::max(),
      R"(the reward for the reply "{}" to "{}" is {}, which is not finite in the model's numbers)",
      reply, prompt, value);
  return value;
}

}  // namespace tapewalk
