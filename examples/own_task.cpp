// A task of one's own for `reason`: say a word backwards. Words differ in length, and half of the
// examples get it wrong, by saying the word as it is.
//
//   example_own_task reason
//   example_own_task compare --vary letters=3,5 --seeds 3

#include "apps/command/command_line.hpp"

using namespace tapewalk;

struct Reverse : TokenTask {
  int letters = 4;

  void visit(Fields& fields) override {
    fields.number("letters", letters, {1, 100}, "The most letters in a word");
  }

  Spec spec() const override {
    return {"Say the word backwards.", "abcd=.", letters + 1, letters + 1};
  }

  std::string prompt(Random& random) const override {
    std::string word(1 + random.below(letters), ' ');
    for (char& letter : word) letter = "abcd"[random.below(4)];
    return word + '=';
  }

  std::string example(const std::string& prompt, Random& random) const override {
    return random.below(2) == 0 ? answer(prompt) : prompt.substr(0, prompt.size() - 1) + '.';
  }

  double reward(const std::string& prompt, const std::string& reply) const override {
    return reply == answer(prompt) ? 1 : 0;
  }

  static std::string answer(const std::string& prompt) {
    return std::string(prompt.rbegin() + 1, prompt.rend()) + '.';
  }
};

int main(int argc, char** argv) {
  return command_line(argc, argv, {.tasks = {TokenTaskKind::of<Reverse>("reverse")}});
}
