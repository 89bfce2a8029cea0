"""Chapter 11's environment, in Python.

./run train --env gym:examples.catching:Catch-v0 --algo ppo --steps 1e5
"""

from typing import Any

import gymnasium as gym
import numpy as np


class Catch(gym.Env):
    def __init__(self, wind: float = 0.02) -> None:
        self.wind = wind
        self.observation_space = gym.spaces.Box(-np.inf, np.inf, (2,), np.float64)
        self.action_space = gym.spaces.Discrete(3)

    def reset(self, *, seed: int | None = None, options: Any = None) -> tuple:
        super().reset(seed=seed)
        self.ball, self.height, self.basket = self.np_random.uniform(-1, 1), 1.0, 0.0
        return self.observe(), {}

    def step(self, action: int) -> tuple:
        self.ball += self.wind * self.np_random.normal()
        self.height -= 0.05
        self.basket += 0.1 * (action - 1)
        landed = self.height <= 0
        caught = landed and abs(self.ball - self.basket) < 0.15
        return self.observe(), float(caught), landed, False, {}

    def observe(self) -> np.ndarray:
        return np.array([self.ball - self.basket, self.height])


gym.register("Catch-v0", Catch, max_episode_steps=100)
