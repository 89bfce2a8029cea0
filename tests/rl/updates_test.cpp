// Replays updates recorded from PyTorch, with every setting of each algorithm in play.

#include <set>

#include "rl/rl.hpp"
#include "tests/fixtures.hpp"

namespace tapewalk {
namespace {

// The recorded batches stand in for its physics.
struct Recorded : Environment {
  explicit Recorded(const std::string& space)
      : Environment({"Recorded", 3, 3,
                     space == "choice"          ? ActionSpace::discrete(3)
                     : space == "masked choice" ? ActionSpace::discrete(3).masked()
                     : space == "masked"        ? ActionSpace::multi_discrete({3, 2}).masked()
                                                : ActionSpace::continuous({0, -3}, {10, -1}),
                     10}) {}
  void reset(State /*state*/, Random& /*random*/) const override {}
  Outcome step(State /*state*/, Action /*action*/, Random& /*random*/) const override {
    throw Error("it is never played");
  }
};

Batch recorded_batch(const Json& update, Trainer& trainer) {
  Batch batch;
  batch.resize(static_cast<int>(update.at("endings").size()), trainer.environment().spec());
  for (const auto& [name, column] :
       {std::pair<const char*, Tensor*>("observations", &batch.observations),
        {"next_observations", &batch.next_observations},
        {"actions", &batch.actions},
        {"rewards", &batch.rewards},
        {"masks", &batch.masks}}) {
    std::copy_n(tensor_of(update.at(name)).begin(), column->size(), column->begin());
  }
  if (update.contains("next_masks") && batch.masks.size() > 0) {
    batch.next_masks = tensor_of(update.at("next_masks"));
  }
  update.at("endings").get_to(batch.endings);
  for_each_episode(batch.endings, [&](int, int) { batch.finished.emplace_back(); });
  if (update.contains("states") && trainer.job().plan.sampling.rollout > 0) {
    batch.start = {trainer.steps(), std::vector(2, trainer.steps() > 0),
                   tensor_of(update.at("states"))};
  }
  Tape tape;
  batch.outputs = trainer.policy().outputs({tape, {0, batch.size()}}, batch).tensor();
  return batch;
}

// The recording has every metric but those that are named here.
void expect_as_recorded(const Json& run, const std::set<std::string>& unrecorded = {}) {
  SCOPED_TRACE(run.at("settings").dump());
  const Recorded environment(run.at("space"));
  Trainer trainer(environment, Settings().set(run.at("settings").get<Choices>()));
  TensorFile state = Checkpoint::of(trainer);
  for (const auto& item : run.at("first").items()) {
    state.tensors.at(item.key()) = StoredTensor::of(tensor_of(item.value()));
  }
  Archive archive(&state);
  trainer.visit(archive);

  for (const Json& update : run.at("updates")) {
    const std::int64_t steps_before = trainer.gradient_steps();
    const Metrics metrics = trainer.update(recorded_batch(update, trainer));
    EXPECT_EQ(trainer.gradient_steps() - steps_before, update.at("gradient_steps"));
    std::size_t count = 0;
    metrics.for_each([&](const std::string& name, double value) {
      if (unrecorded.contains(name)) return;
      const double expected = update.at("metrics").at(name);
      EXPECT_NEAR(value, expected, 1e-4 * std::abs(expected) + 2e-6) << name;
      ++count;
    });
    EXPECT_EQ(count, update.at("metrics").size());
  }
  state = Checkpoint::of(trainer);
  for (const auto& item : run.at("last").items()) {
    SCOPED_TRACE(item.key());
    expect_close(state.tensors.at(item.key()).to_tensor(), tensor_of(item.value()), 1e-4);
  }
}

class RecordedUpdates : public testing::TestWithParam<int> {};
class RecordedReplay : public testing::TestWithParam<int> {};

TEST_P(RecordedUpdates, MatchPyTorchInMetricsAndWeights) {
  expect_as_recorded(read_json("updates.json").at(GetParam()));
}

TEST_P(RecordedReplay, MatchesPyTorchInMetricsAndWeights) {
  expect_as_recorded(read_json("replay.json").at("runs").at(GetParam()),
                     {"learning_rate", "epsilon", "predicted_q", "observed_return"});
}

INSTANTIATE_TEST_SUITE_P(Each, RecordedUpdates, testing::Range(0, 11));
INSTANTIATE_TEST_SUITE_P(Each, RecordedReplay, testing::Range(0, 4));

}  // namespace
}  // namespace tapewalk
