"""Time each op of ../ops.cpp in PyTorch, forward and backward, on one thread.

Prints a JSON object of microseconds, keyed by "name/side".
"""

import json
import time
from collections.abc import Callable

import torch
import torch.nn.functional as F


def ops(side: int) -> tuple[dict[str, Callable[[], torch.Tensor]], list[torch.Tensor]]:
    """The ops by name, and all the tensors that get gradients."""
    x, y = (torch.empty(side, side).uniform_(0.1, 2).requires_grad_() for _ in range(2))
    row = torch.empty(side).uniform_(0.1, 2).requires_grad_()
    labels = torch.randint(side, (side,))
    linear, layer_norm = torch.nn.Linear(side, side), torch.nn.LayerNorm(side)
    batch_norm, embedding = torch.nn.BatchNorm1d(side), torch.nn.Embedding(side, side)
    table: dict[str, Callable[[], torch.Tensor]] = {
        "add": lambda: x + y,
        "subtract_row": lambda: x - row,
        "multiply": lambda: x * y,
        "multiply_scalar": lambda: x * 3,
        "divide": lambda: x / y,
        "pow": lambda: x**1.7,
        "softplus": lambda: F.softplus(x),
        "clamp": lambda: x.clamp(0.5, 1.5),
        "minimum": lambda: torch.minimum(x, y),
        "maximum": lambda: torch.maximum(x, y),
        "where": lambda: torch.where(x > 1, x, y),
        "sum_0": lambda: x.sum(0),
        "sum_1": lambda: x.sum(1),
        "max_1": lambda: x.amax(1),
        "logsumexp": lambda: x.logsumexp(1),
        "softmax": lambda: x.softmax(1),
        "log_softmax": lambda: x.log_softmax(1),
        "matmul": lambda: x @ y,
        "batched_matmul": lambda: x.reshape(-1, 8, 8) @ y.reshape(-1, 8, 8),
        "transpose": lambda: 3 * x.T,
        "reshape": lambda: 3 * x.reshape(-1),
        "broadcast_to": lambda: 3 * row.broadcast_to(side, side),
        "slice": lambda: 3 * x[:, : side // 2],
        "concat": lambda: torch.cat([x, y], 1),
        "stack": lambda: torch.stack([x, y]),
        "gather": lambda: x.gather(1, labels[:, None]),
        "stddev": x.std,
        "argmax": lambda: x.argmax(1) * row,
        "cumsum": lambda: x.cumsum(1),
        "permute": lambda: 3 * x.reshape(side, 4, -1).permute(1, 0, 2),
        "split": lambda: torch.mul(*x.split(side // 2, 1)),
        "pad": lambda: F.pad(x, (2, 2)),
        "tril": x.tril,
        "one_hot": lambda: F.one_hot(labels, side) * x,
        "binary_cross_entropy": lambda: F.binary_cross_entropy_with_logits(x, (y > 1).float()),
        "MaxPool2d": lambda: F.max_pool2d(x.reshape(1, -1, 8, 8), 2),
        "AvgPool2d": lambda: F.avg_pool2d(x.reshape(1, -1, 8, 8), 2),
        "users_conv1d": lambda: F.conv1d(x.reshape(-1, 8, side), y.flatten()[:128].view(8, 8, 2)),
        "mse_loss": lambda: F.mse_loss(x, y),
        "huber_loss": lambda: F.huber_loss(x, y),
        "cross_entropy": lambda: F.cross_entropy(x, labels),
        "users_softsign": lambda: x / (1 + x.abs()),
        "users_swish": lambda: x * x.sigmoid(),
        "GELU": lambda: F.gelu(x),
        "Linear": lambda: linear(x),
        "LayerNorm": lambda: layer_norm(x),
        "BatchNorm1d": lambda: batch_norm(x),
        "Dropout": lambda: F.dropout(x, 0.3),
        "Embedding": lambda: embedding(labels),
    }
    for name in "sqrt exp log sin cos abs tanh sigmoid relu erf mean max min var norm".split():
        table[name] = getattr(x, name)
    layers = torch.nn.ModuleList([linear, layer_norm, batch_norm, embedding])
    return table, [x, y, row, *layers.parameters()]


def microseconds(op: Callable[[], torch.Tensor], leaves: list[torch.Tensor]) -> float:
    def run() -> None:
        for leaf in leaves:
            leaf.grad = None
        op().sum().backward()

    run()
    run()
    count, started = 0, time.perf_counter()
    while time.perf_counter() - started < 0.05:
        run()
        count += 1
    return 1e6 * (time.perf_counter() - started) / count


def main() -> None:
    torch.set_num_threads(1)
    results: dict[str, float] = {}
    for side in (16, 200, 1000):
        table, leaves = ops(side)
        results |= {f"{name}/{side}": microseconds(op, leaves) for name, op in table.items()}
    print(json.dumps(results))


if __name__ == "__main__":
    main()
