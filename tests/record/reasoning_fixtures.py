"""Record ../data/reasoning/: GRPO's loss and gradients on a small GPT, written out in PyTorch.

Run it with the interpreter that bench/peers/setup prints, and bench/peers in PYTHONPATH.
"""

import copy
import json
from pathlib import Path
from typing import Any

import torch
from safetensors.torch import save_file
from torch import Tensor
from torch_reason import ALPHABET, GPT, PROMPT, log_probs, prompts, sample, spoken

OUT = Path(__file__).resolve().parent.parent / "data" / "reasoning"
GROUP = 8
CASES: dict[str, dict[str, Any]] = {
    "default": dict(baseline="mean", divide_by_std=True, divide_by_length=False, kl_penalty=0),
    "paper": dict(baseline="mean", divide_by_std=True, divide_by_length=True, kl_penalty=0.3),
    "rloo": dict(baseline="leave-one-out", divide_by_std=False, divide_by_length=False,
                 kl_penalty=0.1),
    "plain": dict(baseline="none", divide_by_std=False, divide_by_length=True, kl_penalty=0),
}


def nudged(model: GPT) -> GPT:
    other = copy.deepcopy(model).requires_grad_(False)
    for weight in other.parameters():
        weight += 0.08 * torch.randn_like(weight)
    return other


def advantages_of(scores: Tensor, case: dict[str, Any]) -> Tensor:
    others = (scores.sum(1, keepdim=True) - scores) / (GROUP - 1)
    baselines = {"none": 0, "mean": scores.mean(1, keepdim=True), "leave-one-out": others}
    spread = scores.std(1, keepdim=True).clamp_min(1e-12) if case["divide_by_std"] else 1
    return ((scores - baselines[case["baseline"]]) / spread).reshape(-1, 1)


def main() -> None:
    torch.manual_seed(0)
    OUT.mkdir(exist_ok=True)
    model = GPT(width=8, heads=2)
    old, start = nudged(model), nudged(model)  # So that the clip and the penalty are at work.
    texts = sample(old, prompts(5).repeat_interleave(GROUP, 0))
    scores = torch.randint(2, (5, GROUP)).float()
    scores[1], scores[3] = 1, scores[3] * 2.5 - 1
    mask, old_log_probs = spoken(texts), log_probs(old, texts)
    save_file(model.state_dict(), OUT / "model.safetensors")
    save_file(start.state_dict(), OUT / "start.safetensors")

    record: dict[str, Any] = {"replies": [], "cases": {}}
    for row, length, score, each in zip(texts, mask.sum(1), scores.flatten(), old_log_probs):
        whole = "".join(ALPHABET[token] for token in row[:PROMPT + length])
        record["replies"].append(dict(prompt=whole[:PROMPT], text=whole[PROMPT:],
                                      reward=score.item(), log_probs=each[:length].tolist()))
    for name, case in CASES.items():
        advantages, now = advantages_of(scores, case), log_probs(model, texts)
        ratio, gap = (now - old_log_probs).exp(), log_probs(start, texts) - now
        assert 0.1 < ((ratio - 1).abs() > 0.2)[mask].float().mean() < 0.9
        gain = torch.minimum(ratio * advantages, ratio.clamp(0.8, 1.2) * advantages)
        totals = ((gain - case["kl_penalty"] * (gap.exp() - 1 - gap)) * mask).sum(1)
        loss = -(totals / mask.sum(1) if case["divide_by_length"] else totals).mean()
        model.zero_grad()
        loss.backward()
        save_file({key: p.grad for key, p in model.named_parameters()}, OUT / f"{name}.safetensors")
        settings = {key: str(value).lower() for key, value in case.items()}
        record["cases"][name] = dict(settings=settings, loss=loss.item())
    (OUT / "update.json").write_text(json.dumps(record) + "\n")


if __name__ == "__main__":
    main()
