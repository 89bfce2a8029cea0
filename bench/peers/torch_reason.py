"""The job of `tapewalk reason`, in PyTorch: imitation and then GRPO, on the sum of six digits.

Prints one JSON line. The model has Tapewalk's names, so it loads a run's model.safetensors.
"""

import argparse
import json
import time

import torch
from torch import Tensor, nn
from torch.nn import functional as F

BASE, DIGITS = 5, 6
EQUALS, ANSWER, STOP = BASE, BASE + 1, BASE + 2
ALPHABET = "01234=>."
PROMPT, REPLY = DIGITS + 1, DIGITS + 3


class Attention(nn.MultiheadAttention):
    def mix(self, x: Tensor, past: list[Tensor]) -> Tensor:
        """`past` is empty, or holds the keys and values of the earlier tokens; it is updated."""
        qkv = F.linear(x, self.in_proj_weight, self.in_proj_bias)
        q, k, v = qkv.unflatten(-1, (3, self.num_heads, -1)).permute(2, 0, 3, 1, 4)
        first = not past
        past[:] = (k, v) if first else (torch.cat([past[0], k], 2), torch.cat([past[1], v], 2))
        mixed = F.scaled_dot_product_attention(q, past[0], past[1], is_causal=first)
        return self.out_proj(mixed.transpose(1, 2).flatten(2))


class Block(nn.Module):
    def __init__(self, width: int, heads: int) -> None:
        super().__init__()
        self.norm1, self.norm2 = nn.LayerNorm(width), nn.LayerNorm(width)
        self.attention = Attention(width, heads)
        self.up, self.down = nn.Linear(width, 4 * width), nn.Linear(4 * width, width)
        # Drawn as for two Linear layers, which is how Tapewalk starts them.
        self.attention.load_state_dict(
            nn.Linear(width, 3 * width).state_dict(prefix="in_proj_")
            | nn.Linear(width, width).state_dict(prefix="out_proj.")
        )

    def forward(self, x: Tensor, past: list[Tensor]) -> Tensor:
        x = x + self.attention.mix(self.norm1(x), past)
        return x + self.down(F.gelu(self.up(self.norm2(x))))


class GPT(nn.Module):
    def __init__(self, width: int = 64, heads: int = 4, blocks: int = 2) -> None:
        super().__init__()
        self.tokens = nn.Embedding(len(ALPHABET), width)
        self.places = nn.Embedding(PROMPT + REPLY, width)
        self.blocks = nn.ModuleList(Block(width, heads) for _ in range(blocks))
        self.norm, self.head = nn.LayerNorm(width), nn.Linear(width, len(ALPHABET))

    def forward(self, tokens: Tensor, pasts: list[list[Tensor]], start: int = 0) -> Tensor:
        x = self.tokens(tokens) + self.places.weight[start:start + tokens.shape[1]]
        for block, past in zip(self.blocks, pasts):
            x = block(x, past)
        return self.head(self.norm(x))


def prompts(count: int) -> Tensor:
    return F.pad(torch.randint(BASE, (count, DIGITS)), (0, 1), value=EQUALS)


def examples(count: int) -> Tensor:
    asked = prompts(count)
    sums = asked[:, :DIGITS].cumsum(1) % BASE
    answer = F.pad(F.pad(sums[:, -1:], (1, 0), value=ANSWER), (0, 1), value=STOP)
    worked, direct = torch.cat([sums, answer], 1), F.pad(answer, (0, DIGITS), value=STOP)
    return torch.cat([asked, torch.where(torch.rand(count, 1) < 0.25, worked, direct)], 1)


def spoken(texts: Tensor) -> Tensor:
    """Which of the reply's places lie up to its first stop."""
    stops = texts[:, PROMPT:] == STOP
    return stops.cumsum(1) - stops.long() == 0


def log_probs(model: GPT, texts: Tensor) -> Tensor:
    logits = model(texts[:, :-1], [[] for _ in model.blocks])[:, PROMPT - 1:]
    return logits.log_softmax(-1).gather(2, texts[:, PROMPT:, None])[..., 0] * spoken(texts)


@torch.no_grad()
def sample(model: GPT, texts: Tensor) -> Tensor:
    pasts: list[list[Tensor]] = [[] for _ in model.blocks]
    fresh = texts
    for _ in range(REPLY):
        logits = model(fresh, pasts, texts.shape[1] - fresh.shape[1])[:, -1]
        fresh = torch.multinomial(logits.softmax(-1), 1)
        texts = torch.cat([texts, fresh], 1)
    return texts


def rewards(texts: Tensor) -> Tensor:
    """1 if the reply ends in the answer mark, the right digit and a stop."""
    end = PROMPT - 1 + spoken(texts).sum(1, keepdim=True)
    mark, digit, stop = texts.gather(1, end + torch.tensor([-2, -1, 0])).T
    return ((mark == ANSWER) & (digit == texts[:, :DIGITS].sum(1) % BASE) & (stop == STOP)).float()


def descend(model: GPT, adam: torch.optim.Adam, loss: Tensor) -> None:
    adam.zero_grad()
    loss.backward()
    nn.utils.clip_grad_norm_(model.parameters(), 1)
    adam.step()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    sizes = dict(seed=0, imitation_steps=600, batch=64, grpo_steps=60, prompts=16, group_size=8)
    for name, default in sizes.items():
        parser.add_argument(f"--{name.replace('_', '-')}", type=int, default=default)
    args = parser.parse_args()
    torch.manual_seed(args.seed)
    model = GPT()
    torch.optim.Adam(model.parameters())  # The first optimizer imports for a second or two.
    started = time.perf_counter()

    adam = torch.optim.Adam(model.parameters(), 2e-3, fused=True)
    for _ in range(args.imitation_steps):
        descend(model, adam, -log_probs(model, examples(args.batch)).sum() / args.batch)
    before = rewards(sample(model, prompts(1000))).mean().item()

    adam = torch.optim.Adam(model.parameters(), 5e-4, fused=True)
    for _ in range(args.grpo_steps):
        texts = sample(model, prompts(args.prompts).repeat_interleave(args.group_size, 0))
        scores = rewards(texts).view(args.prompts, args.group_size)
        advantages = (scores - scores.mean(1, keepdim=True)) / (scores.std(1, keepdim=True) + 1e-4)
        descend(model, adam, -(log_probs(model, texts).sum(1) * advantages.flatten()).mean())
    after = rewards(sample(model, prompts(1000))).mean().item()
    seconds = time.perf_counter() - started
    print(json.dumps({"accuracy_before": before, "accuracy": after, "seconds": seconds}))


if __name__ == "__main__":
    main()
