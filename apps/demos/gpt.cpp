// A small GPT learns to predict the next character of a text, and writes samples as it learns.

#include "nn/gpt.hpp"

#include <set>

#include "apps/demos/characters.hpp"
#include "apps/demos/demo.hpp"
#include "nn/nn.hpp"

namespace tapewalk {
namespace {

struct GptFlags {
  std::string text;
  std::string out = "runs/demos/gpt.safetensors";
  GptSizes sizes{.tokens = 0, .context = 64};
  int steps = 2000, batch = 16;
  std::uint64_t seed = 0;
};

std::string our_book() {
  require(is_directory(Path(BOOK_FOLDER)), "the book is no longer in {}. Name a text file",
          BOOK_FOLDER);
  std::string text;
  for (const Path& page : std::set<Path>(std::filesystem::directory_iterator(BOOK_FOLDER), {})) {
    if (page.extension() == ".md") text += read_text(page);
  }
  return text;
}

// Passages from random places. Each target is the character after its input.
struct Passages {
  Passages(std::span<const int> text, int count, int length, Random& random)
      : inputs(Tensor::zeros({count, length})), targets(inputs) {
    for (int i = 0; i < count; ++i) {
      const auto start = text.begin() + random.below(static_cast<int>(text.size()) - length);
      std::copy_n(start, length, inputs.row(i).begin());
      std::copy_n(start + 1, length, targets.row(i).begin());
    }
  }

  Var loss(const GPT& gpt, Shards& shards, Tape& tape) const {
    tape.reset();
    return shards.mean(tape, {0, inputs.shape()[0]}, [&](const Shard& shard) {
      return cross_entropy(gpt(shard.of(inputs)), shard.of(targets));
    });
  }

  Tensor inputs, targets;
};

// Each character is drawn given those before it. When the context is full, it starts again from
// the latter half.
std::string sample(const GPT& gpt, const Characters& text, int length, Random& random) {
  std::vector<int> written{text.tokens[0]};
  std::ptrdiff_t fresh = 1;
  GPT::Cache cache;
  Tape tape;
  tape.forward_only();
  std::string result = text.printable(written[0]);
  while (std::ssize(written) < length) {
    tape.reset();
    const std::vector<int> latest(written.end() - fresh, written.end());
    const Var logits = gpt.extend(tape.constant(Tensor({1, fresh}, latest)), cache);
    written.push_back(Categorical::pick(logits.values(), random));
    result += text.printable(written.back());
    const bool is_full = cache[0].length() == gpt.sizes().context;
    if (is_full) cache.clear();
    fresh = is_full ? (gpt.sizes().context + 1) / 2 : 1;
  }
  return result;
}

void train(GptFlags flags) {
  const Characters text(flags.text.empty() ? our_book() : read_text(flags.text));
  const int context = flags.sizes.context;
  const std::size_t held_out = std::max<std::size_t>(text.tokens.size() / 10, context + 1);
  require(text.tokens.size() >= 2 * held_out,
          "the text has {} characters, but a context of {} needs {}", text.tokens.size(), context,
          2 * held_out);
  const std::span<const int> all = text.tokens;

  Random random(flags.seed);
  Random writer = random.stream(1);
  flags.sizes.tokens = static_cast<int>(text.alphabet.size());
  GPT gpt(flags.sizes, random);
  prepare_to_save(flags.out);
  fmt::print("{} characters of {} kinds, and {} weights\n", all.size(), flags.sizes.tokens,
             parameters_to_vector(gpt.parameters()).size());

  const Passages unseen(all.last(held_out), 64, context, random);
  AdamW adam(gpt.parameters(), 0, 0.1);
  Shards shards(gpt.parameters(), 8);
  Tape tape;
  const Stopwatch clock;
  for (int step = 1; step <= flags.steps; ++step) {
    const Passages passages(all.first(all.size() - held_out), flags.batch, context, random);
    const Var loss = passages.loss(gpt, shards, tape);
    adam.learning_rate = 5e-3 * std::min(1.0, step / 50.0) * cosine_decay(step - 1, flags.steps);
    adam.step(tape.backward(loss), 1);
    if (step % 250 != 0 && step != flags.steps) continue;

    const Real training_loss = loss.item();
    const Real unseen_loss = unseen.loss(gpt, shards, tape).item();
    fmt::print("\n--- step {} of {}, {:.1f} s: loss {:.3f}, and {:.3f} on text held out\n{}\n",
               step, flags.steps, clock.seconds(), training_loss, unseen_loss,
               sample(gpt, text, 240, writer));
    std::fflush(stdout);
    TensorFile file = state_dict(gpt);
    for (const std::string& character : text.alphabet) file.metadata["alphabet"] += character;
    file.metadata["heads"] = std::to_string(flags.sizes.heads);
    write_file(flags.out, file.serialize(), Durable::yes);
  }
  fmt::print("\nThe weights are in {}\n", flags.out);
}

}  // namespace
}  // namespace tapewalk

int main(int argc, char** argv) {
  tapewalk::GptFlags flags;
  CLI::App app("Trains a GPT on the characters of a text");
  app.option_defaults()->always_capture_default();
  app.add_option("text", flags.text, "A UTF-8 text file; without one, Tapewalk's own book");
  app.add_option("--out", flags.out, "The file for the weights, which is saved with each sample");
  app.add_option("--steps", flags.steps, "Steps of the optimizer")
      ->check(CLI::Range(1, 1'000'000'000));
  app.add_option("--batch", flags.batch, "Passages in each step")->check(CLI::Range(1, 4096));
  app.add_option("--context", flags.sizes.context, "Characters in a passage")
      ->check(CLI::Range(1, 4096));
  app.add_option("--width", flags.sizes.width, "Numbers for each character")
      ->check(CLI::Range(1, 1024));
  app.add_option("--heads", flags.sizes.heads, "Heads of attention")->check(CLI::Range(1, 1024));
  app.add_option("--blocks", flags.sizes.blocks, "Blocks of attention and MLP")
      ->check(CLI::Range(1, 24));
  app.add_option("--seed", flags.seed, "Decides the first weights, the passages and the samples");
  return tapewalk::run_demo(app, argc, argv, [&] { tapewalk::train(flags); });
}
