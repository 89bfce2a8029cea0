"""Time `tapewalk reason` beside the same job in PyTorch, and then run its model in PyTorch.

Tapewalk is timed as a whole process, with its files and its page. PyTorch is timed without its
imports. Each figure is the median of the runs, which take turns.
"""

import argparse
import statistics
import sys
import tempfile
import time
from pathlib import Path

import torch
from race import HERE, summary_of
from safetensors.torch import load_file
from torch_reason import GPT, prompts, rewards, sample


def accuracy_in_pytorch(weights: Path) -> float:
    model = GPT()
    model.load_state_dict(load_file(weights))
    return rewards(sample(model, prompts(4000))).mean().item()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary")
    parser.add_argument("--runs", type=int, default=3)
    args = parser.parse_args()
    torch.manual_seed(0)
    ours, theirs = [], []
    with tempfile.TemporaryDirectory() as scratch:
        for seed in range(1000, 1000 + args.runs):
            out, flags = Path(scratch, str(seed)), ["--seed", str(seed)]
            started = time.perf_counter()
            summary = summary_of([args.binary, "reason", *flags, "--json", "--out", out])
            ours.append(time.perf_counter() - started)
            theirs.append(summary_of([sys.executable, HERE / "torch_reason.py", *flags])["seconds"])
        mine, peer = statistics.median(ours), statistics.median(theirs)
        print(f"reason: tapewalk {mine:.2f} s, PyTorch {peer:.2f} s, ratio {peer / mine:.2f}")

        for name, key in (("start", "accuracy_before"), ("model", "accuracy")):
            here, there = summary[key], accuracy_in_pytorch(out / f"{name}.safetensors")
            print(f"{name}.safetensors: accuracy {here:.3f} in Tapewalk, {there:.3f} in PyTorch")
            if abs(here - there) > 4 * (there * (1 - there) * (1 / 1000 + 1 / 4000)) ** 0.5:
                sys.exit("they differ by more than four standard errors")


if __name__ == "__main__":
    main()
