#pragma once

// Every op, as a function of two tensors of one shape with at least two axes. A new op gets a row
// here, and one of the same name in tests/record/pytorch_fixtures.py.

#include "autograd/autograd.hpp"

namespace tapewalk {

struct OpCase {
  const char* name;
  Var (*apply)(Var a, Var b);
  bool takes_empty = true;
};

inline Var as_matrix(Var x) { return reshape(x, {x.shape().without(-1).size(), x.shape()[-1]}); }
inline Var flatten(Var x) { return reshape(x, {x.size()}); }

inline Var two_picks_a_row(Var x) {
  Tensor picks = Tensor::zeros(x.shape().with(-1, 2));
  for (int i = 0; i < picks.size(); ++i) picks[i] = i % x.shape()[-1];
  return x.tape().constant(picks);
}

inline const std::vector<OpCase> op_table{
    {"add", [](Var a, Var b) { return a + b; }},
    {"subtract", [](Var a, Var b) { return a - b; }},
    {"multiply", [](Var a, Var b) { return a * b; }},
    {"divide", [](Var a, Var b) { return a / (b * b + 1); }},
    {"scalars", [](Var a, Var b) { return (2 - a) * 3 / 4 + 1 / (b * b + 1); }},
    {"stretch_row", [](Var a, Var b) { return a * sum(b, 0); }},
    {"stretch_column", [](Var a, Var b) { return sum(b, -1, keepdims) - a; }},
    {"stretch_scalar", [](Var a, Var b) { return a * sum(b); }},
    {"negate", [](Var a, Var) { return -a; }},
    {"pow_whole", [](Var a, Var) { return pow(a, 3); }},
    {"pow_real", [](Var a, Var) { return pow(a * a + 1, -1.5); }},
    {"pow_var", [](Var a, Var b) { return pow(a * a + 1, b); }},
    {"sqrt", [](Var a, Var) { return sqrt(a * a + 1); }},
    {"log", [](Var a, Var) { return log(a * a + 1); }},
    {"exp", [](Var a, Var) { return exp(a); }},
    {"sin", [](Var a, Var) { return sin(a); }},
    {"cos", [](Var a, Var) { return cos(a); }},
    {"abs", [](Var a, Var) { return abs(a); }},
    {"tanh", [](Var a, Var) { return tanh(a); }},
    {"sigmoid", [](Var a, Var) { return sigmoid(a); }},
    {"relu", [](Var a, Var) { return relu(a); }},
    {"softplus", [](Var a, Var) { return softplus(a); }},
    {"erf", [](Var a, Var) { return erf(a); }},
    {"gelu", [](Var a, Var) { return gelu(a); }},
    {"clamp", [](Var a, Var) { return clamp(a, -0.5, 0.75); }},
    {"minimum", [](Var a, Var b) { return minimum(a, b); }},
    {"maximum", [](Var a, Var b) { return maximum(a, b); }},
    {"where", [](Var a, Var b) { return where(a > 0, a * a, b); }},
    {"sum_all", [](Var a, Var) { return sum(a); }},
    {"sum_first", [](Var a, Var) { return sum(a, 0); }},
    {"sum_last", [](Var a, Var) { return sum(a, -1, keepdims); }},
    {"mean_all", [](Var a, Var) { return mean(a); }, false},
    {"mean_last", [](Var a, Var) { return mean(a, -1); }, false},
    {"max_all", [](Var a, Var) { return max(a); }, false},
    {"max_first", [](Var a, Var) { return max(a, 0, keepdims); }, false},
    {"max_last", [](Var a, Var) { return max(a, -1); }, false},
    {"logsumexp_all", [](Var a, Var) { return logsumexp(a); }, false},
    {"logsumexp_first", [](Var a, Var) { return logsumexp(a, 0); }, false},
    {"softmax", [](Var a, Var) { return softmax(a); }, false},
    {"log_softmax", [](Var a, Var) { return log_softmax(a, 0); }, false},
    {"matmul", [](Var a, Var b) { return matmul(a, transpose(b)); }},
    {"matmul_stretched", [](Var a, Var b) { return matmul(a, transpose(sum(b, 0, keepdims))); }},
    {"matmul_vector", [](Var a, Var b) { return matmul(a, sum(as_matrix(b), 0)); }},
    {"vector_matmul", [](Var a, Var b) { return matmul(sum(as_matrix(a), 0), transpose(b)); }},
    {"linear", [](Var a, Var b) { return linear(a, as_matrix(b), flatten(sum(b, -1))); }},
    {"transpose", [](Var a, Var) { return transpose(a, 0, -1); }},
    {"reshape", [](Var a, Var) { return flatten(a); }},
    {"broadcast_to", [](Var a, Var b) { return broadcast_to(sum(a, 0), b.shape()); }},
    {"slice", [](Var a, Var) { return slice(a, -1, a.shape()[-1] / 2, a.shape()[-1]); }},
    {"square", [](Var a, Var) { return square(a); }},
    {"compound",
     [](Var a, Var b) {
       a += b;
       a *= b;
       a -= 2;
       return a /= 3;
     }},
    {"where_number", [](Var a, Var b) { return where(a >= 0, b, 2) + where(0.5 <= b, -1, a); }},
    {"tril", [](Var a, Var b) { return tril(a) + tril(b, -1); }},
    {"min_all", [](Var a, Var) { return min(a); }, false},
    {"min_last", [](Var a, Var) { return min(a, -1); }, false},
    {"sum_ends",
     [](Var a, Var) {
       return sum(a, {0, -1});
     }},
    {"mean_ends",
     [](Var a, Var) {
       return mean(a, {-1, 0}, keepdims);
     },
     false},
    {"max_ends",
     [](Var a, Var) {
       return max(a, {0, -1});
     },
     false},
    {"argmax", [](Var a, Var b) { return argmax(a, -1, keepdims) * b + argmax(a, 0) + argmax(b); },
     false},
    {"var",
     [](Var a, Var b) {
       return var(concat({a, b})) + var(a, -1, keepdims, 0);
     },
     false},
    {"stddev",
     [](Var a, Var b) {
       return stddev(stack({a, b + 4}), 0);
     }},
    {"norm", [](Var a, Var b) { return norm(a + 2, -1) * norm(b + 2); }},
    {"cumsum", [](Var a, Var b) { return cumsum(a, 0) + cumsum(b, -1); }},
    {"permute",
     [](Var a, Var b) {
       return permute(stack({as_matrix(a), as_matrix(b)}), {2, 0, 1});
     }},
    {"split", [](Var a, Var) { return split(a, 3, -1).back() * sum(split(a, 1).front()); }, false},
    {"pad", [](Var a, Var) { return pad(a, -2, 2, 1, 0.5); }},
    {"one_hot", [](Var a, Var) { return one_hot(argmax(a, -1), a.shape()[-1]) * a; }, false},
    {"linear_without_bias", [](Var a, Var b) { return linear(a, as_matrix(b)); }},
    {"concat",
     [](Var a, Var b) {
       return concat({a, b, a}, -1);
     }},
    {"stack",
     [](Var a, Var b) {
       return stack({flatten(a), flatten(b)}, 1);
     }},
    {"gather", [](Var a, Var) { return gather(a, -1, two_picks_a_row(a)); }, false},
    {"take",
     [](Var a, Var) {
       return take(a, a.tape().constant(Tensor::vector({0, Real(a.shape()[0] - 1), 0})));
     },
     false},
};

}  // namespace tapewalk
