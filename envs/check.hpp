#pragma once

#include "base/verdict.hpp"
#include "envs/environment.hpp"

namespace tapewalk {

// Plays episodes of random legal actions and checks that every state, observation and reward is
// finite, that observe() fills the whole observation, that nothing is written past the stated
// sizes, and that the same state, action and random stream always give the same result. The last
// fails if the environment keeps state of its own or draws from another generator. Of a stateful
// environment it asks that the same seed and actions do.
Verdict check_env(const Environment& environment, int steps_to_play = 20'000);

}  // namespace tapewalk
