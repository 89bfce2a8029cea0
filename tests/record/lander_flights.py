"""Record ../data/lander_flights.json: whole episodes of Gymnasium's own lunar landers.

Run it with the interpreter that bench/peers/setup-physics prints.
"""

import json
from pathlib import Path
from typing import Any

import gymnasium
import numpy as np
from gymnasium.envs.box2d.lunar_lander import heuristic

DATA = Path(__file__).resolve().parent.parent / "data"
WORD = 2**64


def rotate(word: int, bits: int) -> int:
    return (word << bits | word >> (64 - bits)) % WORD


class OurRandom:
    """base/random.hpp with NumPy's names, so that both landers draw the same numbers."""

    def __init__(self, seed: int) -> None:
        self.state = []
        for i in range(1, 5):
            z = (seed + i * 0x9E3779B97F4A7C15) % WORD
            z = (z ^ z >> 30) * 0xBF58476D1CE4E5B9 % WORD
            z = (z ^ z >> 27) * 0x94D049BB133111EB % WORD
            self.state.append(z ^ z >> 31)

    def uniform(self, low: float, high: float, size: Any = None) -> Any:
        if size:
            return np.array([self.uniform(low, high) for _ in range(size[0])])
        a, b, c, d = self.state
        bits = (rotate((a + d) % WORD, 23) + a) % WORD
        self.state = [a ^ d ^ b, b ^ c ^ a, c ^ a ^ (b << 17) % WORD, rotate(d ^ b, 45)]
        return low + (high - low) * ((bits >> 11) * 2.0**-53)

    def integers(self, low: int, high: int) -> int:
        return low + int(self.uniform(0, high - low))


def flight(name: str, options: dict[str, Any], seed: int, pilot: str) -> dict[str, Any]:
    """Every action, and every fifth observation and reward until the first touch."""
    env: Any = gymnasium.make(name, **options)
    env.unwrapped.np_random = OurRandom(seed)
    env.action_space.seed(seed)
    observation, _ = env.reset()
    actions: list[Any] = []
    moments = [[0, 0.0, *observation.tolist()]]
    total, is_flying, is_over = 0.0, True, False
    while not is_over:
        if pilot == "random":
            action = env.action_space.sample()
        else:
            action = heuristic(env, observation)
        action = np.round(action * np.float32(64)) / 64 if env.unwrapped.continuous else int(action)
        observation, reward, terminated, truncated, _ = env.step(action)
        is_over = terminated or truncated
        is_flying = is_flying and not observation[6:].any() and not is_over
        actions.append(np.ravel(action).tolist())
        total += reward
        if is_flying and len(actions) % 5 == 0:
            moments.append([len(actions), reward, *observation.tolist()])
    return {
        "env": name,
        "options": {key: json.dumps(value) for key, value in options.items()},
        "seed": seed,
        "actions": actions,
        "moments": [[round(number, 6) for number in row] for row in moments],
        "return": total,
        "last_reward": reward,
    }


def main() -> None:
    weathers: list[dict[str, Any]] = [
        {},
        {"gravity": -5, "enable_wind": True, "wind_power": 10, "turbulence_power": 1},
    ]
    flights = [
        flight(name, options, 10 * number + index, pilot)
        for number, name in enumerate(["LunarLander-v3", "LunarLanderContinuous-v3"])
        for index, (options, pilot) in enumerate(
            (options, pilot) for options in weathers for pilot in ("random", "heuristic")
        )
    ]
    content = {"versions": {"gymnasium": gymnasium.__version__}, "flights": flights}
    (DATA / "lander_flights.json").write_text(json.dumps(content, separators=(",", ":")) + "\n")


if __name__ == "__main__":
    main()
