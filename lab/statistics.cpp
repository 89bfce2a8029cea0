#include "lab/statistics.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>

#include "base/error.hpp"

namespace tapewalk {

double mean_of(const Sample& sample) {
  require(!sample.empty(), "an empty sample has no mean");
  return std::accumulate(sample.begin(), sample.end(), 0.0) / std::ssize(sample);
}

double length_of(const Sample& vector) {
  double length = 0;
  for (const double value : vector) length = std::hypot(length, value);
  return length;
}

double quantile(Sample sample, double fraction) {
  require(!sample.empty() && fraction >= 0 && fraction <= 1,
          "a quantile needs a sample, and a fraction from 0 to 1");
  std::ranges::sort(sample);
  const double place = fraction * (std::ssize(sample) - 1);
  return std::lerp(sample[std::floor(place)], sample[std::ceil(place)], place - std::floor(place));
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

Contest contest(const Sample& a, const Sample& b) {
  require(!a.empty() && !b.empty(), "a contest needs runs on both sides");
  std::map<double, std::pair<double, double>> counts;  // How often each score is in a, and in b.
  for (const double score : a) ++counts[score].first;
  for (const double score : b) ++counts[score].second;

  double wins = 0;
  double b_below = 0;
  double ties = 0;
  for (const auto& [score, count] : counts) {
    wins += count.first * (b_below + count.second / 2);
    b_below += count.second;
    ties += std::pow(count.first + count.second, 3) - (count.first + count.second);
  }
  const double pairs = static_cast<double>(a.size()) * b.size();
  const double n = a.size() + b.size();
  const double variance = pairs / 12 * (n + 1 - ties / (n * (n - 1)));
  const double excess = std::abs(wins - pairs / 2) - 0.5;
  return {wins / pairs, excess > 0 ? std::erfc(excess / std::sqrt(2 * variance)) : 1};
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

double Curve::at(double position) const {
  const auto after = std::ranges::upper_bound(x, position) - x.begin();
  if (after == 0) return y.front();
  if (after == std::ssize(x)) return y.back();
  return std::lerp(y[after - 1], y[after], (position - x[after - 1]) / (x[after] - x[after - 1]));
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
