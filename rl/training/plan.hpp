#pragma once

#include "envs/environment.hpp"
#include "rl/training/networks.hpp"
#include "rl/training/sampling.hpp"
#include "rl/training/settings.hpp"

namespace tapewalk {

// One visit of all the settings of a run: the common ones, and those of each part that they choose.
// Afterwards it lists them, and can make the parts.
class Plan : public Fields {
 public:
  // `changes` come on top of `start`, and are sources 1, 2, ...
  explicit Plan(const Settings& start, const std::vector<Source>& changes = {});

  // Declares a setting that chooses one of `kinds` by name, and then the settings of that one.
  template <class Kind>
  typename Kind::Maker choose(const std::string& name, std::string& chosen,
                              const std::vector<Kind>& kinds, const std::string& help) {
    std::vector<std::string> names;
    names.reserve(kinds.size());
    for (const Kind& kind : kinds) names.emplace_back(kind.name);
    choice(name, chosen, names, help);
    choosers.push_back(name);
    return kinds[std::ranges::find(names, chosen) - names.begin()].declare(*this);
  }

  // For a part that has no critic to say so.
  void without_critic() { (*this)["critic_lr"].needs(false, "a critic"); }

  // Takes common settings that do not apply to this algorithm out of the run.
  void leave_out(const std::vector<std::string>& names);

  // Says which environments the algorithm can learn.
  void needs(std::string what, bool (*test)(const EnvironmentSpec&));
  bool accepts(const EnvironmentSpec& environment) const { return accepts_(environment); }

  // For an algorithm that brings its own way of acting, in place of the setting `distribution`. A
  // policy's file keeps the named settings, to make it again.
  void act_with(const std::vector<std::string>& names, DistributionKind::Maker maker);

  // Notes which settings have no effect on this environment, with these networks. Throws if the
  // settings conflict, or make the run too large.
  void check(const EnvironmentSpec& environment, const Networks& networks = {});

  // Throws if `what` has a state, and the algorithm does not allow for one.
  void check_memory(int state_size, const char* what) const;

  // An algorithm's Options may change these. One that allows memory must take its minibatches from
  // minibatches(batch, size, random).
  bool allows_memory = false, allows_convolutions = true;

  Settings settings;  // With the changes.
  const Parts parts;  // Ours and yours.
  Sampling sampling;
  Algorithm::Maker make_learner;
  OptimizerKind::Maker make_optimizer;
  DistributionKind::Maker make_distribution;
  NetworkMaker policy_network;        // If the algorithm brings its own, as a table is.
  Choices distribution_settings;      // Of a distribution of your own, for the policy's file.
  std::vector<std::string> choosers;  // The settings that choose a part.

 private:
  void visit_algorithm();
  void keep_own_settings(std::size_t first);
  void visit_distribution();
  void check_spaces(const EnvironmentSpec& environment) const;
  void check_network(const EnvironmentSpec& environment) const;
  void check_batch(const EnvironmentSpec& environment) const;
  void note_effect(const std::string& name, bool has_effect, const std::string& needed);

  std::vector<std::string> left_out_;
  std::string needed_spaces_;
  bool (*accepts_)(const EnvironmentSpec&) = [](const EnvironmentSpec&) { return true; };
};

// A setting that some run can have, with the choices that bring it: "--algo ppo". A common one has
// none.
struct KnownSetting {
  Field field;
  std::vector<std::string> owners{};
};
std::vector<KnownSetting> known_settings(const Parts& yours = {});

// Of a setting that some run does not have: "it needs --algo ppo". Throws if no other has it
// either.
std::string what_it_needs(const std::string& name, const std::string& typed,
                          const std::vector<KnownSetting>& known, const std::string& command);

}  // namespace tapewalk
