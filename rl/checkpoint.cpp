#include "rl/checkpoint.hpp"

#include <cmath>
#include <cstring>

namespace tapewalk {
namespace {

constexpr const char* checkpoint_version = "1";

// FNV-1a over the metadata and the tensors, in the order of their names. A flipped bit would
// otherwise resume a different run without a word.
std::string checksum_of(const TensorFile& file) {
  std::uint64_t hash = 0xcbf29ce484222325;
  const auto add = [&](const std::string& name, const std::string& bytes) {
    for (const std::string* part : {&name, &bytes}) {
      for (const unsigned char byte : *part) hash = (hash ^ byte) * 0x100000001b3;
    }
  };
  for (const auto& [key, value] : file.metadata) {
    if (key != "checksum") add(key, value);
  }
  for (const auto& [name, tensor] : file.tensors) add(name, tensor.bytes);
  return fmt::format("{:016x}", hash);
}

}  // namespace

// Copies named values into one file or out of another, so that the list of them is written once.
class Checkpoint::Archive {
 public:
  explicit Archive(const TensorFile* source = nullptr) : source_(source) {}

  void operator()(const std::string& name, Tensor& tensor) {
    if (source_ != nullptr) {
      tensor = find(name, tensor.shape()).to_tensor();
      return;
    }
    if (!std::ranges::all_of(tensor, [](Real value) { return std::isfinite(value); })) {
      throw Divergence(fmt::format("training failed: {} has reached NaN or infinity", name));
    }
    written.tensors[name] = StoredTensor::of(tensor);
  }
  void operator()(const std::string& name, std::span<double> values) { raw(name, "F64", values); }
  void operator()(const std::string& name, double& value) {
    raw(name, "F64", std::span(&value, 1));
  }
  void operator()(const std::string& name, std::int64_t& value) {
    raw(name, "I64", std::span(&value, 1));
  }
  void operator()(const std::string& name, Random& random) { raw(name, "U64", random.state()); }

  void operator()(const std::string& name, RunningMoments& moments) {
    (*this)(name + ".count", moments.count);
    (*this)(name + ".means", moments.means);
    (*this)(name + ".variances", moments.variances);
  }

  void network(const std::string& name, Module& module, Learner& learner) {
    for (const Module::Entry& entry : module.state()) {
      (*this)(name + "." + entry.name, entry.edit());
    }
    for (Optimizer::Slot& slot : learner.adam.slots()) {
      const std::string prefix = fmt::format("adam.{}.{}", name, slot.name);
      (*this)(prefix + ".first_moment", slot.first_moment);
      (*this)(prefix + ".second_moment", slot.second_moment);
      (*this)(prefix + ".steps", slot.steps);
    }
    (*this)(name + ".order", learner.random);
  }

  // One tensor for the same field of every simulation, which field(simulation) gives as a span.
  template <class RunField>
  void of_each(const std::string& name, const char* dtype, std::vector<Simulation>& simulations,
               const RunField& field) {
    std::vector<typename decltype(field(simulations[0]))::value_type> all;
    for (Simulation& each : simulations) {
      all.insert(all.end(), field(each).begin(), field(each).end());
    }
    raw(name, dtype, std::span(all));
    auto next = all.begin();
    for (Simulation& each : simulations) {
      for (auto& value : field(each)) value = *next++;
    }
  }

  TensorFile written;

 private:
  template <class Number>
  void raw(const std::string& name, const char* dtype, std::span<Number> values) {
    const Shape shape{static_cast<int>(values.size())};
    if (source_ == nullptr) {
      written.tensors[name] = {
          dtype, shape, {reinterpret_cast<const char*>(values.data()), values.size_bytes()}};
      return;
    }
    const StoredTensor& stored = find(name, shape);
    require(stored.dtype == dtype, "{} is {}, not {}", name, stored.dtype, dtype);
    std::memcpy(values.data(), stored.bytes.data(), values.size_bytes());
  }

  const StoredTensor& find(const std::string& name, const Shape& shape) const {
    const auto found = source_->tensors.find(name);
    require(found != source_->tensors.end() && found->second.shape == shape,
            "it has no {} of shape {}, so it was made for another network or other settings", name,
            shape);
    return found->second;
  }

  const TensorFile* source_;
};

void Checkpoint::exchange(Trainer& trainer, Archive& archive) {
  Agent& agent = trainer.agent_;
  archive.network("policy", agent.policy, agent.actor);
  if (agent.critic) archive.network("critic", *agent.critic->network, agent.critic->learner);
  archive("baseline.mean", agent.mean_baseline.mean);
  archive("baseline.batches", agent.mean_baseline.batches);

  archive("observations", trainer.observation_moments_);
  archive("rewards", trainer.reward_scaler_.moments);
  archive("rewards.discounted", trainer.reward_scaler_.discounted);

  std::vector<Simulation>& all = trainer.collector_.simulations;
  archive.of_each("envs.state", "F64", all, [](Simulation& s) { return std::span(s.state); });
  archive.of_each("envs.random", "U64", all, [](Simulation& s) { return s.random.state(); });
  archive.of_each("envs.length", "I64", all, [](Simulation& s) { return std::span(&s.length, 1); });
  archive.of_each("envs.return", "F64", all,
                  [](Simulation& s) { return std::span(&s.total_reward, 1); });

  archive("count.steps", trainer.collector_.steps_taken);
  archive("count.episodes", trainer.episodes_);
  archive("count.updates", trainer.updates_);
  archive("count.gradient_steps", trainer.gradient_steps_);
}

TensorFile Checkpoint::of(Trainer& trainer, const Notes& notes) {
  Archive archive;
  exchange(trainer, archive);
  TensorFile& file = archive.written;
  file.metadata = notes;
  file.metadata["format_version"] = checkpoint_version;
  file.metadata["checksum"] = checksum_of(file);
  return std::move(file);
}

Checkpoint::Notes Checkpoint::restore(Trainer& trainer, const TensorFile& file) {
  Notes notes = file.metadata;
  require(notes.contains("checksum"), "it is not a checkpoint");
  require(notes["format_version"] == checkpoint_version,
          "it has format version {}, and this Tapewalk reads version {}", notes["format_version"],
          checkpoint_version);
  require(notes["checksum"] == checksum_of(file), "it is damaged: its checksum does not match");
  Archive archive(&file);
  exchange(trainer, archive);
  return notes;
}

}  // namespace tapewalk
