#include "apps/command/survey_report.hpp"

#include <algorithm>
#include <cmath>

#include "apps/report/page.hpp"

namespace tapewalk {
namespace {

// A gradient of one parameter is shown as it is, and a longer one by its length.
std::string shown(const Sample& vector) {
  const double length = length_of(vector);
  return readable(vector.size() == 1 ? vector[0] : length < 1e-6 ? 0 : length);
}

std::string introduction(const Survey& found) {
  const Measurement& truth = found.study.truth;
  const std::size_t count = truth.mean.size();
  const std::string size =
      count == 1 ? "is"
                 : fmt::format("has {} entries, so the tables show lengths. Its length is", count);
  std::string source = "The exact gradient";
  if (!found.study.is_exact) {
    source = fmt::format(
        "No exact gradient exists here, so a sample of {} other episodes stands in, with a "
        "standard error of {}. That gradient",
        readable(10.0 * found.episodes), shown(truth.standard_error));
  }
  const bool is_noise = length_of(truth.standard_error) > length_of(truth.mean) / 3;
  const char* warning = is_noise
                            ? " That sample is too noisy for the angles to mean anything: a "
                              "trained policy's gradient is near zero, and takes more --episodes."
                            : "";
  return fmt::format(
      "Every estimator scores the same {} episodes of {}, without discount. {} {} {}.{} Variance "
      "is that of one episode's estimate, summed over the parameters.",
      readable(found.episodes), found.env, source, size, shown(truth.mean), warning);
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

Table sound_table(const Survey& found) {
  Table table = table_of(found.sound, "returns, baseline");
  table.rows[0].emplace_back("episodes to match the best");
  for (std::size_t i = 0; i < found.sound.size(); ++i) {
    const double needed = found.episodes_to_match_best(found.sound[i]);
    table.rows[i + 1].push_back(std::isfinite(needed) ? readable(std::round(needed)) : "-");
  }
  return table;
}

Table demonstrations_table(const Survey& found) {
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

std::vector<Section> sections_of(const Survey& found) {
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

}  // namespace

std::string survey_text(const Survey& found) {
  std::string text;
  for (const Section& section : sections_of(found)) {
    text += fmt::format("{}\n{}\n\n{}\n", section.title, wrapped_text(section.text),
                        section.table.to_text());
  }
  return text;
}

void write_survey_page(const Survey& found, const std::string& command, const Path& out) {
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
  Curve variance{"", found.lambdas};
  Curve distance{"", found.lambdas};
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

}  // namespace tapewalk
