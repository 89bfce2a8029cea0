#include "apps/run/summary.hpp"

#include <cmath>
#include <nlohmann/json.hpp>

#include "apps/run/config.hpp"
#include "base/text.hpp"

namespace tapewalk {
namespace {

Json stored_part(const Summary& summary) {
  const Evaluation none{0, NAN, NAN};
  const Evaluation evaluation = summary.evaluation.value_or(none);
  const Evaluation sampled = summary.sampled.value_or(none);
  const std::optional<Summary::Best>& best = summary.best;
  Json object{{"steps", summary.steps},
              {"episodes", summary.episodes},
              {"gradient_steps", summary.gradient_steps},
              {"recent_return", summary.recent_return},
              {"mean_gradient_norm", summary.mean_gradient_norm},
              {"solved_at", summary.solved_at.value_or(NAN)},
              {"steps_to_solve", summary.steps_to_solve.value_or(NAN)},
              {"score", summary.score()},
              {"eval_episodes", std::max(evaluation.episodes, sampled.episodes)},
              {"eval_return", evaluation.mean},
              {"eval_deviation", evaluation.standard_deviation},
              {"eval_return_sampled", sampled.mean},
              {"eval_deviation_sampled", sampled.standard_deviation},
              {"eval_metrics", summary.metrics},
              {"eval_warning", summary.eval_warning},
              {"best_step", best ? Json(best->step) : Json()},
              {"best_eval_episodes", best ? best->episodes : 0},
              {"best_eval_return", best ? best->score : NAN},
              {"failure", summary.failure}};
  if (summary.accuracy) {
    object["accuracy_before"] = summary.accuracy->before;
    object["accuracy"] = summary.accuracy->after;
  }
  return object;
}

Summary summary_of(const Json& object) {
  const auto number = [&](const char* key) -> std::optional<double> {
    if (!object.contains(key) || object.at(key).is_null()) return std::nullopt;
    return object.at(key).get<double>();
  };
  const auto evaluation = [&](const char* mean, const char* spread) -> std::optional<Evaluation> {
    if (!number(mean)) return std::nullopt;
    return Evaluation{object.at("eval_episodes"), *number(mean), number(spread).value_or(NAN)};
  };
  Summary summary{.steps = object.at("steps"),
                  .episodes = object.at("episodes"),
                  .gradient_steps = object.at("gradient_steps"),
                  .recent_return = number("recent_return").value_or(NAN),
                  .mean_gradient_norm = number("mean_gradient_norm").value_or(NAN),
                  .solved_at = number("solved_at"),
                  .steps_to_solve = number("steps_to_solve"),
                  .evaluation = evaluation("eval_return", "eval_deviation"),
                  .sampled = evaluation("eval_return_sampled", "eval_deviation_sampled"),
                  .eval_warning = object.value("eval_warning", ""),
                  .failure = object.at("failure")};
  if (summary.sampled && number("score") != number("eval_return")) summary.acting = Acting::sample;
  if (number("best_step")) {
    summary.best = {object.at("best_step"), object.at("best_eval_episodes"),
                    number("best_eval_return").value_or(NAN)};
  }
  if (number("accuracy")) summary.accuracy = {object.at("accuracy_before"), object.at("accuracy")};
  const Json metrics = object.value("eval_metrics", Json::object());
  for (const auto& item : metrics.items()) {
    summary.metrics[item.key()] = item.value().is_null() ? NAN : item.value().get<double>();
  }
  return summary;
}

}  // namespace

double Summary::score() const {
  if (accuracy) return accuracy->after;
  return scored() ? scored()->mean : NAN;
}

std::map<std::string, double> Summary::evaluated() const {
  std::map<std::string, double> figures;
  for (const auto& [name, value] : metrics) figures["eval_" + folded(name)] = value;
  if (evaluation) figures["eval_return"] = evaluation->mean;
  if (sampled) figures["eval_return_sampled"] = sampled->mean;
  if (accuracy) figures["eval_accuracy_before"] = accuracy->before;
  return figures;
}

std::string Summary::to_json() const {
  Json object = stored_part(*this);
  object.update({{"format_version", json_format_version},
                 {"out", out.string()},
                 {"seconds", seconds},
                 {"steps_per_second", steps_trained == 0 ? 0 : steps_trained / seconds}});
  return json_text(object);
}

void Summary::write() const { write_json(out / "summary.json", stored_part(*this)); }

Summary Summary::read(const Path& folder) {
  Summary summary;
  read_json(folder / "summary.json", "Delete it, and --resume writes it again",
            [&](const Json& object) { summary = summary_of(object); });
  summary.out = folder;
  return summary;
}

}  // namespace tapewalk
