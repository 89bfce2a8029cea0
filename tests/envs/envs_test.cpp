#include "envs/envs.hpp"

#include <nlohmann/json.hpp>
#include <numbers>
#include <set>

#include "tests/support.hpp"

namespace tapewalk {
namespace {

void expect_within_a_millionth(const auto& actual, const std::vector<double>& expected) {
  ASSERT_EQ(actual.size(), expected.size());
  for (std::size_t i = 0; i < expected.size(); ++i) {
    EXPECT_NEAR(actual[i], expected[i], 1e-6 * std::max(1.0, std::abs(expected[i])));
  }
}

TEST(Environments, MatchGymnasium) {
  const auto file = nlohmann::json::parse(read_file(test_data("gymnasium_steps.json")));
  for (const char* name :
       {"CartPole-v1", "Acrobot-v1", "Pendulum-v1", "MountainCar-v0", "MountainCarContinuous-v0"}) {
    SCOPED_TRACE(name);
    const Environment& environment = find_environment(name);
    const auto& recorded = file.at(name);
    EXPECT_EQ(recorded.at("time_limit"), environment.spec().time_limit);
    const auto& threshold = recorded.at("reward_threshold");
    EXPECT_EQ(environment.spec().solved_at,
              threshold.is_null() ? std::nullopt : std::optional(threshold.get<double>()));
    ASSERT_EQ(recorded.at("transitions").size(), 150);
    for (const auto& row : recorded.at("transitions")) {
      auto state = row.at("state").get<std::vector<double>>();
      const Real action = row.at("action").is_array() ? row.at("action")[0] : row.at("action");
      Random random;
      const Outcome outcome = environment.step(state, {{&action, 1}}, random);
      std::vector<Real> observation(environment.spec().observation_size);
      environment.observe(state, observation);
      expect_within_a_millionth(state, row.at("next_state"));
      expect_within_a_millionth(observation, row.at("observation"));
      expect_within_a_millionth(std::vector{outcome.reward}, {row.at("reward").get<double>()});
      EXPECT_EQ(row.at("terminated"), outcome.terminated);
    }
  }
}

TEST(Environments, StartAsInGymnasium) {
  const auto expect_box = [](const char* name, const std::vector<double>& low,
                             const std::vector<double>& high) {
    Simulation simulation(find_environment(name), Random(0));
    std::vector<double> least(low.size(), 9);
    std::vector<double> most(low.size(), -9);
    for (int i = 0; i < 20'000; ++i, simulation.reset()) {
      for (std::size_t j = 0; j < low.size(); ++j) {
        least[j] = std::min(least[j], simulation.state[j]);
        most[j] = std::max(most[j], simulation.state[j]);
      }
    }
    EXPECT_THAT(least, are_near(low, 2e-3)) << name;
    EXPECT_THAT(most, are_near(high, 2e-3)) << name;
  };
  expect_box("CartPole-v0", std::vector(4, -0.05), std::vector(4, 0.05));
  expect_box("Acrobot-v1", std::vector(4, -0.1), std::vector(4, 0.1));
  expect_box("Pendulum-v1", {-std::numbers::pi, -1}, {std::numbers::pi, 1});
  expect_box("MountainCar-v0", {-0.6, 0}, {-0.4, 0});
  expect_box("MountainCarContinuous-v0", {-0.6, 0}, {-0.4, 0});
  EXPECT_EQ(CartPole(0).spec().time_limit, 200);
}

TEST(Environments, CartPoleFallsOnTheNinthPush) {
  Simulation cartpole(find_environment(" cartpole-V1"), Random(0));
  cartpole.state = {0, 0, 0, 0};
  cartpole.step(1);
  EXPECT_THAT(cartpole.state, are_near({0, 0.195122, 0, -0.292683}));
  for (int t = 2; t <= 9; ++t) {
    EXPECT_EQ(cartpole.step(1).ending, t < 9 ? Ending::none : Ending::terminated);
  }
  EXPECT_EQ(cartpole.total_reward, 9);
  EXPECT_THAT(error_of([&] { cartpole.step(1); }), HasSubstr("reset()"));
  cartpole.reset();
  EXPECT_THAT(error_of([&] { cartpole.step(2); }), HasSubstr("no action 2"));
}

TEST(Environments, PendulumWrapsItsAngleAndLimitsItsSpin) {
  Simulation pendulum(find_environment("Pendulum-v1"), Random(0));
  pendulum.state = {-4, 0};
  EXPECT_NEAR(pendulum.step(0).reward, -5.212935, 1e-6);
  pendulum.state = {std::numbers::pi / 2, 8};
  EXPECT_NEAR(pendulum.step(2).reward, -8.871401, 1e-6);
  EXPECT_NEAR(pendulum.state[0], 1.970796, 1e-6);
  while (pendulum.length < 199) pendulum.step(0);
  EXPECT_EQ(pendulum.step(0).ending, Ending::truncated);
}

TEST(Environments, NeighbouringSeedsShareNoStart) {
  std::set<std::vector<Real>> starts;
  for (const int seed : {0, 1}) {
    for (const Simulation& each :
         make_simulations(find_environment("CartPole-v1"), 4, Random(seed))) {
      starts.insert(each.observation());
    }
  }
  EXPECT_EQ(starts.size(), 8);
}

TEST(Environments, OptionsChangeThePhysics) {
  const Environment& cartpole = find_environment("CartPole-v0");
  const Environment& strong = cartpole.with_options({{"Force", "2e1"}});
  EXPECT_EQ(strong.spec().options, (Choices{{"force", "20"}}));
  EXPECT_EQ(strong.spec().time_limit, 200);
  Simulation cart(strong, Random(0));
  cart.state = {0, 0, 0, 0};
  cart.step(1);
  EXPECT_THAT(cart.state, are_near({0, 2 * 0.195122, 0, 2 * -0.292683}));

  const Pendulum pendulum;
  Simulation rod(pendulum.with_options({{"gravity", "4"}, {"length", "2"}, {"mass", "3"}}),
                 Random(0));
  rod.state = {std::numbers::pi / 2, 0};
  rod.step(2);
  EXPECT_NEAR(rod.state[1], 0.05 * (3 + 0.5), 1e-9);

  const auto refusal = [](const Environment& environment, const Choices& options) {
    return error_of([&] { environment.with_options(options); });
  };
  EXPECT_THAT(refusal(cartpole, {{"wind", "1"}}), HasSubstr("It has: gravity, cart_mass"));
  EXPECT_THAT(refusal(cartpole, {{"force", "0"}}),
              HasSubstr("\"force\": 0 is out of range: it must be above 0, up to 1000"));
  EXPECT_THAT(refusal(cartpole, {{"force", "2000"}}), HasSubstr("it must be above 0, up to 1000"));
  EXPECT_THAT(refusal(Acrobot(), {{"force", "1"}}), HasSubstr("has no options"));
  struct Derived : CartPole {};
  EXPECT_THAT(refusal(Derived(), {{"force", "1"}}), HasSubstr("must override remake()"));
}

// Its state is the action that it got.
struct Mirror : Environment {
  explicit Mirror(const ActionSpace& space) : Environment({"Mirror", 2, 2, space, 10}) {}
  void reset(State /*state*/, Random& /*random*/) const override {}
  Outcome step(State state, Action action, Random& /*random*/) const override {
    for (int i = 0; i < 2; ++i) state[i] = action[i];
    return {0, false};
  }
};

TEST(Actions, ArriveInsideTheLimitsOfEachNumber) {
  const Mirror mirror(ActionSpace::continuous({-0.1, 0.7}, {0.1, 500}));
  Simulation simulation(mirror, Random(0));
  simulation.step(std::vector<Real>{3, -3});
  EXPECT_THAT(simulation.state, are_near({0.1, 0.7}));
  EXPECT_LE(simulation.state[0], 0.1);
  EXPECT_GE(simulation.state[1], 0.7);
  simulation.step(std::vector<Real>{-3, 3});
  EXPECT_GE(simulation.state[0], -0.1);
  EXPECT_EQ(simulation.state[1], 3);

  const double largest = std::numeric_limits<float>::max();
  EXPECT_EQ(ActionSpace::continuous(1, -largest, largest),
            ActionSpace::continuous(1, -infinity, infinity));
}

TEST(Actions, EachOfSeveralChoicesHasItsOwnRange) {
  const Mirror mirror(ActionSpace::multi_discrete({2, 5}));
  Simulation simulation(mirror, Random(0));
  simulation.step(std::vector<Real>{1, 4});
  EXPECT_THAT(simulation.state, ElementsAre(1, 4));
  EXPECT_THAT(error_of([&] { simulation.step(std::vector<Real>{4, 1}); }), HasSubstr("action 4"));
  EXPECT_EQ(check_env(mirror).message(), "ok");
}

TEST(Simulation, NamesAnObservationThatIsNotFinite) {
  const Mirror mirror(ActionSpace::discrete(2));
  Simulation simulation(mirror, Random(0));
  simulation.length = 7;
  simulation.state[1] = HUGE_VAL;
  EXPECT_THAT(error_of([&] { simulation.observation(); }),
              HasSubstr("Mirror, at step 7 of an episode: observation[1] is inf"));
}

// Only the last `legal` of three actions may be taken.
struct Strict : Environment {
  Strict(const ActionSpace& space, int count)
      : Environment({"Strict", 1, 1, space, 10}), first_legal(3 - count) {}
  void reset(State /*state*/, Random& /*random*/) const override {}
  Outcome step(State /*state*/, Action action, Random& /*random*/) const override {
    require(action.index() >= first_legal, "an illegal move");
    return {0, false};
  }
  void mask(std::span<const double> /*state*/, std::span<bool> legal) const override {
    std::ranges::fill(legal.first(first_legal), false);
  }
  int first_legal;
};

TEST(CheckEnv, HonoursAndChecksMasks) {
  const ActionSpace space = ActionSpace::discrete(3);
  EXPECT_EQ(check_env(Strict(space.masked(), 2)).message(), "ok");
  EXPECT_THAT(check_env(Strict(space.masked(), 0)).message(), HasSubstr("no legal action"));
  EXPECT_THAT(check_env(Strict(space, 2)).message(), HasSubstr("not declared as masked()"));
  EXPECT_THAT(check_env(Mirror(space.masked())).message(), HasSubstr("must override mask()"));
}

enum class Fault { hidden_state, not_a_number, short_observation, long_state };

struct Faulty : Environment {
  explicit Faulty(Fault planted)
      : Environment({"Faulty", 2, 2, ActionSpace::discrete(2), 10}), fault(planted) {}
  void reset(State /*state*/, Random& /*random*/) const override {}
  Outcome step(State state, Action /*action*/, Random& /*random*/) const override {
    if (fault == Fault::long_state) state.data()[2] = 0;
    state[1] = fault == Fault::not_a_number ? NAN : 0;
    return {fault == Fault::hidden_state ? ++calls : 0, false};
  }
  void observe(std::span<const double> /*state*/, std::span<Real> observation) const override {
    std::ranges::fill(observation.first(fault == Fault::short_observation ? 1 : 2), 0);
  }
  Fault fault;
  mutable double calls = 0;
};

TEST(CheckEnv, TestsTheClaimToBeAByteImage) {
  struct Flat : Environment {
    explicit Flat(Real of)
        : Environment({.name = "Flat",
                       .state_size = 1,
                       .observation_size = 1,
                       .actions = ActionSpace::discrete(2),
                       .time_limit = 1,
                       .observation_shape = {1, 1, 1},
                       .is_byte_image = true}),
          grey(of) {}
    void reset(State state, Random& /*random*/) const override { state[0] = grey; }
    Outcome step(State /*state*/, Action /*action*/, Random& /*random*/) const override {
      return {};
    }
    Real grey;
  };
  for (int k = 0; k < 256; ++k) EXPECT_EQ(check_env(Flat(Real(k) / 255), 1).message(), "ok");
  for (const Real grey : {-1.0, 0.5, 255.0}) {
    EXPECT_THAT(check_env(Flat(grey)).message(), HasSubstr("a byte image holds"));
  }
}

TEST(CheckEnv, PassesTheBuiltInsAndLocatesFaults) {
  for (const auto& environment : built_in_environments()) {
    EXPECT_EQ(check_env(*environment).message(), "ok");
  }
  EXPECT_THAT(check_env(Faulty(Fault::hidden_state)).message(),
              HasSubstr("two results for one input"));
  EXPECT_THAT(check_env(Faulty(Fault::not_a_number)).message(),
              HasSubstr("step 1: step() left state[1]"));
  EXPECT_THAT(check_env(Faulty(Fault::short_observation)).message(),
              HasSubstr("observation[1] unset"));
  EXPECT_THAT(check_env(Faulty(Fault::long_state)).message(), HasSubstr("state_size is 2"));
}

}  // namespace
}  // namespace tapewalk
