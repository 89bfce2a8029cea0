#include "language/model.hpp"

#include <algorithm>

#include "base/parallel.hpp"
#include "nn/categorical.hpp"

namespace tapewalk {
namespace {

// Calls work(some replies, their piece's number) on all cores. The pieces depend on no thread.
template <class Work>
void for_each_piece(std::span<Reply> replies, const Work& work) {
  constexpr std::size_t size = 32;
  parallel_for(static_cast<int>((replies.size() + size - 1) / size), [&](int piece) {
    const std::span<Reply> rest = replies.subspan(piece * size);
    work(rest.first(std::min(size, rest.size())), piece);
  });
}

int shortest_prompt(std::span<const Reply> replies) {
  std::size_t shortest = replies[0].prompt.size();
  for (const Reply& reply : replies) shortest = std::min(shortest, reply.prompt.size());
  return static_cast<int>(shortest);
}

}  // namespace

// [replies, to - from]: those places of each prompt and its text. Past its end, stops fill a row.
// They change nothing, since a token attends only to those before it.
Tensor LanguageModel::tokens_of(std::span<const Reply> replies, int from, int to) const {
  Tensor rows = Tensor::zeros({replies.size(), to - from});
  Real* next = rows.begin();
  for (const Reply& reply : replies) {
    std::string whole = reply.prompt + reply.text;
    whole.resize(to, alphabet_.back());
    for (int place = from; place < to; ++place) *next++ = alphabet_.find(whole[place]);
  }
  return rows;
}

void LanguageModel::sample(std::span<Reply> replies, int longest, Random& random) const {
  const Random streams(random.bits());
  for_each_piece(replies, [&](std::span<Reply> some, int piece) {
    sample_together(some, longest, streams.stream(piece));
  });
}

// The first pass reads the prompts. Each later one reads one token of each row, and finds the keys
// and values of the earlier ones in the cache. A row that is still in its prompt ignores its draw.
void LanguageModel::sample_together(std::span<Reply> replies, int longest, Random random) const {
  const auto is_over = [&](const Reply& reply) {
    return reply.text.ends_with(alphabet_.back()) || std::ssize(reply.text) == longest;
  };
  Tape tape;
  tape.forward_only();
  Cache cache;
  for (int from = 0, to = shortest_prompt(replies); !std::ranges::all_of(replies, is_over);
       from = to++) {
    tape.reset();
    const Categorical next(extend(tape.constant(tokens_of(replies, from, to)), cache));
    const Tensor drawn = next.sample(random);
    const Var log_prob = next.log_prob(drawn);
    const Var entropy = next.entropy();
    for (int i = 0; i < std::ssize(replies); ++i) {
      Reply& reply = replies[i];
      if (is_over(reply) || std::ssize(reply.prompt) > to) continue;
      reply.text += alphabet_[static_cast<int>(drawn[i])];
      reply.log_probs.push_back(log_prob.values()[i]);
      reply.entropy += entropy.values()[i];
    }
  }
}

// One pass gives the logits at every place, and those at a place are for the token after it.
Var LanguageModel::log_probs(Tape& tape, std::span<const Reply> replies) const {
  const int first = shortest_prompt(replies) - 1;
  const int end = std::ranges::max_element(replies, {}, &Reply::length)->length() - 1;
  const Var logits = forward_from(tape.constant(tokens_of(replies, 0, end)), first);

  std::vector<Real> wanted;  // Rows of the logits, counted through all the replies.
  std::vector<Real> chosen;
  for (int i = 0; i < std::ssize(replies); ++i) {
    int place = static_cast<int>(replies[i].prompt.size()) - 1;
    for (const char token : replies[i].text) {
      wanted.push_back(i * (end - first) + place++ - first);
      chosen.push_back(alphabet_.find(token));
    }
  }
  const Var rows = reshape(logits, {-1, sizes().tokens});
  return Categorical(take(rows, tape.constant(Tensor::vector(wanted))))
      .log_prob(Tensor::vector(chosen));
}

void LanguageModel::score_as_start(std::span<Reply> replies) const {
  for_each_piece(replies, [&](std::span<Reply> some, int /*piece*/) {
    Tape tape;
    tape.forward_only();
    const Real* next = log_probs(tape, some).values().data();
    for (Reply& reply : some) {
      reply.start_log_probs.assign(next, next + reply.text.size());
      next += reply.text.size();
    }
  });
}

}  // namespace tapewalk
