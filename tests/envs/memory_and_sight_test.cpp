#include <numeric>

#include "envs/envs.hpp"
#include "tests/support.hpp"

namespace tapewalk {
namespace {

TEST(TMaze, NothingButTheFirstObservationTellsTheCue) {
  Simulation maze(find_environment("TMaze").with_options({{"length", "3"}}), Random(0));
  int ups = 0;
  for (int episode = 0; episode < 1000; ++episode, maze.reset()) {
    const Real cue = maze.observation()[0];
    ASSERT_EQ(std::abs(cue), 1);
    ups += cue == 1;
    for (int cell = 1; cell <= 4; ++cell) {
      ASSERT_EQ(maze.step(maze.random.below(2)).reward, 0);
      ASSERT_THAT(maze.observation(), ElementsAre(0, cell == 4));
    }
    const int turn = episode % 2;
    const bool is_correct = (turn == 0) == (cue == 1);
    ASSERT_EQ(maze.step(turn).ending, Ending::terminated);
    double success = -1;
    maze.measure({&success, 1});
    ASSERT_EQ(success, is_correct);
    ASSERT_EQ(maze.total_reward, is_correct ? 1 : -1);
  }
  EXPECT_NEAR(ups, 500, 50);
}

TEST(HiddenSpeeds, AreZeroWhileThePhysicsStays) {
  for (const auto& [name, speeds] :
       {std::pair<const char*, std::vector<int>>("CartPole-v1", {1, 3}), {"Pendulum-v1", {2}}}) {
    const Environment& hidden = find_environment(name).with_options({{"hide-speeds", "True"}});
    Simulation full(find_environment(name).with_options({{"gravity", "5"}}), Random(0));
    Simulation blind(hidden.with_options({{"gravity", "5"}}), Random(0));
    EXPECT_EQ(blind.step(1).reward, full.step(1).reward);
    EXPECT_EQ(blind.state, full.state);
    std::vector<Real> expected = full.observation();
    for (const int speed : speeds) EXPECT_NE(std::exchange(expected[speed], 0), 0);
    EXPECT_EQ(blind.observation(), expected);
  }
}

// One step from this ball, with the paddle standing still. Gives the ball after it, and the reward.
std::vector<double> bounced(std::vector<double> ball, int paddle = 0) {
  Simulation game(find_environment("Bricks"), Random(0));
  game.state[Bricks::paddle] = paddle;
  std::ranges::copy(ball, &game.state[Bricks::x]);
  game.step(1);
  ball.assign(&game.state[Bricks::x], &game.state[Bricks::wall]);
  ball.push_back(game.total_reward);
  EXPECT_EQ(game.is_over(), ball[1] == 9);
  return ball;
}

TEST(Bricks, TheBallBouncesByTheRules) {
  EXPECT_THAT(bounced({5, 5, 1, 1}), ElementsAre(6, 6, 1, 1, 0));
  EXPECT_THAT(bounced({9, 5, 1, 1}), ElementsAre(9, 6, -1, 1, 0));
  EXPECT_THAT(bounced({0, 0, -1, -1}), ElementsAre(0, 0, 1, 1, 0));
  EXPECT_THAT(bounced({5, 4, 1, -1}), ElementsAre(6, 4, 1, 1, 1));
  EXPECT_THAT(bounced({5, 8, 1, 1}, 5), ElementsAre(6, 8, 1, -1, 0));
  EXPECT_THAT(bounced({5, 8, 1, 1}, 6), ElementsAre(6, 8, -1, -1, 0));
  EXPECT_THAT(bounced({5, 8, 1, 1}, 4), ElementsAre(6, 9, 1, 1, 0));
}

TEST(Bricks, ShowsEachThingInItsChannel) {
  Simulation game(find_environment("Bricks"), Random(0));
  std::ranges::copy(std::vector{7, 5, -1, 1}, &game.state[Bricks::x]);
  std::vector<Real> expected(400);
  expected[94] = expected[157] = expected[248] = 1;
  std::fill_n(&expected[310], 30, 1);
  EXPECT_EQ(game.observation(), expected);
}

TEST(Bricks, OneActionInTenIsTheLastAgain) {
  Simulation game(find_environment("Bricks"), Random(0));
  int stayed = 0;
  for (int i = 0; i < 10'000; ++i, game.reset()) {
    game.step(2);
    stayed += game.state[Bricks::paddle] == 4;
  }
  EXPECT_NEAR(stayed, 1000, 100);
}

// The paddle is put where the ball will be hit, on one side or the other.
TEST(Bricks, AWallThatIsClearedComesBack) {
  Simulation game(find_environment("Bricks"), Random(0));
  while (!game.is_over()) {
    const double ahead = game.random.below(2) * game.state[Bricks::speed_x];
    game.state[Bricks::paddle] = std::clamp(game.state[Bricks::x] + ahead, 0.0, 9.0);
    game.step(1);
  }
  const double standing = std::accumulate(&game.state[Bricks::wall], &game.state.back() + 1, 0.0);
  EXPECT_EQ(game.length, 1000);
  EXPECT_GT(game.total_reward, 60);
  EXPECT_EQ(std::fmod(game.total_reward + standing, 30), 0);
}

}  // namespace
}  // namespace tapewalk
