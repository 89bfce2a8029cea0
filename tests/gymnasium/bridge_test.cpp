#include <csignal>

#include "envs/envs.hpp"
#include "envs/gymnasium/gymnasium.hpp"
#include "tests/gymnasium/fixture.hpp"

namespace tapewalk {
namespace {

TEST_F(Gym, CartPoleMovesAsOursDoes) {
  const Environment& theirs = make("CartPole-v1");
  EXPECT_EQ(theirs.spec().name, "gym:CartPole-v1");
  EXPECT_EQ(theirs.spec().time_limit, 500);
  EXPECT_EQ(theirs.spec().solved_at, 475);
  const CartPole cartpole;
  Simulation ours(cartpole, Random(0));
  Simulation simulation(theirs, Random(0));
  std::copy_n(simulation.state.begin(), 4, ours.state.begin());
  while (!ours.is_over()) {
    EXPECT_EQ(simulation.step(1).ending, ours.step(1).ending);
    EXPECT_THAT(simulation.observation(), are_near({ours.state.begin(), ours.state.end()}));
  }
  EXPECT_EQ(simulation.total_reward, ours.total_reward);
  EXPECT_EQ(check_env(theirs, 40).message(), "ok");
}

TEST_F(Gym, BoxesKeepTheirShapesLimitsAndDtypes) {
  const Environment& box = make("toys:Echo-v0", {{"space", "box"}});
  EXPECT_THAT(box.spec().observation_shape, ElementsAre(2, 3));
  EXPECT_EQ(box.spec().actions.high[5], HUGE_VAL);
  EXPECT_THAT(echo(box, {9, -9, 2.5, 0, 0, 1e6}), are_near({1, -0.1, 2.5, 0, 1, 1e6}));
  EXPECT_THAT(echo(make("toys:Echo-v0", {{"space", "doubles"}}), {1, -1}), are_near({0.1, -0.1}));
  EXPECT_THAT(echo(make("toys:Echo-v0", {{"space", "bytes"}}), {6.75, 300}), ElementsAre(7, 255));
  EXPECT_THAT(echo(make("toys:Echo-v0", {{"space", "scalar"}}), {0.5}), ElementsAre(0.5));
}

TEST_F(Gym, ChoicesKeepTheirStartsAndMasks) {
  const auto masked = [&](const char* space) -> const Environment& {
    return make("toys:Echo-v0", {{"space", space}, {"masked", "True"}});
  };
  const auto expect_mask = [](const Environment& environment, const std::vector<bool>& expected) {
    const Simulation simulation(environment, Random(0));
    EXPECT_EQ(std::vector<bool>(simulation.legal().begin(), simulation.legal().end()), expected);
  };
  const Environment& discrete = masked("discrete");
  EXPECT_EQ(discrete.spec().cells, 3);
  EXPECT_THAT(echo(discrete, {2}), ElementsAre(2));
  expect_mask(discrete, {false, true, true});

  const Environment& multi = masked("multi");
  EXPECT_THAT(echo(multi, {0, 2}), ElementsAre(1, 0, 0, 0, 1));
  expect_mask(multi, {true, false, false, true, true});

  const Environment& binary = masked("binary");
  EXPECT_THAT(echo(binary, {0, 1, 1, 0}), ElementsAre(0, 1, 1, 0));
  expect_mask(binary, {true, false, false, true, true, true, true, true});
}

TEST_F(Gym, NestedObservationsAreFlattenedAndNamed) {
  Simulation simulation = walk({{"observations", "nested"}});
  simulation.step(0);
  EXPECT_THAT(simulation.observation(), ElementsAre(0, 1, 1, 5));
  EXPECT_THAT(simulation.environment().spec().observation_names,
              ElementsAre("a = 7", "a = 8", "b.0[0]", "b.0[1]"));
}

TEST_F(Gym, TruncationIsNotTermination) {
  for (const auto& [trouble, ending, length] : {std::tuple{"none", Ending::truncated, 10},
                                                {"cut", Ending::truncated, 3},
                                                {"end", Ending::terminated, 3},
                                                {"both", Ending::terminated, 3}}) {
    Simulation simulation = walk({{"trouble", trouble}});
    EXPECT_EQ(play(simulation).ending, ending) << trouble;
    EXPECT_THAT(simulation.observation()[0], length) << trouble;  // The last, not a new episode's.
  }
}

TEST_F(Gym, OptionsBecomeKeywordArguments) {
  const Environment& first = make("toys:Walk-v0", {{"pay", "(1, 2.5)"}});
  Simulation simulation(first.with_options({{"max_episode_steps", "4"}}), Random(0));
  play(simulation);
  EXPECT_EQ(simulation.total_reward, 14);
  EXPECT_THAT(error_of([&] { make("CartPole-v1", {{"colour", "red"}}); }), HasSubstr("'colour'"));
}

TEST_F(Gym, AGroupStepsAsItsCopiesWouldAlone) {
  const Environment& environment = make("toys:Walk-v0");
  std::vector<Simulation> group = make_simulations(environment, 3, Random(5));
  for (const int i : {2, 0}) group[i].act(std::vector<Real>{1});
  for (const int i : {0, 2}) group[i].outcome();
  EXPECT_NE(group[0].state, group[2].state);
  for (int i = 0; i < 3; ++i) {
    Simulation alone(environment, Random(5).stream(i));
    if (i != 1) alone.step(1);
    EXPECT_EQ(alone.state, group[i].state);
  }
}

TEST_F(Gym, AGroupResetsAsItsCopiesWouldAlone) {
  const Environment& environment = make("toys:Walk-v0", {{"trouble", "globals"}}).with_frames(2);
  std::vector<Simulation> group = make_simulations(environment, 3, Random(5));
  for (const int i : {2, 0}) group[i].begin_reset(group[i].random);
  group[1].step(1);
  for (const int i : {0, 2}) group[i].finish_reset();
  for (int i = 0; i < 3; ++i) {
    Simulation alone(environment, Random(5).stream(i));
    i == 1 ? void(alone.step(1)) : alone.reset();
    EXPECT_EQ(alone.state, group[i].state);
  }
}

TEST_F(Gym, AnExceptionShowsItsTracebackAndBlamesItsOwnCopy) {
  const Environment& environment = make("toys:Walk-v0", {{"trouble", "raise on 1"}, {"at", "4"}});
  std::vector<Simulation> group = make_simulations(environment, 2, Random(0));
  for (int i = 0; i < 3; ++i) group[1].step(0);
  for (Simulation& each : group) each.act(std::vector<Real>{2});
  group[0].outcome();
  EXPECT_THAT(error_of([&] { group[1].outcome(); }),
              AllOf(HasSubstr("at step 4"), HasSubstr("toys.py\", line"),
                    HasSubstr("ValueError: the wheel came off")));
}

TEST_F(Gym, OtherFaultsAreNamed) {
  for (const auto& [trouble, message] : {std::pair{"exit", "ended unexpectedly (status 7)"},
                                         {"orphan", "ended unexpectedly (status 7)"},
                                         {"short", "it has the shape (1,)"}}) {
    Simulation simulation = walk({{"trouble", trouble}});
    EXPECT_THAT(error_of([&] { play(simulation); }), HasSubstr(message));
  }
  EXPECT_THAT(check_env(make("toys:Walk-v0", {{"trouble", "unseeded"}})).message(),
              HasSubstr("The seed and the actions must decide"));
}

TEST_F(Gym, RefusalsSayWhatToDo) {
  const auto refusal = [&](const std::string& id, const Choices& options = {}) {
    return error_of([&] { make(id, options); });
  };
  EXPECT_THAT(refusal("CartPol-v1"),
              AllOf(HasSubstr("`CartPole`"), HasSubstr("gym:MODULE:ID"), Not(HasSubstr("Traceb"))));
  EXPECT_THAT(refusal("toys:Walk-v0", {{"observations", "text"}}), HasSubstr("ObservationWrapper"));
  EXPECT_THAT(refusal("toys:Walk-v0", {{"actions", "nested"}}), HasSubstr("ActionWrapper"));
  EXPECT_THAT(refusal("toys:Endless-v0"), HasSubstr("--env-option max_episode_steps="));
}

TEST_F(Gym, EpisodesThatEndByThemselvesNeedNoTimeLimit) {
  Simulation simulation(make("Blackjack-v1"), Random(0));
  EXPECT_EQ(play(simulation).ending, Ending::terminated);
  EXPECT_EQ(simulation.observation().size(), 32 + 11 + 2);
}

TEST_F(Gym, AWatchedCopyDrawsItselfIfItCan) {
  Simulation simulation = walk({}, Watched::yes);
  simulation.step(0);
  const RgbImage image = simulation.render();
  EXPECT_EQ(image.width, 400);
  EXPECT_EQ(image.height, 10);
  EXPECT_EQ(image.rgb.size(), 3 * 400 * 10);
  EXPECT_THAT(image.rgb.substr(0, 3), ElementsAre(10, 0, 0));
  EXPECT_TRUE(image.file.starts_with("\x89PNG"));

  Simulation blind = walk({{"trouble", "blind"}}, Watched::yes);
  blind.step(0);
  EXPECT_EQ(blind.render().width, 0);
}

TEST_F(Gym, AWorkerIsUsedAgainAndEndsWithItsEnvironment) {
  auto environment = make_gymnasium("toys:Walk-v0", {{"trouble", "pid"}}, python_with_gymnasium());
  const auto process = [&] {
    return static_cast<pid_t>(Simulation(*environment, Random(0)).state[2]);
  };
  const pid_t first = process();
  EXPECT_EQ(process(), first);
  EXPECT_EQ(kill(first, 0), 0);
  environment.reset();
  EXPECT_EQ(kill(first, 0), -1);
}

TEST(Python, MustBeThere) {
  EXPECT_THAT(error_of([] { make_gymnasium("CartPole-v1", {}, "no-such-python"); }),
              AllOf(HasSubstr("cannot run no-such-python"), HasSubstr("--python")));
  EXPECT_THAT(error_of([] { make_gymnasium("CartPole-v1", {}, "true"); }), HasSubstr("--python"));
}

TEST_F(Gym, MustBeInstalled) {
  const ScratchFolder folder;
  write_file(folder / "bare", "#!/bin/sh\nexec " + python_with_gymnasium() + " -S \"$@\"\n");
  permissions(folder / "bare", std::filesystem::perms::owner_all);
  EXPECT_THAT(error_of([&] { make_gymnasium("CartPole-v1", {}, folder / "bare"); }),
              HasSubstr("pip install gymnasium"));
}

}  // namespace
}  // namespace tapewalk
