#include <nlohmann/json.hpp>

#include "apps/command/commands.hpp"
#include "apps/report/page.hpp"
#include "apps/run/folder.hpp"
#include "lab/lab.hpp"
#include "rl/fields.hpp"

namespace tapewalk {
namespace {

const Sample lambdas{0, 0.5, 0.8, 0.9, 0.95, 0.99, 1};

// One study of the same episodes, cut into its sections.
struct Findings {
  std::string env;
  int episodes;
  Study study;
  std::vector<Settings> pairings{};
  std::vector<Measurement> sound{}, gae{}, mistaken{};
  std::vector<Mistake> mistakes{};
  std::vector<Study> demonstrations{};  // Of each mistake, on its own problem.

  double episodes_to_match_best(const Measurement& measured) const {
    return episodes * measured.variance /
           std::ranges::min(sound, {}, &Measurement::variance).variance;
  }
};

Findings investigate(const Environment& environment, Policy& policy, const EstimatorsFlags& flags) {
  const Random random(flags.seed);
  Findings found{environment.spec().name, flags.episodes, {}};
  std::vector<Estimator> estimators;
  ValueFunction values;
  for (const Returns returns : {Returns::total, Returns::to_go}) {
    values = fit_values(environment, policy, returns, random.stream(0));
    for (const Baseline baseline :
         {Baseline::none, Baseline::mean, Baseline::leave_one_out, Baseline::value}) {
      found.pairings.push_back({.returns = returns, .baseline = baseline});
      estimators.push_back(reinforce_estimator(returns, baseline, values));
    }
  }
  for (const double lambda : lambdas) estimators.push_back(gae_estimator(lambda, values));
  if (flags.mistakes) found.mistakes = classic_mistakes();
  for (const Mistake& mistake : found.mistakes) {
    estimators.push_back(mistake.wrong);
    found.demonstrations.push_back(demonstrate(mistake, random.stream(1)));
  }

  found.study = study_estimators(environment, policy, estimators, flags.episodes, random.stream(2));
  const std::vector<Measurement>& all = found.study.measurements;
  const auto first_gae = all.begin() + std::ssize(found.pairings);
  found.sound.assign(all.begin(), first_gae);
  found.gae.assign(first_gae, first_gae + std::ssize(lambdas));
  found.mistaken.assign(first_gae + std::ssize(lambdas), all.end());
  return found;
}

// A gradient of one parameter is shown as it is, and a longer one by its length.
std::string shown(const Sample& vector) {
  double length = 0;
  for (const double value : vector) length = std::hypot(length, value);
  return readable(vector.size() == 1 ? vector[0] : length < 1e-6 ? 0 : length);
}

std::string introduction(const Findings& found) {
  const Measurement& truth = found.study.truth;
  const std::size_t count = truth.mean.size();
  const std::string size =
      count == 1 ? "is"
                 : fmt::format("has {} entries, so the tables show lengths. Its length is", count);
  const std::string source =
      found.study.is_exact ? "The exact gradient"
                           : fmt::format(
                                 "No exact gradient exists here, so a sample of {} other episodes "
                                 "stands in, with a standard error of {}. That gradient",
                                 readable(10.0 * found.episodes), shown(truth.standard_error));
  return fmt::format(
      "Every estimator scores the same {} episodes of {}, without discount. {} {} {}. Variance is "
      "that of one episode's estimate, summed over the parameters.",
      readable(found.episodes), found.env, source, size, shown(truth.mean));
}

Table table_of(const std::vector<Measurement>& measurements, const char* first_column) {
  Table table{{{first_column, "mean", "std error", "variance", "angle", "bias"}}};
  for (const Measurement& each : measurements) {
    table.rows.push_back({each.name, shown(each.mean), shown(each.standard_error),
                          readable(each.variance), fmt::format("{:.1f}", each.angle),
                          each.is_biased ? "off by " + readable(each.distance) : "none found"});
  }
  return table;
}

Table sound_table(const Findings& found) {
  Table table = table_of(found.sound, "returns, baseline");
  table.rows[0].emplace_back("episodes to match the best");
  for (std::size_t i = 0; i < found.sound.size(); ++i) {
    const double needed = found.episodes_to_match_best(found.sound[i]);
    table.rows[i + 1].push_back(std::isfinite(needed) ? readable(std::round(needed)) : "-");
  }
  return table;
}

Table demonstrations_table(const Findings& found) {
  Table table{
      {{"mistake, then its fix", "problem", "exact", "mean", "std error", "variance", "bias"}}};
  for (std::size_t i = 0; i < found.mistakes.size(); ++i) {
    const Study& study = found.demonstrations[i];
    const Table pair = table_of(study.measurements, "");
    for (const int k : {1, 2}) {
      const std::vector<std::string>& row = pair.rows[k];
      table.rows.push_back({k == 1 ? row[0] : "  fix: " + found.mistakes[i].fix,
                            k == 1 ? found.mistakes[i].problem.spec().name : "",
                            shown(study.truth.mean), row[1], row[2], row[3], row[5]});
    }
  }
  return table;
}

struct Section {
  std::string title, text;
  Table table;
};

std::vector<Section> sections_of(const Findings& found) {
  std::vector<Section> sections{{"Returns and baselines", introduction(found), sound_table(found)},
                                {"GAE: bias for variance",
                                 "A lower lambda leans more on the critic, which is never exact: "
                                 "the variance falls, and the bias grows.",
                                 table_of(found.gae, "estimator")}};
  if (found.mistakes.empty()) return sections;
  sections.push_back({"Classic mistakes, on these episodes",
                      "Some do no visible harm on some problems, which is how they survive.",
                      table_of(found.mistaken, "mistake")});
  sections.push_back(
      {"Each mistake where it matters",
       "20,000 episodes each. Treadmill has 200 steps, in each of which one action pays 1 at once.",
       demonstrations_table(found)});
  return sections;
}

void write_page(const Findings& found, const std::string& command, const Path& out) {
  DotChart variances{
      "Variance of each estimator", "variance of one episode's estimate", {}, Scale::logarithmic};
  DotChart means{"Mean of each estimator",
                 "largest entry of the gradient, with two standard errors"};
  const Measurement& truth = found.study.truth;
  const auto entry =
      std::ranges::max_element(truth.mean, {}, [](double x) { return std::abs(x); }) -
      truth.mean.begin();
  const auto add_mean = [&](const std::string& name, const Measurement& each) {
    const double margin = 2 * each.standard_error[entry];
    means.rows.push_back(
        {name, each.mean[entry], each.mean[entry] - margin, each.mean[entry] + margin});
  };
  for (const Measurement& each : found.sound) {
    variances.rows.push_back({each.name, each.variance, each.variance, each.variance});
    add_mean(each.name, each);
  }
  add_mean(found.study.is_exact ? "exact" : "large sample", truth);
  Curve variance{"", lambdas};
  Curve distance{"", lambdas};
  for (const Measurement& each : found.gae) {
    variance.y.push_back(each.variance);
    distance.y.push_back(each.distance);
  }

  Page page("Gradient estimators on " + found.env);
  const std::vector<Section> sections = sections_of(found);
  for (std::size_t i = 0; i < sections.size(); ++i) {
    page.heading(sections[i].title);
    page.paragraph(sections[i].text);
    if (i == 0) {
      page.chart("variance", variances.to_svg());
      page.chart("mean", means.to_svg());
    } else if (i == 1) {
      page.chart("gae_variance",
                 LineChart{"Variance of GAE", "lambda", "variance", {variance}, Scale::logarithmic}
                     .to_svg());
      page.chart("gae_bias",
                 LineChart{"Bias of GAE", "lambda", "distance from the true gradient", {distance}}
                     .to_svg());
    }
    page.table(sections[i].table);
  }
  page.heading("To run it again");
  page.command(command);
  page.write(out);
}

nlohmann::json json_of(const Measurement& each, nlohmann::json more = nlohmann::json::object()) {
  more.update({{"name", each.name},
               {"mean", each.mean},
               {"standard_error", each.standard_error},
               {"variance", each.variance},
               {"angle", each.angle},
               {"distance", each.distance},
               {"biased", each.is_biased}});
  return more;
}

std::string json_text(const Findings& found, const Path& out) {
  nlohmann::json summary{{"env", found.env}, {"episodes", found.episodes}, {"out", out.string()}};
  const Measurement& truth = found.study.truth;
  if (found.study.is_exact) {
    summary["exact"] = truth.mean;
  } else {
    summary["reference"] = {{"mean", truth.mean}, {"standard_error", truth.standard_error}};
  }
  for (std::size_t i = 0; i < found.sound.size(); ++i) {
    summary["estimators"].push_back(
        json_of(found.sound[i],
                {{"returns", field("returns").get(found.pairings[i])},
                 {"baseline", field("baseline").get(found.pairings[i])},
                 {"episodes_to_match_best", found.episodes_to_match_best(found.sound[i])}}));
  }
  for (std::size_t i = 0; i < lambdas.size(); ++i)
    summary["gae"].push_back(json_of(found.gae[i], {{"lambda", lambdas[i]}}));
  for (std::size_t i = 0; i < found.mistakes.size(); ++i) {
    const Study& study = found.demonstrations[i];
    const nlohmann::json demonstration{{"env", found.mistakes[i].problem.spec().name},
                                       {"exact", study.truth.mean},
                                       {"wrong", json_of(study.measurements[0])},
                                       {"right", json_of(study.measurements[1])}};
    summary["mistakes"].push_back(json_of(
        found.mistaken[i], {{"fix", found.mistakes[i].fix}, {"demonstration", demonstration}}));
  }
  return summary.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

LoadedPolicy policy_to_freeze(const Program& program, const EstimatorsFlags& flags) {
  if (!flags.policy.empty()) return program.load(flags.policy, flags.hints);
  require(flags.hints.activation.empty(), "--activation needs --policy");
  const std::string name =
      flags.hints.env.empty() ? program.catalog[0]->spec().name : flags.hints.env;
  const Environment* environment =
      with_context("--env", [&] { return &find_environment(name, program.catalog); });
  return {*environment, uniform_policy(*environment)};
}

}  // namespace

Status estimators_command(const Program& program, const EstimatorsFlags& flags) {
  auto [environment, policy] = policy_to_freeze(program, flags);
  const OutputFolder folder = OutputFolder::create(flags.out, "estimators");
  const Findings found = investigate(environment, policy, flags);
  write_page(found, program.command(), folder.path());
  if (flags.json) {
    fmt::print("{}\n", json_text(found, folder.path()));
    return succeeded;
  }
  for (const Section& section : sections_of(found)) {
    fmt::print("{}\n{}\n\n{}\n", section.title, wrapped_text(section.text),
               section.table.to_text());
  }
  fmt::print("Files: {} (open report.html in a browser)\n", folder.path().string());
  return succeeded;
}

}  // namespace tapewalk
