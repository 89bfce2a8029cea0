"""Run both demos, load their weights in PyTorch, and race the CNN on Fashion-MNIST.

usage: demos.py FOLDER_OF_PROGRAMS [EPOCHS]
"""

import gzip
import re
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import torch
from safetensors import safe_open
from safetensors.torch import load_file
from torch import Tensor, nn
from torch.nn import functional as F

DATA = Path("/usr/share/datasets/fashion-mnist")
BOOK = Path(__file__).resolve().parents[2] / "docs" / "book"


def read_set(part: str) -> tuple[Tensor, Tensor]:
    def read(name: str, header: int) -> Tensor:
        content = gzip.decompress((DATA / f"{part}-{name}-ubyte.gz").read_bytes())
        return torch.frombuffer(bytearray(content), dtype=torch.uint8, offset=header)

    return read("images-idx3", 16).reshape(-1, 1, 28, 28) / 255, read("labels-idx1", 8).long()


def make_cnn() -> nn.Sequential:
    return nn.Sequential(
        *(nn.Conv2d(1, 16, 3, padding=1), nn.MaxPool2d(2), nn.ReLU()),
        *(nn.Conv2d(16, 32, 3, padding=1), nn.MaxPool2d(2), nn.ReLU(), nn.Flatten()),
        *(nn.Linear(32 * 7 * 7, 64), nn.ReLU(), nn.Linear(64, 10)),
    )


@torch.no_grad()
def accuracy(network: nn.Module, images: Tensor, labels: Tensor) -> float:
    guesses = torch.cat([network(part).argmax(1) for part in images.split(100)])
    return 100 * (guesses == labels).float().mean().item()


def race_cnn(program: Path, weights: Path, epochs: int) -> None:
    """Both clocks start once the data is read, and include a test after each epoch."""
    command = [str(program), "--out", str(weights), "--epochs", str(epochs), "--seed", "1000"]
    output = subprocess.run(command, capture_output=True, check=True, text=True).stdout
    score, seconds = map(float, re.findall(r"accuracy (\S+)% after (\S+) s", output)[-1])
    (images, labels), test = read_set("train"), read_set("t10k")
    network = make_cnn()
    network.load_state_dict(load_file(weights))
    loaded = accuracy(network, *test)
    print(f"cnn: tapewalk {score:.2f}% in {seconds:.1f} s; its weights in PyTorch {loaded:.2f}%")
    assert abs(loaded - score) < 0.05

    torch.manual_seed(1000)
    network = make_cnn()
    adam = torch.optim.Adam(network.parameters(), fused=True)
    started = time.perf_counter()
    for epoch in range(epochs):
        for step, rows in enumerate(torch.randperm(len(labels)).split(64)):
            adam.param_groups[0]["lr"] = 4e-3 * (1 - (epoch + 64 * step / len(labels)) / epochs)
            adam.zero_grad()
            F.cross_entropy(network(images[rows]), labels[rows]).backward()
            adam.step()
        score = accuracy(network, *test)
    theirs = time.perf_counter() - started
    print(f"cnn: PyTorch {score:.2f}% in {theirs:.1f} s, ratio {theirs / seconds:.2f}")


class Block(nn.Module):
    def __init__(self, width: int, heads: int) -> None:
        super().__init__()
        self.norm1, self.norm2 = nn.LayerNorm(width), nn.LayerNorm(width)
        self.attention = nn.MultiheadAttention(width, heads, batch_first=True)
        self.up, self.down = nn.Linear(width, 4 * width), nn.Linear(4 * width, width)

    def forward(self, x: Tensor) -> Tensor:
        is_later = torch.ones(x.shape[1], x.shape[1], dtype=torch.bool).triu(1)
        normed = self.norm1(x)
        x = x + self.attention(normed, normed, normed, attn_mask=is_later)[0]
        return x + self.down(F.gelu(self.up(self.norm2(x))))


class GPT(nn.Module):
    """nn/gpt.hpp, under the same names."""

    def __init__(self, tokens: int, context: int, width: int, heads: int, blocks: int) -> None:
        super().__init__()
        self.tokens, self.places = nn.Embedding(tokens, width), nn.Embedding(context, width)
        self.blocks = nn.Sequential(*(Block(width, heads) for _ in range(blocks)))
        self.norm, self.head = nn.LayerNorm(width), nn.Linear(width, tokens)

    def forward(self, x: Tensor) -> Tensor:
        return self.head(self.norm(self.blocks(self.tokens(x) + self.places.weight[: x.shape[1]])))


@torch.no_grad()
def load_gpt(program: Path, weights: Path) -> None:
    """The demo scores random passages of the book's last tenth, and PyTorch all of that tenth."""
    command = [str(program), "--out", str(weights), "--steps", "250"]
    output = subprocess.run(command, capture_output=True, check=True, text=True).stdout
    ours = float(re.findall(r"and (\S+) on text held out", output)[-1])
    with safe_open(weights, "pt") as file:
        alphabet, heads = file.metadata()["alphabet"], int(file.metadata()["heads"])
    gpt = GPT(len(alphabet), 64, 64, heads, 2)
    gpt.load_state_dict(load_file(weights))
    text = "".join(page.read_text() for page in sorted(BOOK.glob("*.md")))
    held_out = torch.tensor([alphabet.index(c) for c in text[-(len(text) // 10):]])
    passages = held_out.unfold(0, 65, 64)
    theirs = F.cross_entropy(gpt(passages[:, :-1]).flatten(0, 1), passages[:, 1:].flatten()).item()
    print(f"gpt: held-out loss {ours:.3f}; its weights in PyTorch {theirs:.3f}")
    assert abs(ours - theirs) < 0.2


def main() -> None:
    programs = Path(sys.argv[1])
    with tempfile.TemporaryDirectory() as folder:
        load_gpt(programs / "demo_gpt", Path(folder) / "gpt")
        epochs = int(sys.argv[2]) if len(sys.argv) > 2 else 4
        race_cnn(programs / "demo_cnn", Path(folder) / "cnn", epochs)


if __name__ == "__main__":
    main()
