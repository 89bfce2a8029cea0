#include "envs/envs.hpp"
#include "tests/envs/tally.hpp"
#include "tests/support.hpp"

namespace tapewalk {
namespace {

Simulation restored(const Environment& environment, const Simulation& stored) {
  Simulation simulation(environment, Random(99));
  simulation.state = stored.state;
  simulation.total_reward = stored.total_reward;
  simulation.history = stored.history;
  return simulation;
}

TEST(Stateful, GetsATimeLimitAndASeedForEachEpisode) {
  const Tally tally;
  Simulation simulation(tally, Random(0));
  const double first = simulation.state[0];
  for (int t = 1; t < 7; ++t) EXPECT_EQ(simulation.step(0).ending, Ending::none);
  EXPECT_EQ(simulation.step(0).ending, Ending::truncated);
  simulation.reset();
  EXPECT_NE(simulation.state[0], first);
  EXPECT_EQ(Simulation(tally, Random(0)).state[0], first);
  EXPECT_THAT(error_of([&] { Simulation(simulation).reset(); }), HasSubstr("cannot be copied"));
}

TEST(Stateful, CatchesUpByPlayingItsHistoryAgain) {
  const Tally tally;
  Simulation original(tally, Random(0));
  for (const Real action : {1, 0, 1}) original.step(action);
  Simulation copy = restored(tally, original);
  EXPECT_TRUE(copy.catch_up());
  EXPECT_EQ(copy.length, 3);
  EXPECT_EQ(copy.step(1).reward, original.step(1).reward);
  EXPECT_EQ(copy.state, original.state);
}

TEST(Stateful, StartsAfreshIfItComesOutDifferently) {
  const Tally tally;
  Simulation original(tally, Random(0));
  for (const Real action : {1, 0, 1}) original.step(action);
  const Tally changed(Tally::Flaw::counts_double);
  Simulation copy = restored(changed, original);
  EXPECT_FALSE(copy.catch_up());
  EXPECT_EQ(copy.length, 0);
  EXPECT_EQ(copy.history.size(), 1);
}

TEST(Stateful, TheCheckFindsWhatAResetForgets) {
  EXPECT_EQ(check_env(Tally()).message(), "ok");
  EXPECT_THAT(check_env(Tally(Tally::Flaw::keeps_its_count)).message(),
              AllOf(HasSubstr("episode 2"), HasSubstr("The seed and the actions")));
}

TEST(Frames, AreTheLastObservationsOldestFirst) {
  const Pendulum pendulum;
  const Tally tally;
  for (const Environment* inner : std::vector<const Environment*>{&pendulum, &tally}) {
    Simulation plain(*inner, Random(1));
    Simulation framed(inner->with_frames(3), Random(1));
    for (int episode = 0; episode < 2; ++episode) {
      std::vector<std::vector<Real>> seen(3, plain.observation());
      for (int t = 0; t < 5; ++t) {
        std::vector<Real> expected;
        for (const auto& each : std::span(seen).last(3)) {
          expected.insert(expected.end(), each.begin(), each.end());
        }
        EXPECT_EQ(framed.observation(), expected);
        EXPECT_EQ(framed.step(1).reward, plain.step(1).reward);
        seen.push_back(plain.observation());
      }
      plain.reset();
      framed.reset();
    }
    EXPECT_EQ(check_env(inner->with_frames(3), 500).message(), "ok");
  }
}

TEST(Frames, TurnCellsIntoOneHotVectors) {
  struct Ring : Environment {
    Ring() : Environment({"Ring", 1, 1, ActionSpace::discrete(2), 9, std::nullopt, 3}) {}
    void reset(State /*state*/, Random& /*random*/) const override {}
    Outcome step(State state, Action /*action*/, Random& /*random*/) const override {
      return {++state[0], false};
    }
  } const ring;
  Simulation simulation(ring.with_frames(2), Random(0));
  simulation.step(0);
  EXPECT_THAT(simulation.observation(), ElementsAre(1, 0, 0, 0, 1, 0));
  simulation.step(0);
  EXPECT_THAT(error_of([&] { simulation.step(0); }), HasSubstr("none of its 3 cells"));
  EXPECT_THAT(error_of([&] { ring.with_frames(1 << 30); }), HasSubstr("limit"));
}

}  // namespace
}  // namespace tapewalk
