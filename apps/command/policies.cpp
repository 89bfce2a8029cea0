// The commands that look at what is there: eval and envs.

#include <nlohmann/json.hpp>

#include "apps/command/commands.hpp"
#include "apps/report/table.hpp"
#include "base/text.hpp"

namespace tapewalk {

std::string evaluation_text(const Evaluation& evaluation, Acting acting) {
  return fmt::format("with {}: mean return {}, standard deviation {}",
                     acting == Acting::sample ? "sampled actions" : "the most likely action",
                     readable(evaluation.mean), readable(evaluation.standard_deviation));
}

// With --sample, the sampled evaluation is the only one.
Status eval_command(const Program& program, const PolicyFlags& flags) {
  const LoadedPolicy loaded = program.load(flags.path, flags.hints);
  const std::string& env = loaded.environment.spec().name;
  nlohmann::json summary{
      {"env", env}, {"episodes", flags.episodes}, {"eval_return_sampled", nullptr}};
  std::string text = fmt::format("{}, over {}\n", env, counted(flags.episodes, "episode"));
  for (const Acting acting : {Acting::most_likely, Acting::sample}) {
    if (acting == Acting::most_likely && flags.sample) continue;
    if (acting == Acting::sample && !flags.sample && !loaded.policy.can_sample) continue;
    const Evaluation result = evaluate(loaded.environment, loaded.policy, flags.episodes,
                                       stream_for(Purpose::evaluation, flags.seed), acting);
    text += fmt::format("  {}\n", evaluation_text(result, acting));
    result.metrics.for_each([&](const std::string& name, double value) {
      text += fmt::format("    {}: {}\n", name, readable(value));
      summary[acting == Acting::sample ? "eval_metrics_sampled" : "eval_metrics"][name] = value;
    });
    summary.emplace("eval_return", result.mean);
    summary.emplace("eval_deviation", result.standard_deviation);
    if (acting == Acting::sample) {
      summary["eval_return_sampled"] = result.mean;
      summary["eval_deviation_sampled"] = result.standard_deviation;
    }
  }
  fmt::print("{}", flags.json ? summary.dump() + '\n' : text);
  return succeeded;
}

Status envs_command(const Program& program) {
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

}  // namespace tapewalk
