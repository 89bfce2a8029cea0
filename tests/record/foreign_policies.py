"""Records tests/data/foreign: policies as Stable-Baselines3 and CleanRL name their tensors.

Each file's metadata has one observation, and what the policy gives for it.
"""

import json
from collections.abc import Callable
from pathlib import Path

import torch
from safetensors.torch import save_file
from stable_baselines3 import PPO
from torch import Tensor, nn

DATA = Path(__file__).parent.parent / "data" / "foreign"


def record(name: str, module: nn.Module, act: Callable[[Tensor], Tensor], inputs: int) -> None:
    with torch.no_grad():
        for parameter in module.parameters():
            parameter.normal_(std=0.5)
        observation = torch.randn(1, inputs)
        known = {"observation": observation[0].tolist(), "outputs": act(observation)[0].tolist()}
    save_file(module.state_dict(), DATA / f"{name}.safetensors", {"known": json.dumps(known)})


def sb3(name: str, env: str, inputs: int, widths: list[int]) -> None:
    policy = PPO("MlpPolicy", env, policy_kwargs={"net_arch": widths}).policy
    record(name, policy, lambda x: policy.action_net(policy.mlp_extractor(x)[0]), inputs)


def mlp(inputs: int, outputs: int) -> nn.Module:
    return nn.Sequential(nn.Linear(inputs, 5), nn.Tanh(), nn.Linear(5, outputs))


def main() -> None:
    torch.manual_seed(0)
    sb3("sb3-choices", "CartPole-v1", 4, [5, 3])
    sb3("sb3-numbers", "Pendulum-v1", 3, [5])
    sb3("sb3-linear", "CartPole-v1", 4, [])

    # The members of the Agent in CleanRL's ppo.py, and in its ppo_continuous_action.py.
    agent = nn.ModuleDict({"critic": mlp(4, 1), "actor": mlp(4, 2)})
    record("cleanrl-choices", agent, agent["actor"], 4)
    agent = nn.ModuleDict({"critic": mlp(3, 1), "actor_mean": mlp(3, 1)})
    agent.actor_logstd = nn.Parameter(torch.zeros(1, 1))
    record("cleanrl-numbers", agent, agent["actor_mean"], 3)


if __name__ == "__main__":
    main()
