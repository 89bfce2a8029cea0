"""An environment that writes down all that it shows, and all that it is told to do."""

import os
import pickle

import gymnasium
import numpy as np
from gymnasium.spaces import Box, Dict, Discrete, MultiBinary, MultiDiscrete, Tuple

SPACES = {
    "vector": Box(5, 15, (3,)),
    "far": Box(1e6, 1e6 + 8, (2,), np.float64),  # Its standardization stays in the file.
    "scalar": Box(0, 1, ()),
    "matrix": Box(np.float32([[0, -0.1], [2, -5]]), np.float32([[1, 0.1], [10, 5]])),
    "doubles": Box(np.array([-0.1, 0.1, -np.inf]), np.array([0.1, 0.1, np.inf]), dtype=np.float64),
    "wide": Box(-9, 9, (1,)),
    "whole": Box(-9, 9, (2,), np.int16),
    "cell": Discrete(6, start=-2),
    "choice": Discrete(4, start=7),
    "choices": MultiDiscrete([[2, 3], [4, 2]], np.int32, start=[[5, -1], [0, 0]]),
    "switches": MultiBinary([2, 2]),
    "tuple": Tuple([Discrete(5), Discrete(3, start=1), Box(0, 1, (1,))]),
    "dict": Dict(z=Box(0, 50, (2, 2)), a=Tuple([MultiDiscrete([2, 3]), Dict(on=MultiBinary(2))])),
    "dict_with_mask": Dict(action_mask=MultiBinary(4), seen=Box(-1, 1, (3,))),
    "image": Box(0, 255, (10, 12, 3), np.uint8),
    "image_channels_first": Box(0, 255, (2, 10, 12), np.uint8),
    "grey_image": Box(0, 255, (10, 12), np.uint8),
    "tiny_image": Box(0, 255, (2, 2, 3), np.uint8),
    "bricks": Box(0, 255, (4, 10, 10), np.uint8),
    "cue": Box(-1, 1, (2,)),
    "two": Discrete(2),
    "three": Discrete(3),
    "four": Discrete(4),
    "lander": Box(-1, 1, (8,)),
}
SPACES["dict_reordered"] = Dict(list(SPACES["dict"].items())[::-1])


class Noise(gymnasium.Env):
    """Shows anything in its space, for a few steps, and pays at random."""

    def __init__(self, sees, does, masks=False):
        self.observation_space, self.action_space, self.masks = SPACES[sees], SPACES[does], masks

    def mask(self, count):
        mask = self.np_random.integers(2, size=count, dtype=np.int8)
        mask[self.np_random.integers(count)] = 1
        return mask

    def show(self):
        observation, space = self.observation_space.sample(), self.action_space
        if isinstance(observation, dict) and "action_mask" in observation:
            observation["action_mask"] = self.mask(space.n)
        if not self.masks:
            return observation, {}
        if isinstance(space, Discrete):
            return observation, {"action_mask": self.mask(space.n)}
        return observation, {"action_mask": tuple(map(self.mask, space.nvec.flat))}

    def reset(self, seed=None, options=None):
        super().reset(seed=seed)
        self.steps_left = self.np_random.integers(5, 15)
        return self.show()

    def step(self, action):
        self.steps_left -= 1
        observation, info = self.show()
        return observation, self.np_random.normal(), bool(self.steps_left == 0), False, info


class Recorded(gymnasium.Wrapper):
    """Adds each whole episode to the file $RECORD, as a list of (observation, mask, action)."""

    def reset(self, seed=None, options=None):
        self.episode = []
        self.shown = self.env.reset(seed=seed)
        return self.shown

    def step(self, action):
        self.episode.append((self.shown[0], self.shown[1].get("action_mask"), action))
        observation, reward, terminated, truncated, info = self.env.step(action)
        self.shown = observation, info
        if (terminated or truncated) and "RECORD" in os.environ:
            with open(os.environ["RECORD"], "ab") as file:
                file.write(pickle.dumps(self.episode))
        return observation, reward, terminated, truncated, info


def make(real=None, **options):
    return Recorded(gymnasium.make(real, max_episode_steps=40) if real else Noise(**options))


gymnasium.register("Recorded-v0", make, max_episode_steps=100, disable_env_checker=True)
