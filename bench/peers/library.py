"""Time the library beside PyTorch and JAX: one training step, and then every op and layer.

usage: library.py BENCHMARKS_PROGRAM
"""

import json
import subprocess
import sys
from pathlib import Path
from typing import Any

HERE = Path(__file__).resolve().parent


def output_of(*command: str | Path) -> Any:
    return json.loads(subprocess.run(command, capture_output=True, check=True).stdout)


def our_microseconds(prefix: str) -> dict[str, float]:
    """By the benchmark's name, without the prefix and the last part, which holds its options."""
    found = output_of(sys.argv[1], f"--benchmark_filter=^{prefix}", "--benchmark_format=json")
    return {
        row["name"].removeprefix(prefix).rsplit("/", 1)[0]: row["real_time"] / 1e3
        for row in found["benchmarks"]
    }


def training_steps() -> None:
    for job in ("64 4 64 64 2", "500 4 32 2", "256 17 256 256 6", "128 784 256 10"):
        ours = our_microseconds(f"mlp_step/{job}")[""]
        peers = output_of(sys.executable, HERE / "mlp_step.py", *job.split())
        ratio = min(peers["jax_us"], peers["torch_us"]) / ours
        print(
            f"step {job}: tapewalk {ours:.1f} us ({peers['flops'] / ours / 1e3:.0f} GFLOP/s), "
            f"JAX {peers['jax_us']:.1f}, PyTorch {peers['torch_us']:.1f}, ratio {ratio:.2f}"
        )


def single_ops() -> None:
    ours, theirs = our_microseconds("op/"), output_of(sys.executable, HERE / "torch_ops.py")
    sides = (16, 200, 1000)
    print("PyTorch's time over ours, forward and backward, on one thread")
    print(f"{'side of the matrix':<20}", *(f"{side:>7}" for side in sides))
    for name in dict.fromkeys(key.split("/")[0] for key in ours):
        keys = [f"{name}/{side}" for side in sides]
        print(f"{name:<20}", *(f"{theirs[key] / ours[key]:7.2f}" for key in keys))


if __name__ == "__main__":
    training_steps()
    single_ops()
