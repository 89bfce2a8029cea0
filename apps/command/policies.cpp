// The commands that look at what is there: eval, play and envs.

#include <nlohmann/json.hpp>
#include <thread>

#include "apps/command/commands.hpp"
#include "apps/command/terminal.hpp"
#include "apps/report/canvas.hpp"
#include "apps/report/replay.hpp"
#include "apps/report/table.hpp"

namespace tapewalk {
namespace {

Acting acting_of(const PolicyFlags& flags) {
  return flags.sample ? Acting::sample : Acting::most_likely;
}

std::vector<std::string> lines_of(const Replay& replay, int episode, std::size_t step) {
  const Replay::Frame& frame = replay.frames[step];
  std::vector<std::string> lines = to_braille(frame.picture, 60, 18);
  lines.push_back(
      fmt::format("episode {}, step {}, return {:.1f}", episode, step, frame.total_reward));
  lines.emplace_back(replay.actions.is_continuous ? "mean action:" : "action probabilities:");
  for (const Real value : frame.leaning) lines.back() += fmt::format(" {:5.2f}", value);
  return lines;
}

}  // namespace

Status eval_command(const Program& program, const PolicyFlags& flags) {
  const auto [environment, policy] = program.load(flags.path, flags.hints);
  const Evaluation result = evaluate(environment, policy, flags.episodes,
                                     stream_for(Purpose::evaluation, flags.seed), acting_of(flags));
  if (flags.json) {
    const nlohmann::json summary{{"env", environment.spec().name},
                                 {"episodes", result.episodes},
                                 {"eval_return", result.mean},
                                 {"eval_deviation", result.deviation}};
    fmt::print("{}\n", summary.dump());
  } else {
    fmt::print("{}: mean return {:.1f}, deviation {:.1f}, over {} episodes with {}\n",
               environment.spec().name, result.mean, result.deviation, result.episodes,
               flags.sample ? "sampled actions" : "the most likely action");
  }
  return succeeded;
}

// Anywhere but on a terminal, prints only each episode's last frame.
Status play_command(const Program& program, const PolicyFlags& flags) {
  const auto [environment, policy] = program.load(flags.path, flags.hints);
  Screen screen(stdout);
  for (int episode = 1; episode <= flags.episodes; ++episode) {
    const Replay replay =
        record_replay(environment, policy, program.drawing_for(environment), acting_of(flags),
                      stream_for(Purpose::evaluation, flags.seed).stream(episode));
    for (std::size_t step = 0; step + 1 < replay.frames.size() && screen.is_terminal(); ++step) {
      screen.draw(lines_of(replay, episode, step));
      std::this_thread::sleep_for(std::chrono::duration<double>(1 / flags.speed));
    }
    screen.draw(lines_of(replay, episode, replay.frames.size() - 1));
  }
  return succeeded;
}

Status envs_command(const Program& program) {
  Table table{{{"environment", "observation size", "actions", "time limit", "solved at"}}};
  for (const auto& environment : program.catalog) {
    const EnvironmentSpec& spec = environment->spec();
    const ActionSpace& space = spec.actions;
    table.rows.push_back({spec.name, readable(spec.observation_size), space.to_string(),
                          readable(spec.time_limit),
                          spec.solved_at ? readable(*spec.solved_at) : "-"});
  }
  fmt::print("{}", table.to_text());
  return succeeded;
}

}  // namespace tapewalk
