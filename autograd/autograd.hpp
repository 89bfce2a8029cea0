#pragma once

// All of reverse-mode automatic differentiation. Start reading at tape.hpp.

#include "autograd/backward.hpp"
#include "autograd/check.hpp"
#include "autograd/custom.hpp"
#include "autograd/inspect.hpp"
#include "autograd/ops/ops.hpp"
#include "autograd/tape.hpp"
