#include "rl/critic_memory.hpp"

namespace tapewalk {

void CriticMemory::predict(Batch& batch, Tape& tape, const std::function<Var(Var)>& value) {
  const int copies = static_cast<int>(batch.start.is_mid_episode.size());
  after.resize({copies, size});
  if (std::exchange(step, batch.start.step) != batch.start.step) before = after;
  Sequences all(batch, {0, batch.size()}, before, size);

  // One step of the first few sequences. Returns their next states.
  const auto advance = [&](Rows rows, const Observations& observations, Tensor& values) {
    tape.reset();
    Var state = Rows{0, rows.count}.of(all.states, tape);
    const Var found = with_state(state, [&] { return value(observations.on(tape, rows)); });
    for (int i = 0; i < rows.count; ++i) values[rows[i]] = found.values()[i];
    return state.values();
  };
  for (int first = 0; const int count : all.sizes) {
    const Rows rows{std::exchange(first, first + count), count, all.order.data()};
    std::ranges::copy(advance(rows, batch.observations, batch.baselines), all.states.begin());
  }

  // s' is judged from the state after s, as if the episode went on. That step is then forgotten.
  const Rows last{0, static_cast<int>(all.last_rows.size()), all.last_rows.data()};
  batch.next_values.resize({batch.size()});
  advance(last, batch.next_observations, batch.next_values);
  for (int i = 0; i < last.count && copies > 0; ++i) {
    if (batch.endings[last[i]] != Ending::paused) continue;
    std::ranges::copy(all.states.row(i), after.row(last[i] / (batch.size() / copies)).begin());
  }
}

Var CriticMemory::unroll(const Shard& shard, const Batch& batch,
                         const std::function<Var(const Shard&)>& values) const {
  require(step == batch.start.step, "a critic with memory must predict a batch before it fits it");
  return through_time(shard, batch, before, size, values);
}

}  // namespace tapewalk
