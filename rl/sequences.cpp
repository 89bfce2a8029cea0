#include "rl/sequences.hpp"

namespace tapewalk {
namespace {

// Each sequence among the rows, as a part of them.
std::vector<Rows> sequences_in(const Batch& batch, Rows rows) {
  std::vector<Rows> found;
  for (int i = 0; i < rows.count; ++i) {
    const bool starts = rows[i] == 0 || batch.endings[rows[i] - 1] != Ending::none;
    const bool ends = batch.endings[rows[i]] != Ending::none;
    require((starts || (i > 0 && rows[i - 1] == rows[i] - 1)) &&
                (ends || (i + 1 < rows.count && rows[i + 1] == rows[i] + 1)),
            "a network with memory learns from whole sequences. Draw them with "
            "minibatches(batch, size, random)");
    if (starts) found.push_back({i, 0});
    ++found.back().count;
  }
  return found;
}

}  // namespace

Sequences::Sequences(const Batch& batch, Rows rows, const Tensor& carried, int state_size) {
  std::vector<Rows> all = sequences_in(batch, rows);
  std::ranges::stable_sort(all, std::greater(), &Rows::count);
  places.resize({rows.count});
  for (int t = 0; t < all[0].count; ++t) {
    sizes.push_back(0);
    for (const Rows sequence : all) {
      if (t >= sequence.count) break;
      places[sequence[t]] = static_cast<Real>(order.size());
      order.push_back(rows[sequence[t]]);
      ++sizes.back();
    }
  }
  states.resize({all.size(), state_size});
  const int copies = static_cast<int>(batch.start.is_mid_episode.size());
  const int length = batch.size() / std::max(copies, 1);
  for (int i = 0; i < std::ssize(all); ++i) {
    const int first = order[i];
    last_rows.push_back(first + all[i].count - 1);
    if (copies > 0 && first % length == 0 && batch.start.is_mid_episode[first / length]) {
      std::ranges::copy(carried.row(first / length), states.row(i).begin());
    }
  }
}

Var through_time(const Shard& shard, const Batch& batch, const Tensor& carried, int state_size,
                 const std::function<Var(const Shard&)>& f) {
  const Sequences packed(batch, shard.rows, carried, state_size);
  const Var results = along_sequences(shard.tape.constant(packed.states), packed.sizes, [&] {
    return f({shard.tape, {0, shard.rows.count, packed.order.data()}});
  });
  return take(results, shard.tape.constant(packed.places));
}

// A minibatch ends once it and those before it have their share of the rows.
std::span<const Rows> BatchOrder::operator()(const Batch& batch, int size, Random& random) {
  if (!has_memory_) return (*this)(batch.size(), size, random);
  const std::vector<Rows> all = sequences_in(batch, {0, batch.size()});
  const std::int64_t parts = (batch.size() - 1) / size + 1;
  rows_.resize(batch.size());
  parts_.clear();
  int first = 0, end = 0;
  for (const Rows drawn : (*this)(static_cast<int>(all.size()), 1, random)) {
    const Rows sequence = all[drawn[0]];
    for (int t = 0; t < sequence.count; ++t) rows_[end++] = sequence[t];
    if (end * parts / batch.size() == first * parts / batch.size()) continue;
    parts_.push_back({first, end - first, rows_.data()});
    first = end;
  }
  return parts_;
}

}  // namespace tapewalk
