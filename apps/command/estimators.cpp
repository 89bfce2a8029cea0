// The command estimators: every estimator that the library has, measured on the same episodes.

#include <cmath>
#include <nlohmann/json.hpp>

#include "apps/command/commands.hpp"
#include "lab/lab.hpp"

namespace tapewalk {
namespace {

using Measurements = std::span<const Measurement>;

constexpr std::array gae_lambdas{0.0, 0.5, 0.8, 0.9, 0.95, 0.99, 1.0};
constexpr int wrong_colour = 1, right_colour = 2;

LoadedPolicy policy_to_freeze(const Program& program, const Flags& flags) {
  if (!flags.path.empty()) return program.load(flags.path, flags.hints);
  require(flags.hints.activation.empty(), "--activation needs --policy");
  const std::string name =
      flags.hints.env.empty() ? program.catalog[0]->spec().name : flags.hints.env;
  const Environment* environment = with_context(
      "--env", [&] { return &find_environment(name, program.catalog, flags.hints.env_options); });
  return {*environment, uniform_policy(*environment)};
}

// A gradient of one parameter is shown as it is, and a longer one by its length.
std::string shown(const Sample& vector) {
  const double length = length_of(vector);
  return readable(vector.size() == 1 ? vector[0] : length < 1e-6 ? 0 : length);
}

std::string introduction(const Study& study, const std::string& env, int episodes) {
  const Measurement& truth = study.truth;
  const std::size_t count = truth.mean.size();
  std::string text = fmt::format(
      "Every estimator scores the same {} episodes of {}, without discount. Variance is that of "
      "one episode's estimate, summed over the parameters. ",
      readable(episodes), env);
  if (count > 1) text += fmt::format("The gradient has {} entries, so lengths are shown. ", count);
  if (study.is_exact) return text + fmt::format("The exact gradient is {}.", shown(truth.mean));
  text += fmt::format(
      "No exact gradient exists here, so a sample of {} other episodes stands in. It gives {}, "
      "with a standard error of {}.",
      readable(10.0 * episodes), shown(truth.mean), shown(truth.standard_error));
  if (length_of(truth.standard_error) <= length_of(truth.mean) / 3) return text;
  return text +
         " That is too noisy for the angles to mean anything: a trained policy's gradient is near "
         "zero, and takes more --episodes.";
}

// Finding no bias means little where the error is as large as the gradient itself.
std::string bias_text(const Measurement& measured, const Measurement& truth) {
  if (measured.is_biased) return "off by " + readable(measured.distance);
  const double length = length_of(truth.mean);
  return length > 1e-6 && length_of(measured.standard_error) > length ? "too noisy to tell"
                                                                      : "none found";
}

Json json_of(const Measurement& each) {
  return {
      {"name", each.name},         {"mean", each.mean},   {"standard_error", each.standard_error},
      {"variance", each.variance}, {"angle", each.angle}, {"distance", each.distance},
      {"biased", each.is_biased}};
}

// Also puts each measurement into its place in the list.
Table table_of(Measurements measured, const Measurement& truth, const char* title, Json& list) {
  Table table{{{title, "mean", "std error", "variance", "angle", "bias"}}};
  for (std::size_t i = 0; const Measurement& each : measured) {
    table.rows.push_back({each.name, shown(each.mean), shown(each.standard_error),
                          readable(each.variance), fmt::format("{:.1f}", each.angle),
                          bias_text(each, truth)});
    list[i++].update(json_of(each));
  }
  return table;
}

void add_reinforce(Page& page, Json& list, Measurements measured, const Study& study,
                   int episodes) {
  Table table = table_of(measured, study.truth, "returns, baseline", list);
  table.rows[0].emplace_back("episodes to match the best");
  DotChart variances{
      "Variance of each estimator", "variance of one episode's estimate", {}, Scale::logarithmic};
  DotChart means{"Mean of each estimator",
                 "largest entry of the gradient, with two standard errors"};
  const Sample& gradient = study.truth.mean;
  const auto entry = std::ranges::max_element(gradient, {}, [](double x) { return std::abs(x); }) -
                     gradient.begin();
  const double least = std::ranges::min(measured, {}, &Measurement::variance).variance;
  for (std::size_t i = 0; i < measured.size(); ++i) {
    // The error falls with variance / episodes, so twice the variance takes twice the episodes.
    const Measurement& each = measured[i];
    const double needed = episodes * each.variance / least;
    list[i]["episodes_to_match_best"] = needed;
    table.rows[i + 1].push_back(std::isfinite(needed) ? readable(std::round(needed)) : "-");
    variances.add(each.name, each.variance);
    means.add(each.name, each.mean[entry], 2 * each.standard_error[entry]);
  }
  means.add(study.is_exact ? "exact" : "large sample", gradient[entry],
            2 * study.truth.standard_error[entry], right_colour);
  page.table(
      table,
      {{"returns, baseline",
        "The weight on a step is the total return of its episode, or only the rewards to go from "
        "that step on. The baseline is taken from that: nothing, the mean of earlier batches, the "
        "mean of the batch's other episodes (leave-one-out), or a learned value of the "
        "observation."},
       {"angle",
        "Between the mean estimate and the true gradient, in degrees. 0 points the right way."},
       {"bias", "Reported if an entry is further off than chance explains once in 10,000."},
       {"episodes to match the best",
        "How many this estimator needs for the error that the best one has now."}});
  page.chart("variance", variances);
  page.chart("mean", means);
}

void add_gae(Page& page, Json& list, Measurements measured, const Measurement& truth) {
  page.heading("GAE: bias for variance");
  page.paragraph(
      "Generalized advantage estimation (GAE) blends rewards with the critic's values. A lower "
      "lambda leans more on the critic, which is never exact: the variance falls, and the bias "
      "grows.");
  page.table(table_of(measured, truth, "estimator", list));
  Curve variance, distance;
  for (std::size_t i = 0; i < measured.size(); ++i) {
    list[i]["lambda"] = gae_lambdas[i];
    variance.add(gae_lambdas[i], measured[i].variance);
    distance.add(gae_lambdas[i], measured[i].distance);
  }
  page.chart("gae_variance",
             LineChart{"Variance of GAE", "lambda", "variance", {variance}, Scale::logarithmic});
  page.chart("gae_bias",
             LineChart{"Bias of GAE", "lambda", "distance from the true gradient", {distance}});
}

void add_grpo(Page& page, Json& list, LoadedPolicy& frozen, int episodes, const Measurement& truth,
              const Random& random) {
  using enum GroupAdvantages::Center;
  const int size = 4;
  const std::vector<Estimator> variants{
      group_estimator({size, leave_one_out, false}), group_estimator({size, mean, false}),
      group_estimator({size, leave_one_out, true}), group_estimator({size, mean, true}),
      group_estimator({size, mean, true, true})};
  const std::vector<Measurement> measured =
      measure_groups(frozen.environment, frozen.policy, variants, size, episodes, truth, random);
  page.heading("GRPO: advantages within a group");
  page.paragraph(
      fmt::format("Groups of {0} other episodes, each group from one start. The group's mean holds "
                  "an episode's own return, which shortens the gradient by one part in {0}. "
                  "Dividing by the standard deviation or by an episode's length can also turn it.",
                  size));
  page.table(table_of(measured, truth, "variant", list));
  for (Json& each : list) each["group_size"] = size;
}

// Each mistake beside its fix. The problems differ, so a figure is set against its own problem's.
void add_demonstrations(Page& page, Json& list, const std::vector<Mistake>& mistakes,
                        const Random& random) {
  page.heading("Each mistake where it matters");
  page.paragraph(
      "A mistake either moves the mean away from the exact gradient, or leaves it under far more "
      "variance. 20,000 episodes each. Treadmill has 200 steps, in each of which one action pays "
      "1 at once.");
  Table table{{{"mistake", "problem", "exact", "mean", "variance", "the fix", "mean, fixed",
                "variance, fixed"}}};
  DotChart biases{"How far the mean is from the exact gradient",
                  "% of the gradient's length, with two standard errors",
                  {},
                  Scale::logarithmic};
  DotChart variances{
      "The mistakes that add variance", "times that of its fix", {}, Scale::logarithmic};
  for (std::size_t i = 0; i < mistakes.size(); ++i) {
    const Study study = demonstrate(mistakes[i], random);
    const std::string &env = mistakes[i].problem.spec().name, &fix = mistakes[i].fix;
    const Measurement &wrong = study.measurements[0], &right = study.measurements[1];
    table.rows.push_back({wrong.name, env, shown(study.truth.mean), shown(wrong.mean),
                          readable(wrong.variance), fix, shown(right.mean),
                          readable(right.variance)});
    list[i]["fix"] = fix;
    list[i]["demonstration"] = {{"env", env},
                                {"exact", study.truth.mean},
                                {"wrong", json_of(wrong)},
                                {"right", json_of(right)}};

    const double percent = 100 / length_of(study.truth.mean);
    const auto add_bias = [&](const std::string& label, const Measurement& each, int colour) {
      biases.add(label, percent * each.distance, 2 * percent * length_of(each.standard_error),
                 colour);
    };
    add_bias("Mistake: " + wrong.name, wrong, wrong_colour);
    add_bias("Its fix: " + fix, right, right_colour);
    const double ratio = wrong.variance / right.variance;
    if (ratio > 1) variances.add(wrong.name, ratio, 0, wrong_colour);
  }
  page.table(table);
  page.chart("mistakes_bias", biases);
  page.chart("mistakes_variance", variances);
}

}  // namespace

Status estimators_command(const Program& program, const Flags& flags) {
  if (flags.tokens) return token_estimators_command(program, flags);
  LoadedPolicy frozen = policy_to_freeze(program, flags);
  const OutputFolder folder(flags.out, "estimators");
  const std::string& env = frozen.environment.spec().name;
  const Random random(flags.seed);
  Json json{{"env", env}, {"episodes", flags.episodes}};

  // REINFORCE's pairings, then GAE, and then the mistakes.
  std::vector<Estimator> estimators;
  ValueFunction values;
  for (const Returns returns : {Returns::total, Returns::to_go}) {
    values = fit_values(frozen.environment, frozen.policy, returns, random.stream(0));
    for (const Baseline baseline :
         {Baseline::none, Baseline::mean, Baseline::leave_one_out, Baseline::value}) {
      estimators.push_back(reinforce_estimator(returns, baseline, values));
      json["estimators"].push_back(
          {{"returns", returns_names[static_cast<int>(returns)]}, {"baseline", baseline.name}});
    }
  }
  const std::size_t pairings = estimators.size();
  for (const double lambda : gae_lambdas) estimators.push_back(gae_estimator(lambda, values));
  const std::vector<Mistake> mistakes =
      flags.mistakes ? classic_mistakes() : std::vector<Mistake>();
  for (const Mistake& mistake : mistakes) estimators.push_back(mistake.wrong);

  const Study study = study_estimators(frozen.environment, frozen.policy, estimators,
                                       flags.episodes, random.stream(2));
  const Measurements all = study.measurements;
  const Measurement& truth = study.truth;
  if (study.is_exact) {
    json["exact"] = truth.mean;
  } else {
    json["reference"] = {{"mean", truth.mean}, {"standard_error", truth.standard_error}};
  }
  Page page("Gradient estimators on " + env);
  page.heading("Returns and baselines");
  page.paragraph(introduction(study, env, flags.episodes));
  add_reinforce(page, json["estimators"], all.first(pairings), study, flags.episodes);
  add_gae(page, json["gae"], all.subspan(pairings, gae_lambdas.size()), truth);
  add_grpo(page, json["grpo"], frozen, flags.episodes, truth, random.stream(3));
  if (flags.mistakes) {
    page.heading("Classic mistakes, on these episodes");
    page.paragraph("Some do no visible harm on some problems, which is how they survive.");
    page.table(table_of(all.last(mistakes.size()), truth, "mistake", json["mistakes"]));
    add_demonstrations(page, json["mistakes"], mistakes, random.stream(1));
  }
  return publish(program, flags, page, json, folder.path());
}

}  // namespace tapewalk
