"""Time a training step of a GPT, a CNN and an LSTM beside the better of PyTorch and JAX.

usage: layers.py LAYER_STEP_PROGRAM [JOB ...]      a job is such as "gpt width=128 blocks=4"
"""

import json
import os
import subprocess
import sys
from pathlib import Path
from typing import Any

PEER = Path(__file__).resolve().parent / "layer_step.py"
TUNED = ["gpt", "cnn", "lstm", "gpt batch=12 length=64 width=128 blocks=4"]
OTHERS = [
    "gpt batch=6 length=200 width=96 heads=3 blocks=1",
    "gpt batch=50 length=11 tokens=300 width=40 heads=2 blocks=3",
    "cnn batch=20 side=45 first=24 second=40 kernel=3",
    "cnn batch=100 side=32 first=6 second=10 kernel=7",
    "lstm batch=6 length=300 tokens=30 width=50",
    "lstm batch=24 length=20 tokens=200 width=200",
]


def output_on(cores: int, *command: str | Path) -> Any:
    chosen = ",".join(map(str, sorted(os.sched_getaffinity(0))[:cores]))
    done = subprocess.run(["taskset", "-c", chosen, *command], capture_output=True, check=True)
    return json.loads(done.stdout)


def race(program: str, job: str) -> None:
    """On two cores, a peer may use one if that is faster."""
    model, *changes = job.split()
    print(job)
    best = float("inf")
    for cores, forms in ((1, ["composed", "layers"]), (2, ["shards"])):
        sizes = output_on(cores, sys.executable, PEER, model, *changes)
        torch, jax = sizes.pop("torch_ms"), sizes.pop("jax_ms")
        best = min(best, torch, jax)
        for form in forms:
            ours = output_on(cores, program, model, form, *(f"{k}={v}" for k, v in sizes.items()))
            print(
                f"  {form:<8} on {cores}: tapewalk {ours['ms']:.1f} ms, PyTorch {torch:.1f}, "
                f"JAX {jax:.1f}, ratio {best / ours['ms']:.2f}",
                flush=True,
            )


def lengths(program: str) -> None:
    for form in ("composed", "layers"):
        for length in (100, 1000, 10_000):
            sizes = ["batch=8", f"length={length}", "tokens=65", "width=64", "steps=5"]
            ours = output_on(1, program, "lstm", form, *sizes)
            print(f"lstm, {form}, {length} steps: {ours['ms']:.1f} ms, {ours['megabytes']:.0f} MB")


def main() -> None:
    program, *jobs = sys.argv[1:]
    for job in jobs or TUNED + OTHERS:
        race(program, job)
    if not jobs:
        lengths(program)


if __name__ == "__main__":
    main()
