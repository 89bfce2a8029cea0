#pragma once

// The environments. Start reading at environment.hpp.

#include "envs/acrobot.hpp"
#include "envs/bricks.hpp"
#include "envs/cartpole.hpp"
#include "envs/catalog.hpp"
#include "envs/check.hpp"
#include "envs/finite_mdp.hpp"
#include "envs/mountain_car.hpp"
#include "envs/pendulum.hpp"
#include "envs/simulation.hpp"
#include "envs/stateful.hpp"
#include "envs/t_maze.hpp"
#include "envs/tabular.hpp"
