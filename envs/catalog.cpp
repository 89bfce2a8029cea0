#include "envs/catalog.hpp"

#include "base/text.hpp"
#include "envs/envs.hpp"

namespace tapewalk {

const Catalog& built_in_environments() {
  static const Catalog catalog{std::make_shared<CartPole>(1),
                               std::make_shared<CartPole>(0),
                               std::make_shared<Acrobot>(),
                               std::make_shared<Pendulum>(),
                               std::make_shared<MountainCar>(),
                               std::make_shared<MountainCarContinuous>(),
                               std::make_shared<Tabular>(one_state()),
                               std::make_shared<Tabular>(short_corridor()),
                               std::make_shared<Tabular>(bandit()),
                               std::make_shared<GridMdp>(cliff_walking()),
                               std::make_shared<GridMdp>(frozen_lake()),
                               std::make_shared<TMaze>(),
                               std::make_shared<Bricks>()};
  return catalog;
}

const Environment& find_environment(std::string_view name, const Catalog& catalog,
                                    const Choices& options) {
  const Environment* unlisted = catalog.unlisted ? catalog.unlisted(name, options) : nullptr;
  if (unlisted != nullptr) return *unlisted;
  std::vector<std::string> names;
  for (const auto& environment : catalog) names.push_back(environment->spec().name);
  if (catalog.unlisted) names.emplace_back("gym:ID");
  return catalog.at(index_of_name(name, names))->with_options(options);
}

}  // namespace tapewalk
