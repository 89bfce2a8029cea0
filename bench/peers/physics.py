"""Time PPO on the lander and on MuJoCo beside Stable-Baselines3, on an idle machine.

usage: physics.py TAPEWALK_PROGRAM [JOB...], with the interpreter that setup-physics prints.

Tapewalk is timed as a whole process, with its files and the start of Python, but without an
evaluation. Stable-Baselines3 is timed without imports, for fewer steps.
"""

import json
import multiprocessing
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import gymnasium

HERE = Path(__file__).resolve().parent

# The environment, the settings of both, and the steps of Tapewalk and of Stable-Baselines3.
JOBS = {
    "lander": ("LunarLander-v3", "16 256 256 4", 500_000, 16_384),
    "lander-hugging-face": ("LunarLander-v3", "16 1024 64 4", 500_000, 16_384),
    "cheetah": ("gym:HalfCheetah-v5", "8 256 64 10", 300_000, 8_192),
}
BARE_STEPS = 40_000


def bare_seconds(name: str) -> float:
    env = gymnasium.make(name)
    env.reset(seed=0)
    env.action_space.seed(0)
    actions = [env.action_space.sample() for _ in range(1000)]
    started = time.perf_counter()
    for step in range(BARE_STEPS):
        if any(env.step(actions[step % 1000])[2:4]):
            env.reset()
    return time.perf_counter() - started


def bare_speed(name: str) -> float:
    """Steps a second of a process on each core that does nothing else."""
    cores = len(os.sched_getaffinity(0))
    with multiprocessing.Pool(cores) as pool:
        return sum(BARE_STEPS / seconds for seconds in pool.map(bare_seconds, [name] * cores))


def race(job: str) -> None:
    env, sizes, our_steps, their_steps = JOBS[job]
    flags = "--algo ppo --hidden 64,64 --envs {} --rollout {} --minibatch {} --epochs {}"
    common = [*flags.format(*sizes.split()).split(), "--activation", "tanh"]
    with tempfile.TemporaryDirectory() as scratch:
        ours = [sys.argv[1], "train", *common, "--env", env, "--steps", str(our_steps), "--json"]
        ours += ["--python", sys.executable, "--eval-episodes", "0", "--out", scratch]
        started = time.perf_counter()
        summary = json.loads(subprocess.run(ours, capture_output=True, check=True).stdout)
        speed = summary["steps"] / (time.perf_counter() - started)

    name = env.removeprefix("gym:")
    theirs = [sys.executable, str(HERE / "torch_train.py"), *common, "--env", name]
    done = subprocess.run([*theirs, "--steps", str(their_steps)], capture_output=True, check=True)
    peer = json.loads(done.stdout.splitlines()[-1])["steps_per_second"]
    print(
        f"{job}: tapewalk {speed:,.0f} steps/s ({summary['steps_per_second']:,.0f} once started), "
        f"Stable-Baselines3 {peer:,.0f}, ratio {speed / peer:.1f}"
    )
    if name != env:
        bare = bare_speed(name)
        print(f"  bare stepping {bare:,.0f} steps/s, of which tapewalk has {speed / bare:.0%}")


if __name__ == "__main__":
    for each in sys.argv[2:] or JOBS:
        race(each)
