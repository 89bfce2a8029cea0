#pragma once

// Policy-gradient methods. Start reading at reinforce.cpp.

#include "envs/envs.hpp"
#include "nn/nn.hpp"
#include "rl/algorithms.hpp"
#include "rl/baselines.hpp"
#include "rl/checkpoint.hpp"
#include "rl/defaults.hpp"
#include "rl/evaluate.hpp"
#include "rl/policy_file.hpp"
#include "rl/returns.hpp"
#include "rl/trainer.hpp"
