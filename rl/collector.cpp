#include "rl/collector.hpp"

#include "base/parallel.hpp"
#include "nn/memory.hpp"

namespace tapewalk {
namespace {

bool may_repeat(const Policy& policy) {
  return is_repeatable(*policy.network) && is_repeatable(*policy.distribution);
}

// The first `count` rows of one batch, into another from row `place` on.
void place_rows(const Batch& from, int count, Batch& to, int place) {
  to.observations.copy_rows(from.observations, count, place);
  to.next_observations.copy_rows(from.next_observations, count, place);
  for (Tensor Batch::*column :
       {&Batch::masks, &Batch::outputs, &Batch::actions, &Batch::rewards, &Batch::next_masks}) {
    const std::span<Real> first = (to.*column).row(place);
    std::copy_n((from.*column).begin(), count * first.size(), first.data());
  }
  std::copy_n(from.endings.begin(), count, to.endings.begin() + place);
}

}  // namespace

// Threads must not change the result. So either the workers depend on the number of copies alone,
// or each copy gets a forward pass of its own. That costs little beside a stateful environment's
// step, whose copies can then be dealt out to as many workers as there are threads.
Collector::Collector(const Environment& environment, int copies, const Random& random,
                     Acting acting)
    : starts(random.stream(0)),
      spec_(environment.spec()),
      is_stateful_(environment.is_stateful()),
      acting_(acting) {
  require(copies >= 1, "a collector needs at least one copy of the environment, not {}", copies);
  const int workers = is_stateful_ ? std::min(copies, thread_count())
                      : copies < 4 ? 1
                                   : std::clamp(copies / 32, 2, 16);
  const auto worker_of = [&](int i) {
    return is_stateful_ ? i % workers : ((i + 1) * workers - 1) / copies;
  };
  std::vector<std::vector<Random>> streams(workers);
  for (int i = 0; i < copies; ++i) streams[worker_of(i)].push_back(random.stream(i));
  workers_.resize(workers);
  parallel_for(workers,
               [&](int i) { workers_[i].simulations = make_simulations(environment, streams[i]); });
  std::vector<int> taken(workers);
  for (int i = 0; i < copies; ++i) {
    const int worker = worker_of(i);
    simulations.push_back(&workers_[worker].simulations[taken[worker]++]);
    copies_.emplace_back(*simulations.back(), worker);
  }
}

// One forward pass for these copies, and an action for each.
void Collector::act(Worker& worker, std::span<Copy* const> copies, const Policy& policy) const {
  const int count = static_cast<int>(copies.size());
  if (worker.observations.size() != count * spec_.observation_size) {
    worker.observations.resize({count, spec_.observation_size});
    worker.masks.resize({count, copies[0]->mask.size()});
  }
  for (int i = 0; i < count; ++i) {
    copy_row(copies[i]->observation.begin(), worker.observations.row(i));
    if (spec_.actions.has_mask) copy_row(copies[i]->mask.begin(), worker.masks.row(i));
  }
  const auto pass = [&](Tape& /*tape*/) { return worker.outputs(policy); };
  const std::span<const Real> outputs =
      policy.state_size() > 0 ? remember(worker, copies, policy) : worker.trace(pass);
  const int width = policy.distribution->size;
  for (int i = 0; i < count; ++i) {
    copies[i]->act(policy, outputs.subspan(i * width, width), acting_);
  }
}

// The same pass for a policy with memory, which is cleared at an episode's first step.
std::span<const Real> Collector::remember(Worker& worker, std::span<Copy* const> copies,
                                          const Policy& policy) {
  worker.states.resize({copies.size(), policy.state_size()});
  for (int i = 0; const Copy* copy : copies) {
    if (copy->simulation->length == 0) std::ranges::fill(copy->state, 0);
    copy_row(copy->state.data(), worker.states.row(i++));
  }
  const std::span<const Real> outputs = worker.trace([&](Tape& /*tape*/) {
    Var state = worker.trace.input(worker.states);
    const Var result = with_state(state, [&] { return worker.outputs(policy); });
    worker.next_states = state.values();
    return result;
  });
  for (int i = 0; const Copy* copy : copies) {
    copy_row(&worker.next_states[i++ * copy->state.size()], copy->state);
  }
  return outputs;
}

// One step of each copy that is playing. All act before any sees its outcome, so that the copies
// in another process can step together.
[[gnu::flatten]] void Collector::step(Worker& worker, const Policy& policy) const {
  if (is_stateful_) {
    for (Copy* const& copy : worker.playing) act(worker, {&copy, 1}, policy);
  } else {
    act(worker, worker.playing, policy);
  }
  for (Copy* copy : worker.playing) {
    copy->see_outcome();
    if (copy->simulation->is_over()) copy->finished.push_back(copy->episode());
  }
}

void Collector::restart_ended(Worker& worker) {
  worker.ended.clear();
  for (Copy* copy : worker.playing) {
    if (!copy->simulation->is_over()) continue;
    copy->simulation->begin_reset(copy->simulation->random);
    worker.ended.push_back(copy);
  }
  for (Copy* copy : worker.ended) {
    copy->simulation->finish_reset();
    copy->observe();
  }
}

void Collector::collect_rollout(const Policy& policy, int length, Batch& batch) {
  require(length >= 1, "a rollout needs at least one step, not {}", length);
  const int copies = static_cast<int>(copies_.size());
  batch.resize(Shape{copies, length}.size(), spec_, policy.distribution->size);
  ready_workers(policy, length > 1 && may_repeat(policy));
  batch.start.step = steps_taken;
  batch.start.states = states;
  batch.start.is_mid_episode.resize(copies);
  for (int i = 0; i < copies; ++i) {
    batch.start.is_mid_episode[i] = simulations[i]->length > 0 && !simulations[i]->is_over();
    copies_[i].batch = &batch;
    copies_[i].row = i * length;
    copies_[i].finished.clear();
    workers_[copies_[i].worker].playing.push_back(&copies_[i]);
  }
  parallel_for(static_cast<int>(workers_.size()), [&](int i) {
    Worker& worker = workers_[i];
    worker.ended.reserve(worker.playing.size());
    restart_ended(worker);
    for (Copy* copy : worker.playing) copy->observe();
    for (int t = 0; t < length; ++t) {
      step(worker, policy);
      restart_ended(worker);
    }
  });

  batch.finished.clear();
  for (int i = 0; i < copies; ++i) {
    Ending& last = batch.endings[(i + 1) * length - 1];
    if (last == Ending::none) last = Ending::paused;
    for (Episode& episode : copies_[i].finished) {
      episode.step = steps_taken + (episode.step - 1) % length * copies + i + 1;
      batch.finished.push_back(std::move(episode));
    }
  }
  std::ranges::sort(batch.finished, {}, &Episode::step);
  finish(policy, batch);
}

// Episodes are played in rounds. A round's size depends only on those before it, and all of it is
// kept, so no episode's own length decides whether it counts.
void Collector::collect_episodes(const Policy& policy, Quota quota, Batch& batch) {
  batch.finished.clear();
  batch.start = {steps_taken};
  int rows = 0;
  while (const int count = next_round(quota, batch.finished, rows)) {
    if (!play_round(policy, static_cast<int>(batch.finished.size()), count, quota.group, true)) {
      batch.finished.clear();
      return batch.resize(0, spec_);
    }
    const std::span<Copy> played = std::span(copies_).first(count);
    for (Copy& copy : played) {
      copy.place = rows;
      rows += copy.row;
      batch.finished.emplace_back(std::move(copy.finished[0])).step = steps_taken + rows;
    }
    batch.resize(rows, spec_, policy.distribution->size);
    parallel_for(1 + std::ranges::max_element(played, {}, &Copy::worker)->worker, [&](int worker) {
      for (const Copy& copy : played) {
        if (copy.worker == worker) place_rows(copy.rows, copy.row, batch, copy.place);
      }
    });
  }
  if (rows == 0) batch.resize(0, spec_, policy.distribution->size);
  finish(policy, batch);
}

void Collector::play_episodes(const Policy& policy, int count,
                              const std::function<void(const Episode&, bool)>& report) {
  for (int first = 0; first < count; first += static_cast<int>(copies_.size())) {
    const int round = std::min(count - first, static_cast<int>(copies_.size()));
    if (!play_round(policy, first, round, 1, false)) return;
    for (const Copy& copy : std::span(copies_).first(round)) {
      report(copy.episode(), !copy.simulation->is_over());
    }
  }
}

// As many as the quota still needs. Of steps, it expects each new episode to be as long as the
// longest so far, but trusts that no further than to double the batch.
int Collector::next_round(const Quota& quota, std::span<const Episode> finished, int steps) const {
  const std::int64_t played = std::ssize(finished);
  const std::int64_t steps_left = quota.steps - steps;
  std::int64_t count = quota.episodes - played;
  if (steps_left > 0) {
    std::int64_t longest = 1;
    for (const Episode& episode : finished) longest = std::max(longest, episode.length);
    const std::int64_t surely = (steps_left + spec_.time_limit - 1) / spec_.time_limit;
    count = std::max({count, surely, std::min(played, steps_left / longest)});
  }
  count = std::max<std::int64_t>(count, 0);
  count += (quota.group - (played + count) % quota.group) % quota.group;  // Whole groups.
  count = std::min<std::int64_t>({count, quota.at_most - played, std::ssize(copies_)});
  return static_cast<int>(std::max<std::int64_t>(count, 0));
}

// One episode in each of the first `count` copies; false if it was stopped. The first states come
// from one stream in turn, and all later chance from an episode's own.
bool Collector::play_round(const Policy& policy, int first, int count, int group_size,
                           bool keeps_rows) {
  ready_workers(policy, may_repeat(policy));
  int workers = 0;
  for (int i = 0; i < count; ++i) {
    Copy& copy = copies_[i];
    if ((first + i) % group_size == 0) group_start_ = starts;
    starts = group_start_;
    copy.simulation->begin_reset(starts);
    copy.simulation->random = starts.stream(steps_taken + first + i);
    copy.batch = &copy.rows;
    copy.row = 0;
    copy.finished.clear();
    workers_[copy.worker].playing.push_back(&copy);
    workers = std::max(workers, copy.worker + 1);
  }
  parallel_for(workers, [&](int i) { play_to_the_end(workers_[i], policy, keeps_rows); });
  return !(should_stop && should_stop());
}

void Collector::play_to_the_end(Worker& worker, const Policy& policy, bool keeps_rows) const {
  // Where the limit is only a guard, an episode that is not learned from is cut just short of it.
  const int longest = spec_.time_limit - (spec_.has_time_limit || keeps_rows ? 0 : 1);
  for (Copy* copy : worker.playing) {
    copy->simulation->finish_reset();
    copy->observe();
  }
  for (int t = 0; t < longest && !worker.playing.empty() && !(should_stop && should_stop()); ++t) {
    for (Copy* copy : worker.playing) {
      if (!keeps_rows) copy->row = 0;
      if (copy->row < copy->rows.size()) continue;
      const int rows = keeps_rows ? std::min(4 * copy->row + 256, spec_.time_limit) : 1;
      copy->rows.resize(rows, spec_, policy.distribution->size);
    }
    step(worker, policy);
    std::erase_if(worker.playing, [](Copy* copy) { return copy->simulation->is_over(); });
  }
}

// The policy may have changed since the workers last played.
void Collector::ready_workers(const Policy& policy, bool may_trace) {
  if (policy.state_size() > 0) {
    states.resize({copies_.size(), policy.state_size()});
    for (int i = 0; Copy & copy : copies_) copy.state = states.row(i++);
  }
  for (Worker& worker : workers_) {
    worker.playing.clear();
    worker.trace.forget(may_trace);
  }
}

void Collector::finish(const Policy& policy, Batch& batch) {
  if (const Tensor* shared = policy.distribution->shared()) batch.shared = *shared;
  steps_taken += batch.size();
}

std::int64_t max_batch_rows(const EnvironmentSpec& environment) {
  // A step takes 8 bytes for each number that it observes, or 1 for each of a new image's.
  const int size = environment.observation_size;
  const int numbers = environment.is_byte_image ? size / environment.frames / 8 + 1 : size;
  return std::min(1 << 22, (1 << 27) / (numbers + environment.actions.size));
}

int copies_for(const Quota& quota, const EnvironmentSpec& environment) {
  const std::int64_t wanted = std::max(quota.episodes, std::min(quota.steps / 50, 32));
  const std::int64_t fit = max_batch_rows(environment) / environment.time_limit;
  return static_cast<int>(std::clamp<std::int64_t>(std::min(wanted, fit), 1, 64));
}

}  // namespace tapewalk
