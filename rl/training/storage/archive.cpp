#include "rl/training/storage/archive.hpp"

#include <cmath>
#include <unordered_map>

#include "nn/noise.hpp"
#include "rl/training/trainer.hpp"

namespace tapewalk {

void Archive::operator()(const std::string& name, Tensor& tensor) {
  if (is_reading()) {
    tensor = find(name, tensor.shape()).to_tensor();
  } else {
    write(name, StoredTensor::of(tensor));
  }
}

// A run whose weights are lost keeps its last good checkpoint. A buffer may hold a mask's
// -infinity.
void Archive::operator()(const std::string& name, Module& module) {
  for (const Module::Entry& entry : module.state()) {
    const auto is_lost = [&](Real x) {
      return std::isnan(x) || (entry.parameter && std::isinf(x));
    };
    if (std::ranges::any_of(entry.value(), is_lost)) {
      throw Divergence(
          fmt::format("training failed: {}.{} has reached NaN or infinity", name, entry.name));
    }
    (*this)(name + "." + entry.name, entry.edit());
  }
  for (const auto& [path, noise] : noises_of(module)) {
    const std::string prefix = fmt::format("{}.{}", name, path);
    (*this)(prefix + ".seed", std::span(&noise->seed, 1));
    (*this)(prefix + ".draws", std::span(&noise->draws, 1));
  }
}

void Archive::operator()(const std::string& name, Optimizer& optimizer) {
  for (Optimizer::Slot& slot : optimizer.slots()) {
    const std::string prefix = fmt::format("{}.{}", name, slot.name);
    (*this)(prefix + ".first_moment", slot.first_moment);
    (*this)(prefix + ".second_moment", slot.second_moment);
    (*this)(prefix + ".steps", slot.steps);
  }
}

void Archive::operator()(const std::string& name, int& value) {
  std::int64_t wide = value;
  (*this)(name, wide);
  value = static_cast<int>(wide);
}

void Archive::operator()(const std::string& name, std::vector<double>& values) {
  if (is_reading() && source_->tensors.contains(name)) {
    values.resize(source_->tensors.at(name).shape.size());
  }
  (*this)(name, std::span(values));
}

void Archive::in_place(const std::string& name, const Shape& shape, std::span<Real> values) {
  const char* dtype = sizeof(Real) == 4 ? "F32" : "F64";
  const std::string_view bytes(reinterpret_cast<const char*>(values.data()), values.size_bytes());
  if (!is_reading()) {
    return write(name, may_borrow ? StoredTensor{dtype, shape, "", {bytes}}
                                  : StoredTensor{dtype, shape, std::string(bytes)});
  }
  const StoredTensor& stored = find(name, shape);
  if (stored.dtype == dtype) {
    std::ranges::copy(stored.bytes, reinterpret_cast<char*>(values.data()));
  } else {
    std::ranges::copy(stored.to_tensor(), values.begin());
  }
}

void Archive::resizable(const std::string& name, Tensor& tensor) {
  if (is_reading() && source_->tensors.contains(name)) {
    tensor.resize(source_->tensors.at(name).shape);
  }
  (*this)(name, tensor);
}

// `name` has the number of each, and name.0, name.1 and so on have the images, a row for each.
void Archive::images(const std::string& name, std::span<Image> all) {
  if (all.empty()) return;
  std::vector<std::int64_t> numbers(all.size());
  const auto part_name = [&](std::size_t part) { return fmt::format("{}.{}", name, part); };
  if (is_reading()) {
    (*this)(name, std::span(numbers));
    std::vector<Image> different;
    for (int part = 0; source_->tensors.contains(part_name(part)); ++part) {
      const StoredTensor& stored = source_->tensors.at(part_name(part));
      for (auto row = stored.bytes.begin(); row != stored.bytes.end(); row += stored.shape[1]) {
        different.push_back(
            std::make_shared<std::vector<std::uint8_t>>(row, row + stored.shape[1]));
      }
    }
    std::ranges::transform(numbers, all.begin(), [&](std::int64_t i) { return different.at(i); });
    return;
  }
  const std::size_t length = all[0]->size(), rows_in_a_part = Shape::max_size / length;
  std::unordered_map<std::string_view, std::size_t> seen;
  for (std::size_t i = 0; i < all.size(); ++i) {
    const std::string_view bytes(reinterpret_cast<const char*>(all[i]->data()), length);
    const auto [entry, is_new] = seen.emplace(bytes, seen.size());
    numbers[i] = static_cast<std::int64_t>(entry->second);
    if (!is_new) continue;
    StoredTensor& part = written.tensors[part_name(entry->second / rows_in_a_part)];
    part.dtype = "U8";
    part.shape = {entry->second % rows_in_a_part + 1, length};
    may_borrow ? part.borrowed.push_back(bytes) : void(part.bytes += bytes);
  }
  (*this)(name, std::span(numbers));
}

// Every kind of number here takes 8 bytes.
void Archive::numbers(const std::string& name, const char* dtype, std::span<std::byte> bytes) {
  const Shape shape{static_cast<int>(bytes.size() / 8)};
  auto* const data = reinterpret_cast<char*>(bytes.data());
  if (!is_reading()) return write(name, {dtype, shape, {data, data + bytes.size()}});
  const StoredTensor& stored = find(name, shape);
  require(stored.dtype == dtype, "{} is {}, not {}", name, stored.dtype, dtype);
  std::copy_n(stored.bytes.data(), bytes.size(), data);
}

void Archive::write(const std::string& name, StoredTensor tensor) {
  const bool is_new = written.tensors.emplace(name, std::move(tensor)).second;
  require(is_new, "two parts of the run's state are both named {}", name);
}

const StoredTensor& Archive::find(const std::string& name, const Shape& shape) const {
  require(source_->tensors.contains(name) && source_->tensors.at(name).shape == shape,
          "it has no {} of shape {}, so it was made for another network or other settings", name,
          shape);
  return source_->tensors.at(name);
}

}  // namespace tapewalk
