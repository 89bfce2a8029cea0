"""Record ../data/tutorial_run.json and ../data/gymnasium_steps.json.

Run it with the interpreter that bench/peers/setup prints.
"""

import json
from pathlib import Path
from typing import Any

import gymnasium
import numpy as np
import torch

DATA = Path(__file__).resolve().parent.parent / "data"
Json = dict[str, Any]

# Replayed actions drift apart on a balanced pole, so long episodes carry waypoints.
STATE_EVERY = 100

# Per environment: the box from which test states are drawn. It reaches past every limit and wrap.
STATE_BOUNDS: dict[str, list[float] | None] = {
    "CartPole-v1": [2.5, 3.0, 0.22, 3.0],
    "Acrobot-v1": [np.pi, np.pi, 4 * np.pi, 9 * np.pi],
    "Pendulum-v1": [10.0, 8.0],
    "MountainCar-v0": None,
    "MountainCarContinuous-v0": None,
}


def weights_of(net: torch.nn.Module) -> Json:
    return {name: value.tolist() for name, value in net.state_dict().items()}


def tutorial_run(weighting: str) -> Json:
    """200 episodes of CartPole-v1: 4-32-2 tanh, Adam 1e-2, gamma 0.99, one update per episode."""
    torch.manual_seed(0)
    env = gymnasium.make("CartPole-v1")
    env.reset(seed=0)
    net = torch.nn.Sequential(torch.nn.Linear(4, 32), torch.nn.Tanh(), torch.nn.Linear(32, 2))
    adam = torch.optim.Adam(net.parameters(), lr=1e-2)
    run: Json = {"initial_weights": weights_of(net), "episodes": []}
    for _ in range(200):
        observation, over = env.reset()[0], False
        states, actions, log_probs = [], "", []
        while not over:
            if len(actions) % STATE_EVERY == 0:
                states.append([float(x) for x in env.unwrapped.state])
            choice = torch.distributions.Categorical(logits=net(torch.tensor(observation)[None]))
            action = choice.sample()
            log_probs.append(choice.log_prob(action))
            actions += str(action.item())
            observation, _, terminated, truncated, _ = env.step(action.item())
            over = terminated or truncated
        to_go = torch.tensor([sum(0.99**k for k in range(n)) for n in range(len(actions), 0, -1)])
        column = torch.stack(log_probs)  # [T, 1]
        loss = -((column if weighting == "broadcast" else column[:, 0]) * to_go).sum()
        adam.zero_grad()
        loss.backward()
        norm = sum(float(p.grad.square().sum()) for p in net.parameters()) ** 0.5
        adam.step()
        run["episodes"].append(
            {
                "states": states,
                "actions": actions,
                "first_log_prob": log_probs[0].item(),
                "loss": loss.item(),
                "gradient_norm": norm,
            }
        )
    run["final_weights"] = weights_of(net)
    run["mean_return_last_20"] = float(np.mean([len(e["actions"]) for e in run["episodes"][-20:]]))
    run["mean_gradient_norm"] = float(np.mean([e["gradient_norm"] for e in run["episodes"]]))
    return run


def transitions(name: str, rng: np.random.Generator) -> Json:
    env = gymnasium.make(name).unwrapped
    bounds, space = STATE_BOUNDS[name], env.action_space
    rows = []
    for _ in range(150):
        env.reset(seed=0)
        if bounds:
            state = rng.uniform(-1, 1, len(bounds)) * bounds
        else:
            state = np.array([rng.uniform(-1.3, 0.65), rng.uniform(-0.08, 0.08)])
            state = state.clip([-1.2, -0.07], [0.6, 0.07])
        action: Any
        if isinstance(space, gymnasium.spaces.Discrete):
            action = int(rng.integers(space.n))
        else:
            action = (1.5 * rng.uniform(space.low, space.high)).astype(np.float32)
        env.state = state.copy()
        observation, reward, terminated, _, _ = env.step(action)
        rows.append(
            {
                "state": state.tolist(),
                "action": np.asarray(action).tolist(),
                "next_state": [float(x) for x in env.state],
                "observation": observation.tolist(),
                "reward": float(reward),
                "terminated": bool(terminated),
            }
        )
    spec = gymnasium.spec(name)
    return {
        "time_limit": spec.max_episode_steps,
        "reward_threshold": spec.reward_threshold,
        "transitions": rows,
    }


def main() -> None:
    versions = {"torch": torch.__version__, "gymnasium": gymnasium.__version__}
    rng = np.random.default_rng(0)
    files = {
        "tutorial_run.json": {w: tutorial_run(w) for w in ("reward_to_go", "broadcast")},
        "gymnasium_steps.json": {name: transitions(name, rng) for name in STATE_BOUNDS},
    }
    for name, content in files.items():
        text = json.dumps({"versions": versions, **content}, separators=(",", ":"))
        (DATA / name).write_text(text + "\n")


if __name__ == "__main__":
    main()
