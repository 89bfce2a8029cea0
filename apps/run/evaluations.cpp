#include "apps/run/evaluations.hpp"

#include "rl/training/storage/policy_file.hpp"

namespace tapewalk {
namespace {

// By default, the evaluations along the way take this fraction of the run's own steps. A step of
// evaluation never costs more than one of training.
constexpr double evaluation_share = 0.025;
constexpr int evaluations_in_a_run = 10;
constexpr int usual_episodes = 10, first_round = 20;

// In standard errors: the lead with which an earlier policy takes the place of the last.
constexpr double clear_lead = 2.5;

// Among the streams of `choosing_`, past those that its episodes use.
enum : std::uint64_t { for_ways_of_acting = 1000, for_a_round, for_the_curve, for_policies };

Moments moments_of_returns(const std::vector<double>& returns) {
  return moments_of(static_cast<int>(returns.size()), [&](int i) { return returns[i]; });
}

double standard_error(const Moments& sample) {
  return std::sqrt(sample.variance / (sample.count - 1));
}

}  // namespace

// A log that is there goes on, also if a resumed run asks for no more evaluations.
Evaluations::Evaluations(Trainer& trainer, RunFolder& folder, std::function<bool()> should_stop)
    : trainer_(trainer), folder_(folder), should_stop_(std::move(should_stop)) {
  if (!looks_for_best_ && !exists(folder / "evaluations.csv")) return;
  log_ = &folder.add_log("evaluations.csv", {"step", "eval_return", "eval_return_sampled"});
}

Evaluations::Candidate Evaluations::present_policy(double score) const {
  Candidate now{{}, trainer_.steps(), score};
  for (const Module::Entry& entry : weights_) now.weights.push_back(entry.value());
  return now;
}

// Lends the trainer's policy the candidate's weights for the time of `work`.
void Evaluations::with_policy(const Candidate& policy, const std::function<void()>& work) {
  const auto put = [&](const Candidate* from) {
    for (std::size_t i = 0; i < weights_.size(); ++i) weights_[i].edit() = from->weights[i];
  };
  const Candidate own = present_policy();
  const std::unique_ptr<const Candidate, decltype(put)> put_back_at_the_end(&own, put);
  put(&policy);
  work();
}

// Empty if it failed or was stopped.
std::optional<Evaluation> Evaluations::play(const Candidate& policy, int episodes,
                                            const Random& random) {
  std::optional<Evaluation> result;
  if (was_stopped_) return result;
  std::string problem;
  try {
    with_policy(policy, [&] {
      result = evaluate_unless(should_stop_, trainer_.environment(), trainer_.policy(), episodes,
                               random, policy.acting);
    });
    was_stopped_ = !result;
  } catch (const std::exception& error) {
    problem = fmt::format("failed: {}", error.what());
  } catch (...) {
    problem = "failed: something was thrown that is no std::exception";
  }
  if (result && result->cut_episodes > 0) {
    problem = fmt::format("cut off {} that did not end", counted(result->cut_episodes, "episode"));
  }
  if (warning_.empty() && !problem.empty()) {
    warning_ = fmt::format("The evaluation with {} after {} {}", name_of(policy.acting),
                           counted(policy.step, "step"), problem);
  }
  return result;
}

Summary Evaluations::play_both_ways(Candidate policy, int episodes, const Random& random) {
  Summary result;
  policy.acting = Acting::most_likely;
  result.evaluation = play(policy, episodes, random);
  policy.acting = Acting::sample;
  result.sampled = play(policy, episodes, random);
  if (!result.evaluation) result.acting = Acting::sample;
  return result;
}

// The challenger's return less the holder's, on the same fresh episodes. One that is clearly behind
// after the first round is spared the rest. A lead is never taken on so few: a rare loss could undo
// it.
Moments Evaluations::lead_of(const Candidate& challenger, const Candidate& holder, int episodes,
                             Random random) {
  Moments lead;
  for (const int round : {std::min(episodes, first_round), episodes - first_round}) {
    if (round <= 0 || lead.mean + 2 * standard_error(lead) < 0) break;
    random = random.stream(for_a_round);
    const std::optional<Evaluation> its = play(challenger, round, random);
    const std::optional<Evaluation> held = play(holder, round, random);
    if (!its || !held) return {};
    for (int i = 0; i < round; ++i) lead.add(its->returns[i] - held->returns[i]);
  }
  return lead;
}

// The most likely action is usually the better way, but some tasks can only be done at random.
Acting Evaluations::better_way(Candidate policy, int episodes) {
  policy.acting = Acting::most_likely;
  const Candidate sampling{policy.weights, policy.step, policy.score, Acting::sample};
  const Moments lead = lead_of(sampling, policy, episodes, choosing_.stream(for_ways_of_acting));
  return lead.mean > 0 ? Acting::sample : Acting::most_likely;
}

// Where both ways score the same, there is nothing to choose.
Summary Evaluations::assess(const Candidate& policy) {
  Summary result = play_both_ways(policy, settings_.eval_episodes,
                                  stream_for(Purpose::evaluation, settings_.seed));
  if (result.evaluation && result.sampled && result.sampled->mean != result.evaluation->mean) {
    result.acting = better_way(policy, episodes_to_choose_);
  }
  return result;
}

// Evaluations are few, and a short-lived good policy could pass between two. Training returns are
// free, so the policy is also put aside whenever they set a record.
void Evaluations::note_update() {
  const std::vector<Episode>& finished = trainer_.batch().finished;
  if (!looks_for_best_ || finished.empty()) return;
  for (const Episode& episode : finished) recent_returns_.push_back(episode.total_reward);
  if (recent_returns_.size() < History::recent_rows) return;
  const auto kept = std::max<std::ptrdiff_t>(History::recent_rows, std::ssize(finished));
  recent_returns_.erase(recent_returns_.begin(), recent_returns_.end() - kept);
  const double mean = moments_of_returns(recent_returns_).mean;
  if (mean > best_in_training_.score) best_in_training_ = present_policy(mean);
}

bool Evaluations::is_due() const {
  const std::int64_t steps = trainer_.steps();
  if (!looks_for_best_ || steps == last_step_) return false;
  if (steps == 0) return !settings_.from.empty();
  if (const std::optional<std::int64_t> every = settings_.eval_every) {
    return steps / *every > std::max<std::int64_t>(last_step_, 0) / *every;
  }
  const double budget = steps / trainer_.progress();
  return steps - last_step_ > budget / evaluations_in_a_run &&
         steps_played_ <= evaluation_share * steps;
}

// Each has episodes of its own. With the same few every time, their luck would shift the whole
// curve.
bool Evaluations::evaluate_if_due() {
  if (!is_due()) return true;
  const double full_episodes =
      settings_.episodes + 1.0 * settings_.steps / trainer_.environment().spec().time_limit;
  const double affordable = evaluation_share * full_episodes / (2 * evaluations_in_a_run);
  const int episodes = std::min<double>(
      settings_.eval_episodes, settings_.eval_every ? usual_episodes : std::max(affordable, 3.0));
  const bool has_warned = !warning_.empty();
  const Random random = choosing_.stream(for_the_curve).stream(trainer_.steps());
  const Summary result = play_both_ways(present_policy(), episodes, random);
  if (was_stopped_) return false;
  if (!has_warned && !warning_.empty()) fmt::print(stderr, "{}\nTraining goes on.\n", warning_);

  add_to_log(result);
  last_step_ = trainer_.steps();
  for (const std::optional<Evaluation>& way : {result.evaluation, result.sampled}) {
    if (!way) continue;
    steps_played_ += way->steps;
    if (way->mean > best_evaluated_.score) best_evaluated_ = present_policy(way->mean);
  }
  return true;
}

void Evaluations::add_to_log(const Summary& result) {
  const Evaluation none{0, NAN, NAN};
  const Evaluation likely = result.evaluation.value_or(none);
  const Evaluation sampled = result.sampled.value_or(none);
  Metrics errors;
  errors.add("eval_error", likely.standard_error());
  errors.add("eval_error_sampled", sampled.standard_error());
  log_->add({1.0 * trainer_.steps(), likely.mean, sampled.mean}, errors);
}

void Evaluations::conclude() {
  if (settings_.eval_episodes == 0) return;
  warning_.clear();
  const Summary result = assess(present_policy());
  Candidate last = present_policy(result.score());
  last.acting = result.acting;

  const Candidate* best = &last;
  double best_lead = 0;
  for (Candidate* earlier : {&best_evaluated_, &best_in_training_}) {
    if (!looks_for_best_ || !(earlier->score > last.score) || earlier->step == last.step) continue;
    earlier->acting = better_way(*earlier, std::min(episodes_to_choose_, first_round));
    Moments lead;
    for (int match = 0; match < 3; ++match) {  // An unclear lead gets more episodes.
      const Random random = choosing_.stream(for_policies + match);
      lead.add(lead_of(*earlier, last, episodes_to_choose_, random));
      if (lead.mean <= standard_error(lead) || lead.mean > clear_lead * standard_error(lead)) break;
    }
    if (lead.mean <= clear_lead * standard_error(lead) || lead.mean <= best_lead) continue;
    best = earlier;
    best_lead = lead.mean;
  }
  const double best_score = best == &last ? last.score : assess(*best).score();

  Summary& summary = folder_.summary;
  summary.was_interrupted = was_stopped_;
  if (was_stopped_) return;
  if (!result.scored()) {
    summary.failure = warning_ + "\nTraining is over, and its policy is saved.";
    return;
  }
  summary.evaluation = result.evaluation;
  summary.sampled = result.sampled;
  summary.acting = result.acting;
  summary.eval_warning = warning_;
  result.scored()->metrics.for_each(
      [&](const std::string& name, double value) { summary.metrics[name] = value; });
  if (!looks_for_best_) return;
  add_to_log(result);  // So the chart ends at the figures of the summary.
  summary.best = {best->step, settings_.eval_episodes, best_score};
  save_as_best(*best);
}

// The record is the highest of many noisy means, so only a fall of many standard errors counts.
void Evaluations::save_best_so_far() {
  if (!looks_for_best_) return;
  const Moments recent = moments_of_returns(recent_returns_);
  if (best_in_training_.score > recent.mean + 7 * standard_error(recent)) {
    save_as_best(best_in_training_);
  } else if (folder_.summary.failure.empty()) {
    save_as_best(present_policy());
  } else if (best_evaluated_.step >= 0) {
    save_as_best(best_evaluated_);
  }
}

void Evaluations::save_as_best(const Candidate& policy) {
  with_policy(policy, [&] {
    save_policy(trainer_.policy(), trainer_.environment().spec(), folder_ / "best.safetensors");
  });
}

void Evaluations::visit(Archive& state) {
  state("evaluations.last_step", last_step_);
  state("evaluations.steps_played", steps_played_);
  state("evaluations.recent_returns", recent_returns_);
  const auto visit_candidate = [&](const std::string& name, Candidate& policy) {
    state(name + ".step", policy.step);
    if (policy.step < 0) return;
    if (state.is_reading()) policy.weights = present_policy().weights;
    for (std::size_t i = 0; i < weights_.size(); ++i) {
      state(fmt::format("{}.{}", name, i), policy.weights[i]);
    }
    state(name + ".score", policy.score);
  };
  visit_candidate("evaluations.record", best_in_training_);
  visit_candidate("evaluations.best", best_evaluated_);
}

}  // namespace tapewalk
