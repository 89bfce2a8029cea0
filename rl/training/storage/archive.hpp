#pragma once

#include "nn/module.hpp"
#include "nn/optimizer.hpp"
#include "nn/safetensors.hpp"
#include "rl/observations.hpp"

namespace tapewalk {

// Copies named values into a checkpoint or out of one, so that the list of them is written once:
//
//   void visit(Archive& state) override { state("penalty", penalty); }
class Archive {
 public:
  // With a source it reads, and without one it writes.
  explicit Archive(const TensorFile* source = nullptr) : source_(source) {}

  void operator()(const std::string& name, Tensor& tensor);
  void operator()(const std::string& name, Module& module);
  void operator()(const std::string& name, Optimizer& optimizer);
  void operator()(const std::string& name, Random& random) { (*this)(name, random.state()); }
  void operator()(const std::string& name, double& value) { (*this)(name, std::span(&value, 1)); }
  void operator()(const std::string& name, std::int64_t& value) {
    (*this)(name, std::span(&value, 1));
  }
  void operator()(const std::string& name, int& value);
  void operator()(const std::string& name, std::vector<double>& values);  // Of any length.

  // As many numbers as there are now.
  void operator()(const std::string& name, std::span<double> values) {
    numbers(name, "F64", std::as_writable_bytes(values));
  }
  void operator()(const std::string& name, std::span<std::int64_t> values) {
    numbers(name, "I64", std::as_writable_bytes(values));
  }
  void operator()(const std::string& name, std::span<std::uint64_t> values) {
    numbers(name, "U64", std::as_writable_bytes(values));
  }

  // For a tensor too large to copy lightly.
  void in_place(const std::string& name, const Shape& shape, std::span<Real> values);

  // A tensor whose shape is only known from the checkpoint.
  void resizable(const std::string& name, Tensor& tensor);

  // As many images as there are now. Each different one is stored once.
  void images(const std::string& name, std::span<Image> all);

  bool is_reading() const { return source_ != nullptr; }

  TensorFile written;
  bool may_borrow = false;  // Whether `written` may point into the run, for in_place().

 private:
  void numbers(const std::string& name, const char* dtype, std::span<std::byte> bytes);
  void write(const std::string& name, StoredTensor tensor);
  const StoredTensor& find(const std::string& name, const Shape& shape) const;

  const TensorFile* source_;
};

}  // namespace tapewalk
