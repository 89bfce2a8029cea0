"""The flags of `tapewalk train` that the peers understand."""

import argparse


def widths(text: str) -> list[int]:
    return [int(width) for width in text.split(",")]


def parse_job(description: str | None, steps: int, *more_environments: str) -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=description, allow_abbrev=False)
    environments = ["CartPole-v1", "Pendulum-v1", *more_environments]
    parser.add_argument("--env", choices=environments, default="CartPole-v1")
    parser.add_argument("--algo", choices=["reinforce", "ppo"], default="reinforce")
    parser.add_argument("--activation", choices=["tanh", "relu"], default="tanh")
    parser.add_argument("--hidden", type=widths, default=[32])
    parser.add_argument("--batch-episodes", type=int, default=1)
    numbers = dict(steps=steps, seed=0, seeds=1, envs=4, rollout=128, epochs=4, minibatch=128)
    for name, default in numbers.items():
        parser.add_argument(f"--{name}", type=int, default=default)
    parser.add_argument("--lr", type=float, default=1e-3)
    parser.add_argument("--gamma", type=float, default=0.99)
    args, _ = parser.parse_known_args()
    if args.algo == "reinforce" and args.env != "CartPole-v1":
        parser.error("the peers run REINFORCE on CartPole-v1 only")
    return args
