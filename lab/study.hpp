#pragma once

// Freezes a policy, and measures what estimators make of the same episodes.

#include "lab/estimators.hpp"
#include "lab/statistics.hpp"

namespace tapewalk {

struct Measurement {
  std::string name{};
  Sample mean{}, standard_error{};  // An entry for each number in the policy's parameters.
  double variance = 0;              // Of one episode's estimate, summed over the parameters.

  // Against the true gradient:
  double angle = 0;        // In degrees; 90 if either is zero.
  double distance = 0;     // The length of mean - truth, which includes sampling error.
  bool is_biased = false;  // Whether some entry is further off than chance explains once in 10,000.
};

struct Study {
  bool is_exact;  // If not, `truth` is measured too, on ten times as many other episodes.
  Measurement truth;
  std::vector<Measurement> measurements;  // One for each estimator.
};

// The episodes come in batches of up to ten, for the baselines that look at other episodes. That
// ties a batch's episodes together, so the spread is measured between batches.
Study study_estimators(const Environment& environment, Policy& policy,
                       const std::vector<Estimator>& estimators, int episodes,
                       const Random& random);

// The same where each batch is a group of episodes from one start state, against a study's truth.
std::vector<Measurement> measure_groups(const Environment& environment, Policy& policy,
                                        const std::vector<Estimator>& estimators, int group_size,
                                        int episodes, const Measurement& truth,
                                        const Random& random);

// The same for one estimator of your own, at the uniform policy.
Measurement check_estimator(const Environment& environment, const Estimator& estimator,
                            int episodes = 20'000, const Random& random = Random(0));

}  // namespace tapewalk
