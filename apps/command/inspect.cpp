// The commands that look at what is there: eval, envs and check.

#include <nlohmann/json.hpp>

#include "apps/command/commands.hpp"
#include "apps/report/table.hpp"
#include "base/text.hpp"
#include "envs/check.hpp"
#include "nn/check.hpp"

namespace tapewalk {
namespace {

void require_right_physics(const Environment& environment, int steps) {
  const Verdict physics = check_env(environment, steps);
  require(bool(physics), "{}", physics.problem);
}

}  // namespace

// With --sample, the sampled evaluation is the only one, and gives eval_return too.
Status eval_command(const Program& program, const Flags& flags) {
  const LoadedPolicy loaded = program.load(flags.path, flags.hints);
  const std::string& env = loaded.environment.spec().name;
  std::string text = fmt::format("{}, over {}\n", env, counted(flags.episodes, "episode"));
  Json json{{"env", env}, {"episodes", flags.episodes}, {"eval_return_sampled", nullptr}};
  for (const Acting acting : {Acting::most_likely, Acting::sample}) {
    if (acting == Acting::most_likely && flags.sample) continue;
    if (acting == Acting::sample && !flags.sample && !loaded.policy.can_sample) continue;
    const Evaluation result = evaluate(loaded.environment, loaded.policy, flags.episodes,
                                       stream_for(Purpose::evaluation, flags.seed), acting);
    const std::string way = acting == Acting::sample ? "_sampled" : "";
    for (const std::string& suffix : {way, std::string(flags.sample ? "" : way)}) {
      json["eval_return" + suffix] = result.mean;
      json["eval_deviation" + suffix] = result.standard_deviation;
    }
    text += fmt::format("  with {}: mean return {}, standard deviation {}\n", name_of(acting),
                        readable(result.mean), readable(result.standard_deviation));
    result.metrics.for_each([&](const std::string& name, double value) {
      text += fmt::format("    {}: {}\n", name, readable(value));
      json["eval_metrics" + way][name] = value;
    });
    if (result.cut_episodes == 0) continue;
    fmt::print(stderr, "With {}, {} did not end, and had to be cut off.\n", name_of(acting),
               counted(result.cut_episodes, "episode"));
  }
  fmt::print("{}", flags.json ? json_text(json) + '\n' : text);
  return succeeded;
}

Status envs_command(const Program& program, const Flags& /*flags*/) {
  Table table{{{"environment", "observation size", "actions", "time limit", "solved at"}}};
  Glossary options;
  for (const auto& environment : program.catalog) {
    const EnvironmentSpec& spec = environment->spec();
    const ActionSpace& space = spec.actions;
    table.rows.push_back({spec.name, readable(spec.observation_size), space.to_string(),
                          readable(spec.time_limit),
                          spec.solved_at ? readable(*spec.solved_at) : "-"});
    Fields fields;
    environment->remake(fields);
    std::vector<std::string> defaults;
    for (const Field& each : fields.list()) defaults.push_back(each.name + '=' + each.value);
    if (!defaults.empty()) options.emplace_back(spec.name, join(defaults, " "));
  }
  fmt::print("{}\ngym:ID is any environment of Gymnasium, in the Python that --python names.\n",
             table.to_text());
  fmt::print("\nFor --env-option, with their defaults:\n{}", glossary_text(options));
  return succeeded;
}

// Only a short look at the environment, since training checks all that it gives too. A Trainer
// checks the networks.
void check_before_training(const Program& program, const Settings& settings) {
  const Environment& environment = environment_of(settings, program.catalog);
  if (program.is_own(environment)) require_right_physics(environment, 1000);
}

// This also checks the networks' gradients, which takes long on a large one.
Status check_command(const Program& program, const Flags& /*flags*/) {
  const Catalog& own = program.extensions.environments;
  const Networks& networks = program.extensions.networks;
  for (const auto& environment : own.empty() ? Catalog{program.catalog[0]} : own) {
    require_right_physics(*environment, 20'000);
    Trainer trainer(*environment, {.algo = Algorithm::a2c}, networks);  // All that `train` checks.
    trainer.job().check_networks(*environment, check_module);
    fmt::print("ok: {}{}\n", environment->spec().name, networks.any() ? ", and the networks" : "");
  }
  return succeeded;
}

}  // namespace tapewalk
