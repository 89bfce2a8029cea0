// The command estimators --tokens.

#include <cmath>
#include <nlohmann/json.hpp>

#include "apps/command/commands.hpp"
#include "lab/token_estimators.hpp"

namespace tapewalk {
namespace {

using Estimates = std::vector<TokenEstimate>;

// What is left of a zero after rounding gets no sign.
std::string decimals(double value, int places) {
  return fmt::format("{:.{}f}", std::abs(value) < 1e-6 ? 0 : value, places);
}

void add_bias(Page& page, const Estimates& estimates) {
  page.heading("Bias and variance");
  page.paragraph(fmt::format(
      "A reply is an answer, up to {} tokens of filler, and a stop. Only the answer is "
      "rewarded. The policy gets an easy prompt right with a chance of {}, a medium one with "
      "{} and a hard one with {}. Every possible group of {} replies is listed with its "
      "probability, so nothing here is sampled. Bias is the distance of the mean from the true "
      "gradient, over that one's length, and the angle between the two is in degrees. Adam "
      "undoes a change of scale, so compare the angles, and the variance over the squared "
      "length of the mean.",
      TokenEstimate::most_filler, TokenEstimate::chances[0], TokenEstimate::chances[1],
      TokenEstimate::chances[2], estimates[0].variant.size));
  Table table{{{"variant", "bias", "angle", "variance", "variance / mean^2"}}};
  DotChart chart{"Angle from the true gradient", "degrees"};
  for (const TokenEstimate& each : estimates) {
    const std::string name = each.variant.to_string();
    const double relative_variance = each.variance / std::pow(length_of(each.mean), 2);
    table.rows.push_back({name, decimals(each.bias, 3), decimals(each.angle, 1),
                          decimals(each.variance, 4), decimals(relative_variance, 2)});
    chart.add(name, std::round(10 * each.angle) / 10);
  }
  page.chart("angle", chart);
  page.table(table);
}

void add_weights(Page& page, const Estimates& estimates) {
  page.heading("Which prompts count");
  page.paragraph(
      "Each prompt's part of the mean gradient, over its true part. The group's mean holds a "
      "reply's own reward, which shortens all three alike. The standard deviation is largest where "
      "the model is right half of the time, so with a baseline, dividing by it moves weight from "
      "there to the easy and the hard prompts.");
  Table table{{{"variant", "easy", "medium", "hard"}}};
  DotChart chart{"Weight on the easy prompt", "times that on the medium one"};
  for (const TokenEstimate& each : estimates) {
    if (each.variant.divide_by_length) continue;
    const auto weight = [&](int prompt) {
      return each.mean[prompt] / true_token_gradient()[prompt];
    };
    const double easy = weight(TokenEstimate::easy);
    const double medium = weight(TokenEstimate::medium);
    table.rows.push_back({each.variant.to_string(), decimals(easy, 3), decimals(medium, 3),
                          decimals(weight(TokenEstimate::hard), 3)});
    chart.add(each.variant.to_string(), easy / medium);
  }
  page.chart("weights", chart);
  page.table(table);
}

void add_lengths(Page& page, const Estimates& estimates) {
  page.heading("Which lengths are favoured");
  page.paragraph(
      "The mean gradient on the logit of going on with filler, whose true value is 0. Dividing by "
      "length thins out a wrong reply's blame, so wrong replies grow longer. It thins out a right "
      "one's credit too, so those grow shorter.");
  Table table{{{"variant", "after a right answer", "after a wrong answer"}}};
  DotChart chart{"The push to go on after a wrong answer", "mean gradient, in thousandths"};
  for (const TokenEstimate& each : estimates) {
    const std::string name = each.variant.to_string();
    const double push = each.mean[TokenEstimate::go_on_if_wrong];
    table.rows.push_back(
        {name, decimals(each.mean[TokenEstimate::go_on_if_right], 4), decimals(push, 4)});
    chart.add(name, std::round(1e5 * push) / 100);
  }
  page.chart("lengths", chart);
  page.table(table);
}

}  // namespace

Status token_estimators_command(const Program& program, const Flags& flags) {
  const OutputFolder folder(flags.out, "estimators");
  const Estimates estimates = survey_on_tokens(flags.group_size);
  Page page("GRPO's gradient on a token task, exactly");
  add_bias(page, estimates);
  add_weights(page, estimates);
  add_lengths(page, estimates);
  Json json{{"group_size", flags.group_size},
            {"logits", {"easy", "medium", "hard", "go_on_if_right", "go_on_if_wrong"}},
            {"exact", true_token_gradient()}};
  for (const TokenEstimate& each : estimates) {
    json["grpo"].push_back({{"name", each.variant.to_string()},
                            {"mean", each.mean},
                            {"variance", each.variance},
                            {"bias", each.bias},
                            {"angle", each.angle}});
  }
  return publish(program, flags, page, json, folder.path());
}

}  // namespace tapewalk
