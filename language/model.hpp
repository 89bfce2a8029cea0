#pragma once

#include "nn/gpt.hpp"

namespace tapewalk {

// An episode, in the words of RL: the prompt is its start, and each token of the text an action.
struct Reply {
  std::string prompt, text{};
  std::vector<Real> log_probs{};        // Of each token of the text, when it was sampled.
  std::vector<Real> start_log_probs{};  // The same under the model that GRPO started from.
  double entropy = 0;                   // Summed over the tokens.
  Real reward = 0;
  Real advantage = 0;  // The weight on each token.
  bool is_right = false;

  int length() const { return static_cast<int>(prompt.size() + text.size()); }
};

// A GPT whose tokens are the characters of an alphabet. The last of them ends a reply.
class LanguageModel : public GPT {
 public:
  LanguageModel(std::string alphabet, GptSizes sizes, Random& random)
      : GPT(sizes, random), alphabet_(std::move(alphabet)) {}

  // Writes a text for each prompt, of at most `longest` tokens, with its log_probs and entropy.
  void sample(std::span<Reply> replies, int longest, Random& random) const;

  // log pi(token | all before it), for the tokens of the first text, then of the second, and so on.
  Var log_probs(Tape& tape, std::span<const Reply> replies) const;

  // Sets each reply's start_log_probs to this model's.
  void score_as_start(std::span<Reply> replies) const;

 private:
  void sample_together(std::span<Reply> replies, int longest, Random random) const;
  Tensor tokens_of(std::span<const Reply> replies, int from, int to) const;

  std::string alphabet_;
};

}  // namespace tapewalk
