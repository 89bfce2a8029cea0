#pragma once

// Statistics for a few noisy runs.

#include <string>
#include <vector>

#include "base/curve.hpp"
#include "base/random.hpp"

namespace tapewalk {

double mean_of(const Sample& sample);
double length_of(const Sample& vector);
double angle_between(const Sample& a, const Sample& b);  // In degrees; 90 if either is zero.

// Interpolating between neighbours, as numpy.quantile does.
double quantile(Sample sample, double fraction);

// The mean of the middle half. A few lucky or ruined runs cannot move it, as they can the mean, and
// it is steadier than the median. As scipy.stats.trim_mean(sample, 0.25).
double interquartile_mean(Sample sample);

// The 95% percentile-bootstrap interval of the interquartile mean.
struct Interval {
  double low, high;
};
Interval bootstrap_interval(const Sample& sample, Random random);

// Mann and Whitney's test of whether one sample tends to lie above another. It uses only ranks, so
// a run that failed may stand in it as -infinity. Up to 900 pairs it is exact, with ties too. Past
// that it takes the normal approximation, corrected for ties and continuity.
struct RankTest {
  double probability;  // That a run of a scores above a run of b. A tie counts half.
  double p_value;      // Two-sided.
};
RankTest mann_whitney(const Sample& a, const Sample& b);

// Its p-value when all of one sample lies above all of the other: 2 / (a + b choose a).
double smallest_p_value(int a_size, int b_size);

// Holm's correction: among many comparisons, some small p-values come by chance.
Sample holm_adjusted(const Sample& p_values);

// At each of 100 places: the interquartile mean of the curves, in a band that holds their middle
// half.
Curve typical_curve(const std::string& name, const std::vector<Curve>& curves);

}  // namespace tapewalk
