// Python environments as people write them: each gives the right result, or is refused.

#include "rl/evaluate.hpp"
#include "rl/training/job.hpp"
#include "tests/gymnasium/fixture.hpp"

namespace tapewalk {
namespace {

using testing::Pair;

void add_to_python_path(const ScratchFolder& folder) {
  setenv("PYTHONPATH", fmt::format("{}:{}", folder.path().string(), getenv("PYTHONPATH")).c_str(),
         1);
}

// The mask after so many steps, as in "011".
std::string mask_after(int steps, const Environment& environment) {
  Simulation simulation(environment, Random(0));
  for (int t = 0; t < steps; ++t) {
    simulation.step(std::vector<Real>(environment.spec().actions.numbers()));
  }
  std::string text;
  for (const bool is_legal : simulation.legal()) text += is_legal ? '1' : '0';
  return text;
}

TEST_F(Gym, NoIllegalActionIsTakenWheneverAndHoweverTheMaskIsGiven) {
  const std::string mask = "[t < 5, True, t < 5]";
  for (Choices options : std::vector<Choices>{
           {{"info", "dict(action_mask=[0, 1, 0]) if t >= 5 else {}"}},
           {{"info", "dict(action_mask=np.int8([0, 1, 0]) if t >= 5 else None)"}},
           {{"method", mask}, {"info", "dict() if t < 3 else None"}},
           {{"method", mask}, {"named", "action_mask"}},
           {{"sees", "Tuple([Dict(action_mask=MultiBinary(3))])"},
            {"shows", "(dict(action_mask=np.int8(" + mask + ")),)"}},
           {{"sees", "Dict(action_mask=MultiBinary(3))"},
            {"shows", "dict(action_mask=np.int8(" + mask + "))"}},
           {{"method", "[t < 5, 1, 1]"}, {"info", "dict(action_mask=[1, 1, t < 5])"}}}) {
    options["pays"] = "int(t > 5 and a == 1)";
    const Environment& environment = told(options);
    const Policy policy = make_policy(environment.spec(), {});
    EXPECT_EQ(mask_after(4, environment), "111");
    EXPECT_EQ(evaluate(environment, policy, 10, Random(0), Acting::sample).mean, 3);
  }
}

TEST_F(Gym, MasksOfSeveralChoicesMeanWhatTheyDoInGymnasium) {
  const auto mask_of = [&](const std::string& space, const std::string& mask) {
    return mask_after(0, told({{"does", space}, {"info", "dict(action_mask=" + mask + ")"}}));
  };
  EXPECT_EQ(mask_of("MultiDiscrete([2, 3])", "(np.int8([0, 1]), np.int8([0, 0, 0]))"), "01100");
  EXPECT_EQ(mask_of("MultiBinary(2)", "[True, False, True, True]"), "1011");
  EXPECT_THAT(error_of([&] { mask_of("MultiBinary(3)", "[True, True, False]"); }),
              HasSubstr("is ambiguous"));
  for (const char* mask : {"[0, 1, 2]", "[0, -np.inf, 0]", "[1, 1]"}) {
    EXPECT_THAT(error_of([&] { mask_of("Discrete(3)", mask); }), HasSubstr("calls for 3 flags"));
  }
  EXPECT_THAT(error_of([&] { mask_of("Discrete(3)", "[0, 0, 0]"); }), HasSubstr("no legal action"));
}

TEST_F(Gym, EqualLimitsFixANumber) {
  for (const std::string dtype : {"np.float32", "np.float64"}) {
    const std::string box = fmt::format("Box({0}([-1, 0.1]), {0}([1, 0.1]), dtype={0})", dtype);
    Simulation simulation(told({{"does", box}, {"pays", "a[1]"}}), Random(0));
    EXPECT_NEAR(simulation.step(std::vector<Real>{0, 7}).reward, 0.1, 1e-8);
  }
}

TEST_F(Gym, NumbersAreTakenAsPeopleGiveThem) {
  const Environment& environment =
      told({{"pays", "np.array([1.0])"}, {"max_episode_steps", "1e3"}});
  EXPECT_EQ(environment.spec().time_limit, 1000);
  EXPECT_EQ(Simulation(environment, Random(0)).step(0).reward, 1);
  EXPECT_THAT(error_of([&] { told({{"max_episode_steps", "2.5"}}); }), HasSubstr("whole number"));
  Simulation simulation(told({{"pays", "np.ones(2) if t == 3 else 0"}}), Random(0));
  EXPECT_THAT(error_of([&] { play(simulation); }), HasSubstr("must be one number"));
  for (const auto& [list, sum] : {std::pair{"[5]", 5}, {"[]", 0}}) {
    EXPECT_EQ(walk({{"pay", list}}).step(0).reward, sum);
  }
}

TEST_F(Gym, AnObservationOutsideItsSpaceIsRefusedWheneverItComes) {
  for (const auto& [space, good, bad, message] : std::vector<std::array<std::string, 4>>{
           {"MultiDiscrete([3, 3])", "np.array([2, 1])", "[3, 1]",
            "not in MultiDiscrete([3 3]): got [3, 1]"},
           {"Box(0, 1, (2, 3))", "np.zeros((2, 3), 'f')", "np.zeros((3, 2))", "the shape (3, 2)"},
           {"MultiBinary(2)", "np.int8([0, 1])", "[0, 2]", "got [0, 2]"},
           {"Tuple([Discrete(3)])", "(0,)", "(-1,)",
            "observation[0] is not in Discrete(3): got -1"},
           {"Dict(a=Discrete(3))", "dict(a=0)", "dict(a=0.5)", "got 0.5"},
           {"Dict(a=Discrete(3))", "dict(a=0)", "dict(b=0)", "observation['a']"}}) {
    Simulation simulation(
        told({{"sees", space}, {"shows", fmt::format("{} if t == 6 else {}", bad, good)}}),
        Random(0));
    EXPECT_THAT(error_of([&] { play(simulation); }),
                AllOf(HasSubstr("at step 6"), HasSubstr(message)));
  }
}

TEST_F(Gym, TheGlobalGeneratorsAreEachEpisodesOwn) {
  const Environment& environment = make("toys:Walk-v0", {{"trouble", "globals"}});
  std::vector<Simulation> group = make_simulations(environment, 2, Random(5));
  for (int t = 0; t < 3; ++t) {
    for (Simulation& each : group) each.step(0);
  }
  EXPECT_NE(group[0].state, group[1].state);
  for (int i = 0; i < 2; ++i) {
    Simulation alone(environment, Random(5).stream(i));
    for (int t = 0; t < 3; ++t) alone.step(0);
    EXPECT_EQ(alone.state, group[i].state);
  }
}

TEST_F(Gym, WhatAnImportDrawsDoesNotSetTheFirstCopyApart) {
  const ScratchFolder folder;
  add_to_python_path(folder);
  write_file(
      folder / "lazy.py",
      "import gymnasium\ngymnasium.register('Lazy-v0', 'drawing:Walk', max_episode_steps=5)");
  write_file(folder / "drawing.py", "import random\nfrom toys import Walk\nrandom.random()");
  const std::vector<Simulation> twins =
      make_simulations(make("lazy:Lazy-v0", {{"trouble", "globals"}}), {Random(0), Random(0)});
  EXPECT_EQ(twins[0].state, twins[1].state);
}

TEST_F(Gym, NumbersInInfoAreMetricsByTheirLastValues) {
  const Environment& environment =
      told({{"info",
             "dict(Length=t, word='no', path=np.ones(2), nan=np.nan, cost={'a b': np.float32(2)}) "
             "if t < 4 "
             "else dict(is_success=True, distance=0.5) if t == 8 else dict(distance=t)"}});
  Simulation simulation(environment.with_frames(2), Random(0));
  play(simulation);
  EXPECT_THAT(simulation.info(), ElementsAre(Pair("info.length", 3), Pair("cost.a_b", 2),
                                             Pair("distance", 0.5), Pair("is_success", 1)));
  simulation.reset();
  EXPECT_THAT(simulation.info(), testing::IsEmpty());
  const Policy policy = make_policy(environment.spec(), {});
  EXPECT_EQ(evaluate(environment, policy, 2, Random(0)).metrics["distance"], 0.5);
}

TEST_F(Gym, TheSourceHashFollowsEveryModuleThatItUses) {
  const ScratchFolder folder;
  add_to_python_path(folder);
  write_file(folder / "mine.py", "import toys, early\ndef pay():\n    from late import reward\n");
  const auto hash_with = [&](const char* file, const char* text) {
    write_file(folder / file, text);
    return make("mine:Walk-v0").spec().source_hash;
  };
  write_file(folder / "late.py", "reward = 1");
  const std::string first = hash_with("early.py", "size = 1");
  EXPECT_EQ(hash_with("unused.py", "size = 2"), first);
  const std::string second = hash_with("late.py", "reward = 100");
  EXPECT_NE(second, first);
  EXPECT_NE(hash_with("early.py", "size = 2"), second);
}

}  // namespace
}  // namespace tapewalk
