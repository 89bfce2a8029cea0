#pragma once

// Measuring policy gradients. Start reading at study.hpp.

#include "lab/estimators.hpp"
#include "lab/exact.hpp"
#include "lab/experiments.hpp"
#include "lab/mistakes.hpp"
#include "lab/seeds.hpp"
#include "lab/statistics.hpp"
#include "lab/study.hpp"
#include "rl/rl.hpp"
