"""Check that policies pass between Tapewalk and PyTorch with Gymnasium, in both directions.

usage: exchange.py TAPEWALK_PROGRAM [ENV...]

Environments that are named are tried with PPO alone.
"""

import json
import statistics
import subprocess
import sys
import tempfile
from typing import Any

import gymnasium
import torch
from safetensors import safe_open
from safetensors.torch import load_file, save_file

ENVIRONMENTS = [
    "CartPole-v1",
    "Acrobot-v1",
    "Pendulum-v1",
    "MountainCar-v0",
    "MountainCarContinuous-v0",
]
EPISODES = 100


def tapewalk(*words: str) -> Any:
    done = subprocess.run([sys.argv[1], *words, "--json"], capture_output=True, check=True)
    return json.loads(done.stdout)


def plain_network(path: str, activation: str) -> torch.nn.Sequential:
    state = load_file(path)
    state.pop("log_std", None)
    layers: list[torch.nn.Module] = []
    while f"{len(layers)}.weight" in state:
        outputs, inputs = state[f"{len(layers)}.weight"].shape
        layers += [
            torch.nn.Linear(inputs, outputs),
            torch.nn.Tanh() if activation == "tanh" else torch.nn.ReLU(),
        ]
    network = torch.nn.Sequential(*layers[:-1])
    network.load_state_dict(state)
    return network


@torch.no_grad()
def play(network: torch.nn.Module, env: gymnasium.Env, seed: int) -> float:
    observation, total, over = env.reset(seed=seed)[0], 0.0, False
    while not over:
        output = network(torch.from_numpy(observation)).numpy()
        if isinstance(env.action_space, gymnasium.spaces.Discrete):
            action = output.argmax()
        else:
            action = output.clip(env.action_space.low, env.action_space.high)
        observation, reward, terminated, truncated, _ = env.step(action)
        total, over = total + float(reward), terminated or truncated
    return total


def agrees(name: str, algo: str, scratch: str) -> bool:
    ours = tapewalk("train", "--env", name, "--algo", algo, "--seed", "1000", "--out", scratch)
    path = f"{scratch}/policy.safetensors"
    activation = safe_open(path, "pt").metadata()["activation"]
    network, env = plain_network(path, activation), gymnasium.make(name)
    returns = [play(network, env, seed) for seed in range(EPISODES)]
    theirs = statistics.mean(returns)
    error = ((statistics.variance(returns) + ours["eval_deviation"] ** 2) / EPISODES) ** 0.5

    save_file(network.state_dict(), f"{scratch}/back.safetensors")
    back = tapewalk(
        "eval",
        f"{scratch}/back.safetensors",
        "--env",
        name,
        "--seed",
        "1000",
        "--activation",
        activation,
    )
    print(
        f"{name} {algo}: Tapewalk {ours['eval_return']:.1f}, Gymnasium {theirs:.1f}, standard "
        f"error of the difference {error:.1f}; back from PyTorch {back['eval_return']:.1f}"
    )
    return bool(
        abs(theirs - ours["eval_return"]) <= 3 * error + 1e-3
        and back["eval_return"] == tapewalk("eval", path, "--seed", "1000")["eval_return"]
    )


def main() -> None:
    torch.set_num_threads(1)
    results = []
    for name in sys.argv[2:] or ENVIRONMENTS:
        for algo in ["ppo"] if sys.argv[2:] else ["reinforce", "a2c", "ppo"]:
            with tempfile.TemporaryDirectory() as scratch:
                results.append(agrees(name, algo, scratch))
    sys.exit(not all(results))


if __name__ == "__main__":
    main()
