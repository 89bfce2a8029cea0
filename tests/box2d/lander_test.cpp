#include <nlohmann/json.hpp>

#include "envs/box2d/lunar_lander.hpp"
#include "envs/envs.hpp"
#include "tests/support.hpp"

namespace tapewalk {
namespace {

// Gymnasium's flights drew their random numbers from our generator: see lander_flights.py.
TEST(LunarLander, FliesAsGymnasiumsDoes) {
  const LunarLander discrete;
  const LunarLander continuous(LunarLander::Controls::continuous);
  const auto flights =
      nlohmann::json::parse(read_file(test_data("lander_flights.json")))["flights"];
  ASSERT_EQ(flights.size(), 8);
  for (const auto& flight : flights) {
    SCOPED_TRACE(flight["seed"].get<int>());
    const Environment& lander = flight["env"] == discrete.spec().name ? discrete : continuous;
    const RunningCopies copies =
        lander.with_options(flight["options"].get<Choices>()).make_copies(1, Watched::no);
    std::vector<double> state(lander.spec().state_size);
    copies[0]->reset(flight["seed"].get<int>(), state);

    auto actions = flight["actions"].get<std::vector<std::vector<Real>>>();
    actions.resize(1000, {0, 0});  // Ours may come to rest a little later.
    std::size_t length = 0;
    double total = 0;
    Step step{0, Ending::none};
    const auto fly_until = [&](std::size_t end) {
      for (; length < end && step.ending == Ending::none; ++length) {
        step = copies[0]->step(state, {actions[length]});
        total += step.reward;
      }
    };
    // The flights agree to 4e-4 until the legs reach their limits, which one may do a step sooner.
    for (const auto& moment : flight["moments"].get<std::vector<std::vector<double>>>()) {
      fly_until(static_cast<std::size_t>(moment[0]));
      ASSERT_THAT(std::span(state).first(8),
                  are_near({moment.begin() + 2, moment.end()}, length < 20 ? 4e-4 : 0.015))
          << length;
      ASSERT_NEAR(step.reward, moment[1], length < 20 ? 0.01 : 0.2) << length;
    }
    fly_until(actions.size());
    EXPECT_EQ(step.reward, flight["last_reward"].get<double>());
    EXPECT_NEAR(total, flight["return"].get<double>(), 12);  // A leg's last touch is worth 10.
  }
}

TEST(LunarLander, PassesTheCheck) {
  EXPECT_EQ(check_env(LunarLander(), 1000).message(), "ok");
  EXPECT_EQ(check_env(LunarLander(LunarLander::Controls::continuous), 1000).message(), "ok");
}

TEST(LunarLander, RefusesWeatherThatWouldDoNothing) {
  const LunarLander lander;
  EXPECT_THAT(error_of([&] {
                lander.with_options({{"wind_power", "5"}});
              }),
              HasSubstr("enable_wind"));
  EXPECT_THAT(error_of([&] { lander.with_options({{"gravity", "10"}}); }), HasSubstr("gravity"));
}

}  // namespace
}  // namespace tapewalk
