#include "apps/run/sweep_plan.hpp"

#include <nlohmann/json.hpp>

#include "apps/run/config.hpp"
#include "apps/run/migrations.hpp"

namespace tapewalk {

Path SweepPlan::Job::folder_in(const Path& comparison) const {
  return (comparison / "runs" / setting / fmt::format("seed-{}", seed)).lexically_normal();
}

SweepPlan SweepPlan::read(const Path& folder) {
  SweepPlan plan;
  read_json(folder / "compare.json", "Its runs can still be given to `report`",
            [&](const Json& stored) {
              for (const auto& item : stored.at("settings").items()) {
                plan.settings[item.key()] = upgraded_settings(item.value().get<Choices>());
              }
              for (const Json& job : stored.value("jobs", Json::array())) {
                plan.jobs.push_back({job.at("setting"), job.at("seed")});
                require(plan.settings.contains(plan.jobs.back().setting),
                        "{}: a job in compare.json has no setting", folder.string());
              }
            });
  return plan;
}

void SweepPlan::write(const Path& folder) const {
  Json stored{{"settings", settings}};
  for (const Job& job : jobs) {
    stored["jobs"].push_back({{"setting", job.setting}, {"seed", job.seed}});
  }
  write_json(folder / "compare.json", stored, Durable::yes);
}

}  // namespace tapewalk
