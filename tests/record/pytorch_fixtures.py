"""Record ../data/pytorch.json, ../data/scipy.json and ../data/pytorch/*.safetensors.

Run it with the interpreter that bench/peers/setup prints.
"""

import json
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import scipy.stats
import torch
import torch.nn.functional as F
from safetensors.torch import save_file
from torch import Tensor, nn

DATA = Path(__file__).resolve().parent.parent / "data"
Json = dict[str, Any]


def plain(x: Tensor) -> Json:
    return {"shape": list(x.shape), "values": [float(f"{v:.9g}") for v in x.flatten().tolist()]}


def with_gradients(function: Callable[..., Tensor], inputs: list[Tensor]) -> Json:
    """The result, and the gradients of its sum of sines."""
    inputs = [x.clone().requires_grad_() for x in inputs]
    result = function(*inputs)
    result.sin().sum().backward()
    gradients = [torch.zeros_like(x) if x.grad is None else x.grad for x in inputs]
    return {"result": plain(result), "gradients": [plain(g) for g in gradients]}


def ops(x: Tensor, y: Tensor) -> Json:
    """Under the names of tests/autograd/op_table.hpp."""
    last = x.shape[-1]
    picks = (torch.arange(x[..., :1].numel() * 2) % last).reshape(*x.shape[:-1], 2)
    table: dict[str, Callable[[Tensor, Tensor], Tensor]] = {
        "add": torch.add,
        "subtract": torch.sub,
        "multiply": torch.mul,
        "minimum": torch.minimum,
        "maximum": torch.maximum,
        "divide": lambda a, b: a / (b * b + 1),
        "scalars": lambda a, b: (2 - a) * 3 / 4 + 1 / (b * b + 1),
        "stretch_row": lambda a, b: a * b.sum(0),
        "stretch_column": lambda a, b: b.sum(-1, keepdim=True) - a,
        "stretch_scalar": lambda a, b: a * b.sum(),
        "negate": lambda a, b: -a,
        "pow_whole": lambda a, b: a**3,
        "pow_real": lambda a, b: (a * a + 1) ** -1.5,
        "pow_var": lambda a, b: (a * a + 1) ** b,
        "sqrt": lambda a, b: (a * a + 1).sqrt(),
        "log": lambda a, b: (a * a + 1).log(),
        "softplus": lambda a, b: F.softplus(a),
        "gelu": lambda a, b: F.gelu(a),
        "clamp": lambda a, b: a.clamp(-0.5, 0.75),
        "where": lambda a, b: torch.where(a > 0, a * a, b),
        "sum_all": lambda a, b: a.sum(),
        "sum_first": lambda a, b: a.sum(0),
        "sum_last": lambda a, b: a.sum(-1, keepdim=True),
        "mean_all": lambda a, b: a.mean(),
        "mean_last": lambda a, b: a.mean(-1),
        "max_all": lambda a, b: a.max(),
        "max_first": lambda a, b: a.amax(0, keepdim=True),
        "max_last": lambda a, b: a.amax(-1),
        "logsumexp_all": lambda a, b: a.flatten().logsumexp(0),
        "logsumexp_first": lambda a, b: a.logsumexp(0),
        "softmax": lambda a, b: a.softmax(-1),
        "log_softmax": lambda a, b: a.log_softmax(0),
        "matmul": lambda a, b: a @ b.mT,
        "matmul_stretched": lambda a, b: a @ b.sum(0, keepdim=True).mT,
        "matmul_vector": lambda a, b: a @ b.reshape(-1, last).sum(0),
        "vector_matmul": lambda a, b: a.reshape(-1, last).sum(0) @ b.mT,
        "linear": lambda a, b: F.linear(a, b.reshape(-1, last), b.sum(-1).flatten()),
        "transpose": lambda a, b: a.transpose(0, -1),
        "reshape": lambda a, b: a.flatten(),
        "broadcast_to": lambda a, b: a.sum(0).broadcast_to(b.shape),
        "slice": lambda a, b: a[..., last // 2:],
        "concat": lambda a, b: torch.cat([a, b, a], -1),
        "stack": lambda a, b: torch.stack([a.flatten(), b.flatten()], 1),
        "gather": lambda a, b: a.gather(-1, picks),
        "take": lambda a, b: a[[0, len(a) - 1, 0]],
    }

    def of_first(name: str) -> Callable[[Tensor, Tensor], Tensor]:
        return lambda a, b: getattr(a, name)()

    table |= {name: of_first(name) for name in "exp sin cos abs tanh sigmoid relu erf".split()}
    return {name: with_gradients(function, [x, y]) for name, function in table.items()}


def layers() -> Json:
    """Two passes in training mode and one in evaluation mode, from saved weights."""
    cases: dict[str, tuple[nn.Module, Tensor]] = {
        "network": (
            nn.Sequential(
                nn.Linear(3, 5),
                nn.BatchNorm1d(5),
                nn.GELU(),
                nn.Linear(5, 4),
                nn.LayerNorm(4),
                nn.Sigmoid(),
                nn.Linear(4, 4),
                nn.ReLU(),
                nn.Linear(4, 2),
                nn.Tanh(),
                nn.LogSoftmax(-1),
            ),
            torch.randn(6, 3),
        ),
        "batch_norm_3d": (nn.BatchNorm1d(3), torch.randn(2, 3, 4)),
        "embedding": (nn.Embedding(5, 3), torch.tensor([[0, 4], [4, 2]])),
        "conv1d": (nn.Conv1d(2, 3, 3, bias=False), torch.randn(2, 2, 6)),
    }
    recorded = {}
    for name, (module, x) in cases.items():
        for parameter in module.parameters():
            nn.init.uniform_(parameter, -1, 1)
        save_file(module.state_dict(), DATA / "pytorch" / f"{name}.safetensors")
        module(x)
        result = module(x)
        result.sin().sum().backward()
        gradients = {k: plain(p.grad) for k, p in module.named_parameters() if p.grad is not None}
        recorded[name] = {
            "input": plain(x),
            "training": plain(result),
            "gradients": gradients,
            "evaluation": plain(module.eval()(x)),
        }
    return recorded


def losses(x: Tensor, y: Tensor) -> Json:
    labels = torch.tensor([[0, 3, 1], [2, 2, 0]])
    normal = torch.distributions.Normal
    table: dict[str, Callable[[Tensor, Tensor], Tensor]] = {
        "mse": F.mse_loss,
        "huber": lambda a, b: F.huber_loss(a, b, delta=0.7),
        "cross_entropy": lambda a, b: F.cross_entropy(a.flatten(0, 1), labels.flatten()),
        "categorical_entropy": lambda a, b: torch.distributions.Categorical(logits=a).entropy(),
        "gaussian_log_prob": lambda a, b: normal(a, b.tanh().exp()).log_prob(a * b).sum(-1),
        "gaussian_entropy": lambda a, b: normal(a, b.exp()).entropy().sum(-1),
    }
    return {name: with_gradients(function, [x, y]) for name, function in table.items()}


def optimizers(x: Tensor) -> Json:
    """The weights after 25 steps on sum(sin(3 w)), from x."""
    optim = torch.optim
    makers: dict[str, Callable[[list[Tensor]], torch.optim.Optimizer]] = {
        "sgd": lambda w: optim.SGD(w, 0.05),
        "momentum": lambda w: optim.SGD(w, 0.01, momentum=0.9, weight_decay=0.1),
        "adam": lambda w: optim.Adam(w, 0.05),
        "adamw": lambda w: optim.AdamW(w, 0.05, betas=(0.8, 0.9), weight_decay=0.2),
        "rmsprop": lambda w: optim.RMSprop(w, 0.01),
        "clipped_sgd": lambda w: optim.SGD(w, 0.05),
    }
    recorded = {}
    for name, make in makers.items():
        w = x.clone().requires_grad_()
        optimizer = make([w])
        for _ in range(25):
            optimizer.zero_grad()
            (3 * w).sin().sum().backward()
            if name == "clipped_sgd":
                nn.utils.clip_grad_norm_([w], 2.0)
            optimizer.step()
        recorded[name] = plain(w)
    return recorded


def schedules() -> Json:
    kinds = torch.optim.lr_scheduler
    makers: dict[str, Callable[[torch.optim.Optimizer], Any]] = {
        "linear": lambda o: kinds.LinearLR(o, 1.0, 0.0, 10),
        "cosine": lambda o: kinds.CosineAnnealingLR(o, 10),
        "step": lambda o: kinds.StepLR(o, 3, 0.5),
    }
    recorded: Json = {}
    for name, make in makers.items():
        optimizer = torch.optim.SGD([torch.zeros(1)], 1.0)
        schedule = make(optimizer)
        recorded[name] = []
        for _ in range(11):
            recorded[name].append(schedule.get_last_lr()[0])
            optimizer.step()
            schedule.step()
    return recorded


def number_formats() -> None:
    weight = torch.tensor([[1.5, -2.0, 2.0**-20], [0.0, 256.0, -0.375]])
    for name in ("float16", "bfloat16", "float64"):
        state = {"weight": weight, "bias": torch.tensor([torch.inf, -1.0])}
        converted = {key: value.to(getattr(torch, name)) for key, value in state.items()}
        save_file(converted, DATA / "pytorch" / f"{name}.safetensors")


def statistics() -> list[Json]:
    random = np.random.default_rng(0)
    cases = []
    for sizes, shift, ceiling in (((10, 10), 1, 99), ((23, 17), 0.3, 99), ((30, 30), 0.8, 0.5)):
        a, b = (
            np.minimum(random.normal(mean, 1, n), ceiling).round(3)
            for mean, n in zip((shift, 0), sizes)
        )
        test = scipy.stats.mannwhitneyu(a, b, method="asymptotic")
        interval = scipy.stats.bootstrap(
            (a,),
            lambda v, axis: scipy.stats.trim_mean(v, 0.25, axis),
            n_resamples=100_000,
            method="percentile",
            rng=random,
        ).confidence_interval
        cases.append(
            {
                "a": a.tolist(),
                "b": b.tolist(),
                "iqm": scipy.stats.trim_mean(a, 0.25),
                "quantile": np.quantile(a, 0.3),
                "interval": list(interval),
                "probability": test.statistic / len(a) / len(b),
                "p_value": test.pvalue,
            }
        )
    return cases


def main() -> None:
    torch.manual_seed(0)
    (DATA / "pytorch").mkdir(exist_ok=True)
    x, y = torch.randn(2, 3, 4), torch.randn(2, 3, 4)
    recorded = {
        "version": torch.__version__,
        "x": plain(x),
        "y": plain(y),
        "ops": ops(x, y),
        "layers": layers(),
        "losses": losses(x, y),
        "optimizers": optimizers(x),
        "schedules": schedules(),
    }
    number_formats()
    for name, content in (("pytorch", recorded), ("scipy", statistics())):
        (DATA / f"{name}.json").write_text(json.dumps(content, separators=(",", ":")) + "\n")


if __name__ == "__main__":
    main()
