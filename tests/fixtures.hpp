#pragma once

// Reading the files that tests/record/ made.

#include <nlohmann/json.hpp>

#include "autograd/autograd.hpp"
#include "tests/support.hpp"

namespace tapewalk {

using Json = nlohmann::json;

inline Json read_json(const std::string& name) { return Json::parse(read_file(test_data(name))); }

inline Tensor tensor_of(const Json& stored) {
  Shape shape;
  for (const int length : stored.at("shape")) shape.append(length);
  return {shape, stored.at("values").get<std::vector<Real>>()};
}

// Equal shapes, and values within the tolerance, relative or absolute.
inline void expect_close(const Tensor& actual, const Tensor& expected, double tolerance = 1e-5) {
  ASSERT_EQ(actual.shape().to_string(), expected.shape().to_string());
  for (int i = 0; i < actual.size(); ++i) {
    ASSERT_NEAR(actual[i], expected[i], tolerance * std::max<double>(1, std::abs(expected[i])))
        << "at " << i;
  }
}

// Compares f(x, y), and the gradients of its sum of sines, with a case in pytorch.json.
inline void expect_as_pytorch(const Json& file, const Json& expected,
                              const std::function<Var(Var, Var)>& f) {
  Tape tape;
  const Var x = tape.variable(tensor_of(file.at("x")));
  const Var y = tape.variable(tensor_of(file.at("y")));
  const Var result = f(x, y);
  expect_close(result.tensor(), tensor_of(expected.at("result")));
  const Gradients gradients = tape.backward(sum(sin(result)));
  expect_close(gradients[x].tensor(), tensor_of(expected.at("gradients")[0]), 1e-4);
  expect_close(gradients[y].tensor(), tensor_of(expected.at("gradients")[1]), 1e-4);
}

}  // namespace tapewalk
