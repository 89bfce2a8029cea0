"""Time PPO on a Python environment of byte images beside Stable-Baselines3's CnnPolicy.

usage: pixels.py TAPEWALK_PROGRAM [JOB...], with the interpreter that setup prints.

Both have the same layers, in an actor and a critic that share nothing. Tapewalk is timed as a whole
process, with its files and the start of Python. Stable-Baselines3 is timed without imports or its
networks' making, on one thread or on all, whichever is faster.
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

import gymnasium
import numpy as np

# The image's side, the frames, the dense layer, and the steps of Tapewalk and of the peer.
JOBS = {
    "small": (10, 1, 128, 102_400, 10_240),
    "middle": (40, 1, 512, 30_720, 5_120),
    "large": (84, 4, 512, 4_096, 2_048),
}
ENVS, ROLLOUT, MINIBATCH, EPOCHS = 8, 128, 256, 4


class Catch(gymnasium.Env):
    """A red ball falls through ten rows of a noisy sky, and a green basket must be under it."""

    def __init__(self, side: int = 84) -> None:
        self.observation_space = gymnasium.spaces.Box(0, 255, (side, side, 3), np.uint8)
        self.action_space = gymnasium.spaces.Discrete(3)
        self.sky = np.random.default_rng(0).integers(1, 40, (side, side, 3), np.uint8)
        self.cell = side // 10

    def picture(self) -> np.ndarray:
        image, cell = self.sky.copy(), self.cell
        for channel, (row, column) in enumerate([(self.row, self.ball), (9, self.basket)]):
            image[row * cell:(row + 1) * cell, column * cell:(column + 1) * cell, channel] = 255
        return image

    def reset(self, *, seed: int | None = None, options: Any = None) -> Any:
        super().reset(seed=seed)
        self.row, self.ball, self.basket = 0, int(self.np_random.integers(10)), 4
        return self.picture(), {}

    def step(self, action: Any) -> Any:
        self.row, self.basket = self.row + 1, min(max(self.basket + int(action) - 1, 0), 9)
        is_caught = self.row == 9 and self.ball == self.basket
        return self.picture(), float(is_caught), self.row == 9, False, {}


gymnasium.register("Pixels-v0", Catch, max_episode_steps=10)


def their_speed(side: int, frames: int, width: int, steps: int, threads: int) -> float:
    import torch  # Here, since Tapewalk's workers import this file too.
    from stable_baselines3 import PPO
    from stable_baselines3.common.env_util import make_vec_env
    from stable_baselines3.common.torch_layers import BaseFeaturesExtractor
    from stable_baselines3.common.vec_env import VecFrameStack
    from torch import nn

    class Small(BaseFeaturesExtractor):
        def __init__(self, space: Any) -> None:
            super().__init__(space, width)
            filters = nn.Conv2d(3 * frames, 16, 3), nn.ReLU(), nn.Flatten()
            self.layers = nn.Sequential(*filters, nn.Linear(16 * (side - 2) ** 2, width), nn.ReLU())

        def forward(self, images: Any) -> Any:
            return self.layers(images)

    torch.set_num_threads(threads)
    env = make_vec_env(Catch, ENVS, env_kwargs={"side": side})
    network: dict[str, Any] = {"share_features_extractor": False, "net_arch": []}
    if side < 36:
        network["features_extractor_class"] = Small
    model = PPO("CnnPolicy", VecFrameStack(env, frames) if frames > 1 else env, n_steps=ROLLOUT,
                batch_size=MINIBATCH, n_epochs=EPOCHS, policy_kwargs=network)
    started = time.perf_counter()
    model.learn(steps)
    return model.num_timesteps / (time.perf_counter() - started)


def race(job: str) -> None:
    side, frames, width, our_steps, their_steps = JOBS[job]
    flags = (
        f"--env gym:pixels:Pixels-v0 --env-option side={side} --frames {frames} --algo ppo --json"
        f" --hidden {width} --envs {ENVS} --rollout {ROLLOUT} --minibatch {MINIBATCH}"
        f" --epochs {EPOCHS} --steps {our_steps} --eval-episodes 0"
    )
    with tempfile.TemporaryDirectory() as scratch:
        ours = [os.path.abspath(sys.argv[1]), "train", *flags.split(), "--python", sys.executable]
        started = time.perf_counter()
        done = subprocess.run([*ours, "--out", scratch], capture_output=True, check=True,
                              cwd=Path(__file__).parent)
        speed = json.loads(done.stdout)["steps"] / (time.perf_counter() - started)
    cores = len(os.sched_getaffinity(0))
    peer = max(their_speed(side, frames, width, their_steps, threads) for threads in {1, cores})
    print(f"{job}: tapewalk {speed:,.0f} steps/s, Stable-Baselines3 {peer:,.0f}, "
          f"ratio {speed / peer:.2f}", flush=True)


if __name__ == "__main__":
    for each in sys.argv[2:] or JOBS:
        race(each)
