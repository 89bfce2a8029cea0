"""Time one call of `predict` against Stable-Baselines3's, on networks of the same size.

usage: predict.py TAPEWALK_PROGRAM

Both run on one thread. A time is the median of 9 rounds that alternate between the two.
"""

import os
import statistics
import subprocess
import sys
import tempfile
import time
import timeit
from pathlib import Path
from typing import Any

import gymnasium
import stable_baselines3
import tapewalk
import torch

# The environment, the algorithm, and the hidden layers that Stable-Baselines3 gives it by default.
JOBS = [
    ("CartPole-v1", "ppo", "64,64", "tanh"),
    ("Pendulum-v1", "ppo", "64,64", "tanh"),
    ("FrozenLake-v1", "ppo", "64,64", "tanh"),
    ("CartPole-v1", "dqn", "64,64", "relu"),
    ("Pendulum-v1", "sac", "256,256", "relu"),
    ("gym:pixels:Pixels-v0", "ppo", "512", "relu"),
]


def microseconds(policy: Any, observation: Any, deterministic: bool) -> float:
    def predict() -> None:
        policy.predict(observation, deterministic=deterministic)

    return 1e6 * timeit.timeit(predict, timer=time.process_time, number=500) / 500


def race(name: str, algo: str, hidden: str, activation: str, folder: str) -> None:
    flags = ["--env", name, "--algo", algo, "--hidden", hidden, "--activation", activation]
    briefly = ["--updates", "1", "--envs", "1", "--eval-episodes", "0", "--out", folder]
    line = [os.path.abspath(sys.argv[1]), "train", *flags, *briefly, "--python", sys.executable]
    subprocess.run(line, capture_output=True, check=True, cwd=Path(__file__).parent)
    env = gymnasium.make(name.removeprefix("gym:"))
    kind = "CnnPolicy" if "Pixels" in name else "MlpPolicy"
    policies = tapewalk.load(folder), getattr(stable_baselines3, algo.upper())(kind, env)
    seen = env.reset(seed=0)[0]
    for deterministic in (True, False):
        rounds = [[microseconds(each, seen, deterministic) for each in policies] for _ in range(9)]
        ours, theirs = (statistics.median(each[side] for each in rounds) for side in (0, 1))
        print(
            f"{name} {algo} {hidden}, {'most likely' if deterministic else 'sampled'}: tapewalk "
            f"{ours:.1f} us, Stable-Baselines3 {theirs:.1f} us, ratio {theirs / ours:.1f}"
        )


if __name__ == "__main__":
    torch.set_num_threads(1)
    for job in JOBS:
        with tempfile.TemporaryDirectory() as scratch:
            race(*job, scratch)
