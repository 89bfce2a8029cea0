"""Record ../data/updates.json: three updates of each algorithm, written out in PyTorch.

The batches are made up. Run it with the interpreter that bench/peers/setup prints.
"""

import json
import math
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.distributions import Categorical, Normal

Json = dict[str, Any]
NONE, TERMINATED, TRUNCATED, PAUSED = range(4)
ROWS, LOW, HIGH, COUNTS = 40, [0.0, -3.0], [10.0, -1.0], [3, 2]
BITS = 2**64 - 1

EVERYTHING = dict(
    hidden=5, steps=200, anneal=True, lr=0.02, gamma=0.9, entropy_bonus=0.05, max_gradient_norm=0.4,
    normalize_observations=True, normalize_rewards=True, normalize_actions=True, log_std=-0.5,
)
CRITIC = dict(EVERYTHING, critic_lr=0.03, **{"lambda": 0.8})
ROLLOUTS = dict(CRITIC, envs=2, rollout=ROWS // 2)
PPO = dict(ROLLOUTS, algo="ppo", epochs=3, minibatch=16, clip=0.05, normalize_advantages=True)
CASES: list[tuple[str, Json]] = [
    ("choice", dict(CRITIC, algo="reinforce", baseline="value", critic_steps=3, batch_episodes=8,
                    discount_steps=True, normalize_advantages=True)),
    ("choice", dict(ROLLOUTS, algo="a2c", normalize_advantages=True, optimizer="rmsprop")),
    ("numbers", dict(ROLLOUTS, algo="a2c", normalize_advantages="running", optimizer="sgd",
                     momentum=0.5)),
    ("choice", PPO),
    ("numbers", dict(PPO, anneal="all")),
    ("masked", dict(PPO, normalize_advantages="running", target_kl=0.001)),
    ("numbers", dict(EVERYTHING, algo="grpo", groups=2, group_size=4, epochs=2, minibatches=3,
                     clip=0.05, baseline="mean", divide_by_std=True, divide_by_length=True)),
    ("masked", dict(EVERYTHING, algo="grpo", groups=2, group_size=4, epochs=2, minibatches=1,
                    clip=0.05, baseline="leave-one-out", divide_by_std=False)),
    ("masked", dict(PPO, network="lstm")),
    ("numbers", dict(ROLLOUTS, algo="a2c", network="lstm", normalize_advantages=True)),
    ("choice", dict(CRITIC, algo="reinforce", network="lstm", baseline="value", batch_episodes=8,
                    normalize_advantages=True)),
]


def split_mix(counter: int) -> tuple[int, int]:
    z = counter = (counter + 0x9E3779B97F4A7C15) & BITS
    z = (z ^ z >> 30) * 0xBF58476D1CE4E5B9 & BITS
    z = (z ^ z >> 27) * 0x94D049BB133111EB & BITS
    return counter, z ^ z >> 31


class Order:
    """The minibatches that base/random.hpp gives for one purpose of seed 0."""

    def __init__(self, purpose: int) -> None:
        seed = split_mix(purpose)[1]
        for word in self.words(0):
            seed = split_mix(seed ^ word)[1]
        self.state = self.words(seed)

    @staticmethod
    def words(seed: int) -> list[int]:
        return [split_mix(seed + i * 0x9E3779B97F4A7C15 & BITS)[1] for i in range(4)]

    def uniform(self) -> float:
        a, b, c, d = self.state
        total = a + d & BITS
        result = ((total << 23 | total >> 41) + a) & BITS
        c, d = c ^ a, d ^ b
        self.state = [a ^ d, b ^ c, c ^ (b << 17 & BITS), (d << 45 | d >> 19) & BITS]
        return (result >> 11) * 2.0**-53

    def shuffled(self, count: int) -> list[int]:
        rows = list(range(count))
        for left in range(count, 1, -1):
            other = int(self.uniform() * left)
            rows[left - 1], rows[other] = rows[other], rows[left - 1]
        return rows


class Run:
    def __init__(self, space: str, settings: Json) -> None:
        self.space, self.s = space, defaultdict(float, settings)
        outputs = {"choice": 3, "numbers": 2, "masked": sum(COUNTS)}[space]
        self.policy, self.critic = self.network(outputs), self.network(1)
        self.radius = (torch.tensor(HIGH) - torch.tensor(LOW)) / 2
        if space == "numbers":
            self.policy.register_parameter("log_std", nn.Parameter(-0.5 + self.radius.log()))
        self.actor, self.fitter = map(self.optimizer, (self.policy, self.critic))
        self.fading = 1.0
        self.orders = Order(2), Order(3)
        self.seen, self.counts, self.centred = torch.zeros(0, 3), torch.zeros(0), torch.zeros(0)
        self.discounted, self.all_discounted = np.zeros(int(self.s["envs"] or 1)), np.zeros(0)
        self.logged: dict[str, list[tuple[float, int]]] = defaultdict(list)

    def network(self, outputs: int) -> nn.Sequential:
        return nn.Sequential(nn.Linear(3, 5), nn.Tanh(), nn.Linear(5, outputs))

    def optimizer(self, network: nn.Module) -> torch.optim.Optimizer:
        if self.s["optimizer"] == "sgd":
            return torch.optim.SGD(network.parameters(), momentum=self.s["momentum"])
        kind = torch.optim.RMSprop if self.s["optimizer"] == "rmsprop" else torch.optim.Adam
        return kind(network.parameters())

    def weights(self) -> Json:
        networks = {"policy": self.policy, "critic": self.critic}
        return {f"{name}.{key}": plain(value) for name, network in networks.items()
                for key, value in network.state_dict().items()
                if name == "policy" or self.s["critic_lr"]}

    def standard(self, x: Tensor) -> Tensor:
        if not len(self.seen):
            return x
        mean = self.counts @ self.seen / self.counts.sum()
        return (x - mean) / (self.counts @ (self.seen - mean) ** 2 / self.counts.sum()).sqrt()

    def apply(self, network: nn.Sequential, batch: Json, column: str = "observations") -> Tensor:
        return network(self.standard(batch[column]))

    def minibatches(self, order: Order, batch: Json, size: int) -> Sequence[Tensor]:
        return torch.tensor(order.shuffled(ROWS)).split(size)

    def distributions(self, batch: Json, rows: Any) -> list[Any]:
        y = self.apply(self.policy, batch)[rows]
        if self.space == "numbers":
            means = torch.tensor(LOW) + self.radius * (1 + y)
            return [Normal(means[:, i], self.policy.log_std[i].exp()) for i in range(2)]
        if self.space == "choice":
            return [Categorical(logits=y)]
        y = y.masked_fill(batch["masks"][rows] == 0, -math.inf)
        return [Categorical(logits=part) for part in y.split(COUNTS, 1)]

    def score(self, batch: Json, rows: Any) -> tuple[Tensor, Tensor]:
        each, actions = self.distributions(batch, rows), batch["actions"][rows]
        log_probs = [d.log_prob(actions[:, i]) for i, d in enumerate(each)]
        return torch.stack(log_probs).sum(0), torch.stack([d.entropy() for d in each]).sum(0)

    def play(self) -> Json:
        endings = [NONE] * ROWS
        for i, last in enumerate([2, 9, 10, 15, 19, 26, 33, 39]):
            paused = self.s["envs"] and last in (19, 39)
            endings[last] = PAUSED if paused else TRUNCATED if i % 3 == 1 else TERMINATED
        states = (torch.randn(2, ROWS, 3) * torch.tensor([1, 3, 0.2]) + 1).round(decimals=3)
        follows = torch.tensor(endings)[:, None] == NONE
        rewards = torch.randn(ROWS).round(decimals=3)
        rewards[10] = 30  # Rare and large.
        masks = (torch.rand(ROWS, sum(COUNTS)) < 0.7).float()
        masks[:, [0, -1]] = 1
        batch: Json = dict(observations=states[0], rewards=rewards, masks=masks, endings=endings,
                           next_observations=torch.where(follows, states[0].roll(-1, 0), states[1]))
        actions = [d.sample() for d in self.distributions(batch, slice(None))]
        return dict(batch, actions=torch.stack(actions, 1).float().round(decimals=3))

    def scaled_rewards(self, batch: Json) -> Tensor:
        for t in range(ROWS):
            env = t * len(self.discounted) // ROWS
            so_far = self.s["gamma"] * self.discounted[env] + batch["rewards"][t].item()
            self.all_discounted = np.append(self.all_discounted, so_far)
            self.discounted[env] = so_far if batch["endings"][t] in (NONE, PAUSED) else 0
        return batch["rewards"] / self.all_discounted.std()

    def step(self, optimizer: torch.optim.Optimizer, loss: Tensor) -> float:
        optimizer.zero_grad()
        loss.backward()
        parameters = optimizer.param_groups[0]["params"]
        norm = nn.utils.clip_grad_norm_(parameters, self.s["max_gradient_norm"]).item()
        optimizer.step()
        return norm

    def log(self, rows: int, **values: Any) -> None:
        for name, value in values.items():
            self.logged[name].append((torch.as_tensor(value).float().mean().item(), rows))

    def advantages(self, batch: Json, episodes: list[range]) -> tuple[Tensor, Tensor]:
        """And the critic's targets."""
        s, rewards, endings = self.s, self.scaled_rewards(batch), torch.tensor(batch["endings"])
        returns = sums(rewards, episodes, s["gamma"])
        if s["algo"] == "grpo":
            totals = returns[[e[0] for e in episodes]].view(-1, s["group_size"])
            others = (totals.sum(1, keepdim=True) - totals) / (s["group_size"] - 1)
            weights = totals - (totals.mean(1, keepdim=True) if s["baseline"] == "mean" else others)
            weights = weights / totals.std(1, keepdim=True) if s["divide_by_std"] else weights
            lengths = torch.tensor([len(e) for e in episodes])
            weights = weights.flatten() / (lengths if s["divide_by_length"] else 1)
            return weights.repeat_interleave(lengths), returns
        values, goes_on = self.apply(self.critic, batch)[:, 0], endings == NONE
        goes_on = endings != TERMINATED if s["envs"] else goes_on
        next_values = self.apply(self.critic, batch, "next_observations")[:, 0]
        errors = rewards + s["gamma"] * goes_on * next_values - values
        weights = sums(errors, episodes, s["gamma"] * s["lambda"])
        targets = weights + values if s["envs"] else returns
        self.log(1, explained_variance=1 - (targets - values).var() / targets.var())
        weights = weights - weights.mean()
        if s["normalize_advantages"] is True:
            weights = weights / weights.std(correction=0)
        else:
            self.centred = torch.cat([self.centred, weights])
            weights = weights / self.centred.std(correction=0)
        if s["discount_steps"]:
            weights = weights * torch.cat([s["gamma"] ** torch.arange(len(e)) for e in episodes])
        return weights, targets

    def improve_policy(self, batch: Json, advantages: Tensor, episodes: int) -> None:
        s, old = self.s, self.score(batch, slice(None))[0].detach()
        size = s["minibatch"] or math.ceil(ROWS / (s["minibatches"] or 1))
        for _ in range(int(s["epochs"] or 1)):
            for rows in self.minibatches(self.orders[0], batch, size):
                log_prob, entropy = self.score(batch, rows)
                gain, ratio = log_prob * advantages[rows], (log_prob - old[rows]).exp()
                kl = ratio - 1 - ratio.log()
                if s["clip"]:
                    clipped = ratio.clamp(1 - s["clip"], 1 + s["clip"])
                    gain = torch.min(ratio * advantages[rows], clipped * advantages[rows])
                    self.log(len(rows), kl=kl, clip_fraction=(ratio - 1).abs() > s["clip"])
                loss = -(gain + self.fading * s["entropy_bonus"] * entropy).mean()
                loss = loss if s["envs"] else loss * ROWS / episodes
                self.log(len(rows), policy_loss=loss, entropy=entropy)
                if 0 < 1.5 * s["target_kl"] < kl.mean():
                    return
                self.log(1, gradient_norm=self.step(self.actor, loss))

    def update(self, batch: Json, number: int) -> Json:
        s = self.s
        self.logged.clear()
        for optimizer, rate in (self.actor, s["lr"]), (self.fitter, s["critic_lr"]):
            optimizer.param_groups[0]["lr"] = rate * (1 - number * ROWS / s["steps"])
        self.fading = 1 - number * ROWS / s["steps"] * (s["anneal"] == "all")
        self.log(1, learning_rate=self.actor.param_groups[0]["lr"])
        episodes = episodes_of(batch)
        with torch.no_grad():
            advantages, targets = self.advantages(batch, episodes)
        self.improve_policy(batch, advantages, len(episodes))
        for _ in range(int(s["critic_steps"] or s["epochs"] or 1) if s["critic_lr"] else 0):
            for rows in self.minibatches(self.orders[1], batch, s["minibatch"] or ROWS):
                values = self.apply(self.critic, batch)[rows, 0]
                loss = nn.functional.mse_loss(values, targets[rows])
                self.log(len(rows), value_loss=loss)
                self.step(self.fitter, loss)
        self.seen = torch.cat([self.seen, batch["observations"]])
        weight = math.ceil(ROWS * self.fading**4) / ROWS
        self.counts = torch.cat([self.counts, torch.full((ROWS,), weight)])
        means = {name: np.average([v for v, _ in each], weights=[w for _, w in each])
                 for name, each in self.logged.items()}
        stored = {key: plain(value) for key, value in batch.items() if key != "endings"}
        return dict(stored, endings=batch["endings"], metrics=means,
                    gradient_steps=len(self.logged["gradient_norm"]))


class Remembering(Run):
    """The same with an LSTM in each network, which reads the batch one row at a time."""

    def __init__(self, space: str, settings: Json) -> None:
        super().__init__(space, settings)
        self.first_states = {net: torch.zeros(2, 10) for net in (self.policy, self.critic)}

    def network(self, outputs: int) -> nn.Sequential:
        return nn.Sequential(nn.LSTMCell(3, 5), nn.Linear(5, outputs))

    def step_cell(self, network: nn.Sequential, x: Tensor, state: Tensor) -> Tensor:
        return torch.cat(network[0](self.standard(x), state.split(5)))

    def states(self, network: nn.Sequential, batch: Json) -> Tensor:
        after: list[Tensor] = []
        for t, x in enumerate(batch["observations"]):
            if t % (ROWS // 2) == 0 and self.s["envs"]:
                state = self.first_states[network][t // (ROWS // 2)]
            else:
                state = after[-1] if t and batch["endings"][t - 1] == NONE else torch.zeros(10)
            after.append(self.step_cell(network, x, state))
        return torch.stack(after)

    def apply(self, network: nn.Sequential, batch: Json, column: str = "observations") -> Tensor:
        states = self.states(network, batch)
        if column == "next_observations":
            pairs = zip(batch[column], states)
            states = torch.stack([self.step_cell(network, x, state) for x, state in pairs])
        return network[1](states[:, :5])

    def minibatches(self, order: Order, batch: Json, size: int) -> Sequence[Tensor]:
        episodes, count = episodes_of(batch), math.ceil(ROWS / size)
        parts: dict[int, list[int]] = defaultdict(list)
        for i in order.shuffled(len(episodes)):
            parts[sum(map(len, parts.values())) * count // ROWS] += episodes[i]
        return [torch.tensor(rows) for rows in parts.values()]

    def update(self, batch: Json, number: int) -> Json:
        last = {net: self.states(net, batch)[[ROWS // 2 - 1, -1]].detach()
                for net in self.first_states}
        result = dict(super().update(batch, number), states=plain(self.first_states[self.policy]))
        self.first_states = last
        return result


def episodes_of(batch: Json) -> list[range]:
    ends = [t + 1 for t in range(ROWS) if batch["endings"][t] != NONE]
    return [range(first, end) for first, end in zip([0] + ends, ends)]


def sums(terms: Tensor, episodes: list[range], decay: float) -> Tensor:
    return torch.tensor([sum(decay ** (k - t) * terms[k].item() for k in range(t, e.stop))
                         for e in episodes for t in e])


def plain(x: Tensor) -> Json:
    return {"shape": list(x.shape), "values": [float(f"{v:.7g}") for v in x.flatten().tolist()]}


def record(space: str, settings: Json) -> Json:
    run = (Remembering if settings.get("network") == "lstm" else Run)(space, settings)
    first = run.weights()
    updates = [run.update(run.play(), number) for number in range(3)]
    choices = {key: str(value).lower() for key, value in settings.items()}
    return dict(space=space, settings=choices, first=first, updates=updates, last=run.weights())


if __name__ == "__main__":
    torch.manual_seed(0)
    cases = [record(space, settings) for space, settings in CASES]
    path = Path(__file__).resolve().parent.parent / "data" / "updates.json"
    path.write_text(json.dumps(cases, separators=(",", ":")) + "\n")
