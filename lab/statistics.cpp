#include "lab/statistics.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <numbers>
#include <numeric>

#include "base/error.hpp"

namespace tapewalk {
namespace {

// Of all the ways to choose `size` of the ranks, the fraction whose sum is at least `distance` from
// the mean sum. ways[k][sum] counts the choices of k among the ranks so far.
double exact_p_value(const std::vector<int>& ranks, int size, double distance) {
  const int most = size * ranks.back();
  std::vector<Sample> ways(size + 1, Sample(most + 1));
  ways[0][0] = 1;
  for (const int rank : ranks) {
    for (int k = size; k >= 1; --k) {
      for (int sum = rank; sum <= k * rank; ++sum) ways[k][sum] += ways[k - 1][sum - rank];
    }
  }
  const double mean = size * (std::ssize(ranks) - 1);
  double all = 0;
  double as_far = 0;
  for (int sum = 0; sum <= most; ++sum) {
    all += ways[size][sum];
    if (std::abs(sum - mean) >= distance) as_far += ways[size][sum];
  }
  return as_far / all;
}

}  // namespace

double mean_of(const Sample& sample) {
  require(!sample.empty(), "an empty sample has no mean");
  return std::accumulate(sample.begin(), sample.end(), 0.0) / std::ssize(sample);
}

double length_of(const Sample& vector) {
  double length = 0;
  for (const double value : vector) length = std::hypot(length, value);
  return length;
}

double angle_between(const Sample& a, const Sample& b) {
  const double lengths = length_of(a) * length_of(b);
  const double product = std::inner_product(a.begin(), a.end(), b.begin(), 0.0);
  const double cosine = lengths > 1e-12 ? product / lengths : 0;
  return std::acos(std::clamp(cosine, -1.0, 1.0)) * 180 / std::numbers::pi;
}

double quantile(Sample sample, double fraction) {
  require(!sample.empty() && fraction >= 0 && fraction <= 1,
          "a quantile needs a sample, and a fraction from 0 to 1");
  std::ranges::sort(sample);
  const double place = fraction * (std::ssize(sample) - 1);
  const double below = sample[std::floor(place)];
  if (std::isinf(below)) return below;
  return std::lerp(below, sample[std::ceil(place)], place - std::floor(place));
}

double interquartile_mean(Sample sample) {
  const auto quarter = std::ssize(sample) / 4;
  std::ranges::nth_element(sample, sample.begin() + quarter);
  std::nth_element(sample.begin() + quarter, sample.end() - quarter, sample.end());
  return mean_of({sample.begin() + quarter, sample.end() - quarter});
}

// Pretends that the sample is the whole population, and sees how much samples from it vary.
Interval bootstrap_interval(const Sample& sample, Random random) {
  Sample estimates(10'000);
  Sample resample(sample.size());
  for (double& estimate : estimates) {
    for (double& value : resample) value = sample[random.below(std::ssize(sample))];
    estimate = interquartile_mean(resample);
  }
  return {quantile(estimates, 0.025), quantile(estimates, 0.975)};
}

RankTest mann_whitney(const Sample& a, const Sample& b) {
  require(!a.empty() && !b.empty(), "Mann and Whitney's test needs runs on both sides");
  std::map<double, std::pair<int, int>> counts;  // How often each score is in a, and in b.
  for (const double score : a) ++counts[score].first;
  for (const double score : b) ++counts[score].second;

  double wins = 0;
  double b_below = 0;
  double ties = 0;
  std::vector<int>
      doubled_ranks;  // From 0. Tied scores share their mean rank, which may end in .5.
  for (const auto& [score, count] : counts) {
    const int tied = count.first + count.second;
    wins += count.first * (b_below + count.second / 2.0);
    b_below += count.second;
    ties += std::pow(tied, 3) - tied;
    doubled_ranks.insert(doubled_ranks.end(), tied, 2 * doubled_ranks.size() + tied - 1);
  }
  const double pairs = static_cast<double>(a.size()) * b.size();
  const double excess = std::abs(wins - pairs / 2);
  if (pairs <= 900) {
    return {wins / pairs, exact_p_value(doubled_ranks, std::min(a.size(), b.size()), 2 * excess)};
  }
  const double n = a.size() + b.size();
  const double variance = pairs / 12 * (n + 1 - ties / (n * (n - 1)));
  return {wins / pairs, excess > 0.5 ? std::erfc((excess - 0.5) / std::sqrt(2 * variance)) : 1};
}

double smallest_p_value(int a_size, int b_size) {
  double p_value = 2;
  for (int i = 1; i <= a_size; ++i) p_value *= static_cast<double>(i) / (b_size + i);
  return p_value;
}

Sample holm_adjusted(const Sample& p_values) {
  std::vector<int> order(p_values.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {}, [&](int i) { return p_values[i]; });
  Sample adjusted(p_values.size());
  double highest = 0;
  for (std::size_t rank = 0; rank < order.size(); ++rank) {
    highest = std::max(highest, (order.size() - rank) * p_values[order[rank]]);
    adjusted[order[rank]] = std::min(1.0, highest);
  }
  return adjusted;
}

Curve typical_curve(const std::string& name, const std::vector<Curve>& curves) {
  Sample starts;
  Sample ends;
  for (const Curve& curve : curves) {
    if (curve.x.empty()) continue;
    starts.push_back(curve.x.front());
    ends.push_back(curve.x.back());
  }
  Curve typical{name};
  for (int i = 0; i < 100 && !ends.empty(); ++i) {
    const double position = std::lerp(quantile(starts, 0.5), quantile(ends, 0.5), i / 99.0);
    if (i > 0 && position == typical.x.back()) break;  // The curves are single points.
    Sample values;
    for (const Curve& curve : curves) {
      if (!curve.x.empty()) values.push_back(curve.at(position));
    }
    typical.x.push_back(position);
    typical.y.push_back(interquartile_mean(values));
    typical.low.push_back(quantile(values, 0.25));
    typical.high.push_back(quantile(values, 0.75));
  }
  return typical;
}

}  // namespace tapewalk
