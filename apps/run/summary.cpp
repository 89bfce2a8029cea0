#include "apps/run/summary.hpp"

#include <cmath>
#include <nlohmann/json.hpp>

namespace tapewalk {
namespace {

constexpr int summary_version = 1;

// JSON has no NaN; the library writes it as null.
nlohmann::json stored_part(const Summary& summary) {
  const Evaluation evaluation = summary.evaluation.value_or(Evaluation{0, NAN, NAN});
  return {{"format_version", summary_version},
          {"steps", summary.steps},
          {"episodes", summary.episodes},
          {"gradient_steps", summary.gradient_steps},
          {"recent_return", summary.recent_return},
          {"mean_gradient_norm", summary.mean_gradient_norm},
          {"steps_to_solve", summary.steps_to_solve.value_or(NAN)},
          {"eval_episodes", evaluation.episodes},
          {"eval_return", evaluation.mean},
          {"eval_deviation", evaluation.deviation},
          {"failure", summary.failure}};
}

}  // namespace

std::string Summary::to_json() const {
  nlohmann::json object = stored_part(*this);
  object.update(
      {{"out", out.string()}, {"seconds", seconds}, {"steps_per_second", steps_per_second}});
  return object.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

void Summary::write() const { write_file(out / "summary.json", stored_part(*this).dump(2) + '\n'); }

Summary Summary::read(const Path& folder) {
  const Path path = folder / "summary.json";
  try {
    const auto object = nlohmann::json::parse(read_file(path, 1 << 20));
    require(object.at("format_version") == summary_version,
            "{} has a format version that this Tapewalk does not read", path.string());
    const auto number = [&](const char* key) {
      return object.at(key).is_null() ? NAN : object.at(key).get<double>();
    };
    Summary summary{.steps = object.at("steps"),
                    .episodes = object.at("episodes"),
                    .gradient_steps = object.at("gradient_steps"),
                    .recent_return = number("recent_return"),
                    .mean_gradient_norm = number("mean_gradient_norm"),
                    .failure = object.at("failure"),
                    .out = folder};
    if (!std::isnan(number("steps_to_solve"))) summary.steps_to_solve = number("steps_to_solve");
    if (object.at("eval_episodes") != 0) {
      summary.evaluation = {object.at("eval_episodes"), number("eval_return"),
                            number("eval_deviation")};
    }
    return summary;
  } catch (const nlohmann::json::exception& problem) {
    fail("{} is damaged: {}. Delete it, and --resume writes it again", path.string(),
         problem.what());
  }
}

}  // namespace tapewalk
