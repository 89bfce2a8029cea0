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
from safetensors.torch import save_file, save_model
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
        "square": lambda a, b: a.square(),
        "compound": lambda a, b: ((a + b) * b - 2) / 3,
        "where_number": lambda a, b: torch.where(a >= 0, b, 2) + torch.where(0.5 <= b, -1, a),
        "tril": lambda a, b: a.tril() + b.tril(-1),
        "min_all": lambda a, b: a.min(),
        "min_last": lambda a, b: a.amin(-1),
        "sum_ends": lambda a, b: a.sum((0, -1)),
        "mean_ends": lambda a, b: a.mean((-1, 0), keepdim=True),
        "max_ends": lambda a, b: a.amax((0, -1)),
        "argmax": lambda a, b: a.argmax(-1, keepdim=True) * b + a.argmax(0) + b.argmax(),
        "var": lambda a, b: torch.cat([a, b]).var() + a.var(-1, keepdim=True, correction=0),
        "stddev": lambda a, b: torch.stack([a, b + 4]).std(0),
        "norm": lambda a, b: (a + 2).norm(dim=-1) * (b + 2).norm(),
        "cumsum": lambda a, b: a.cumsum(0) + b.cumsum(-1),
        "permute": lambda a, b: torch.stack([a, b]).reshape(2, -1, last).permute(2, 0, 1),
        "split": lambda a, b: a.split(3, -1)[-1] * a.split(1)[0].sum(),
        "pad": lambda a, b: F.pad(a, (0, 0, 2, 1), value=0.5),
        "one_hot": lambda a, b: F.one_hot(a.argmax(-1), last) * a,
        "linear_without_bias": lambda a, b: F.linear(a, b.reshape(-1, last)),
    }

    def of_first(name: str) -> Callable[[Tensor, Tensor], Tensor]:
        return lambda a, b: getattr(a, name)()

    table |= {name: of_first(name) for name in "exp sin cos abs tanh sigmoid relu erf".split()}
    return {name: with_gradients(function, [x, y]) for name, function in table.items()}


class Outputs(nn.Module):
    """A recurrent layer without its last state."""

    def __init__(self, layer: nn.Module) -> None:
        super().__init__()
        self.layer = layer

    def forward(self, x: Tensor) -> Tensor:
        return self.layer(x)[0]


class Causal(nn.MultiheadAttention):
    def forward(self, x: Tensor) -> Tensor:  # type: ignore[override]
        mask = torch.ones(x.shape[1], x.shape[1], dtype=torch.bool).triu(1)
        return super().forward(x, x, x, attn_mask=mask)[0]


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
    with torch.random.fork_rng():
        torch.manual_seed(1)
        cases |= {
            "cnn": (
                nn.Sequential(
                    nn.Conv2d(2, 3, 3, padding=1, bias=False),
                    nn.BatchNorm2d(3),
                    nn.MaxPool2d(2),
                    nn.Conv2d(3, 2, 2),
                    nn.Flatten(),
                    nn.Linear(8, 2, bias=False),
                ),
                torch.randn(2, 2, 7, 6),
            ),
            "strided": (nn.Conv2d(2, 3, 3, stride=2, padding=2), torch.randn(2, 2, 5, 4)),
            "pools": (
                nn.Sequential(nn.MaxPool2d(3, 2, 1), nn.AvgPool2d(2, 1, 1), nn.AvgPool2d(2)),
                torch.randn(1, 2, 7, 6),
            ),
            "lstm": (Outputs(nn.LSTM(3, 2, batch_first=True)), torch.randn(2, 4, 3)),
            "gru": (Outputs(nn.GRU(3, 2, batch_first=True)), torch.randn(2, 4, 3)),
            "attention": (Causal(4, 2, batch_first=True), torch.randn(2, 3, 4)),
        }
    recorded = {}
    for name, (module, x) in cases.items():
        for parameter in module.parameters():
            nn.init.uniform_(parameter, -1, 1)
        save_file(module.state_dict(), DATA / "pytorch" / f"{name}.safetensors")
        module(x)
        x.requires_grad_(x.is_floating_point())
        result = module(x)
        result.sin().sum().backward()
        gradients = {k: plain(p.grad) for k, p in module.named_parameters() if p.grad is not None}
        recorded[name] = {
            "input": plain(x),
            "input_gradient": None if x.grad is None else plain(x.grad),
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
        "ignored_labels": lambda a, b: F.cross_entropy(
            a.flatten(0, 1), labels.flatten(), ignore_index=2
        ),
        "binary": lambda a, b: F.binary_cross_entropy_with_logits(3 * a, b.sigmoid()),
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


def ties_and_masks() -> None:
    """Tied weights as save_model stores them, and buffers of the small types."""
    model = nn.Sequential(nn.Embedding(3, 2), nn.Linear(2, 3, bias=False))
    model[1].weight = model[0].weight = nn.Parameter(torch.arange(6.0).reshape(3, 2))
    save_model(model, str(DATA / "pytorch" / "tied.safetensors"))
    numbers = torch.tensor([-3, 0, 100])
    names = ("bool", "uint8", "int8", "int16", "int32")
    masks = {name: numbers.to(getattr(torch, name)) for name in names}
    save_file(masks, DATA / "pytorch" / "masks.safetensors")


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
    ties_and_masks()
    for name, content in (("pytorch", recorded), ("scipy", statistics())):
        (DATA / f"{name}.json").write_text(json.dumps(content, separators=(",", ":")) + "\n")


if __name__ == "__main__":
    main()
