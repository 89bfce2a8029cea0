"""What a Python user runs today: a PyTorch + Gymnasium REINFORCE loop, or Stable-Baselines3's PPO.

Takes the flags of `tapewalk train` and prints one JSON line. Imports are not timed.
"""

import argparse
import json
import time

import gymnasium
import torch
from stable_baselines3 import PPO
from stable_baselines3.common.env_util import make_vec_env

from job import parse_job


def reinforce(args: argparse.Namespace, activation: type[torch.nn.Module]) -> tuple[int, float]:
    env = gymnasium.make(args.env)
    env.reset(seed=args.seed)
    sizes = [env.observation_space.shape[0], *args.hidden]
    layers = [
        layer for pair in zip(sizes, sizes[1:]) for layer in (torch.nn.Linear(*pair), activation())
    ]
    policy = torch.nn.Sequential(*layers, torch.nn.Linear(sizes[-1], env.action_space.n))
    optimizer = torch.optim.Adam(policy.parameters(), lr=args.lr)
    steps, started = 0, time.perf_counter()
    while steps < args.steps:
        observation, done, log_probs, to_go = env.reset()[0], False, [], []
        while not done:
            choice = torch.distributions.Categorical(logits=policy(torch.from_numpy(observation)))
            action = choice.sample()
            observation, reward, terminated, truncated, _ = env.step(action.item())
            done = terminated or truncated
            log_probs.append(choice.log_prob(action))
            to_go.append(reward)
        for t in range(len(to_go) - 2, -1, -1):
            to_go[t] += args.gamma * to_go[t + 1]
        optimizer.zero_grad()
        (-torch.stack(log_probs) @ torch.tensor(to_go)).backward()
        optimizer.step()
        steps += len(to_go)
    return steps, time.perf_counter() - started


def ppo(args: argparse.Namespace, activation: type[torch.nn.Module]) -> tuple[int, float]:
    model = PPO(
        "MlpPolicy",
        make_vec_env(args.env, args.envs),
        learning_rate=args.lr,
        n_steps=args.rollout,
        batch_size=args.minibatch,
        n_epochs=args.epochs,
        gamma=args.gamma,
        seed=args.seed,
        policy_kwargs={"net_arch": args.hidden, "activation_fn": activation},
    )
    started = time.perf_counter()
    model.learn(args.steps)
    return model.num_timesteps, time.perf_counter() - started


def main() -> None:
    args = parse_job(__doc__, 20000, "LunarLander-v3", "HalfCheetah-v5")
    torch.manual_seed(args.seed)
    torch.set_num_threads(1)  # Networks this small gain nothing from more.
    train = reinforce if args.algo == "reinforce" else ppo
    steps, seconds = train(args, torch.nn.Tanh if args.activation == "tanh" else torch.nn.ReLU)
    print(json.dumps({"steps": steps, "seconds": seconds, "steps_per_second": steps / seconds}))


if __name__ == "__main__":
    main()
