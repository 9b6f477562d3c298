"""Trains two towers to match the halves of Fashion-MNIST's images, with 20% of the pairs moved.

Prints how often a left half of a test image finds its own right half, after InfoNCE and after
CorreGenLoss. The images come from Debian's package dataset-fashion-mnist.
"""

import argparse
import gzip
from collections.abc import Callable
from pathlib import Path

import numpy as np
import torch
from corregen.torch import CorreGenLoss
from torch import Tensor, nn
from torch.nn.functional import cross_entropy, normalize

MOVED_SHARE = 0.2
TEMPERATURE = 0.1
BATCH = 256

Loss = Callable[[Tensor, Tensor], Tensor]


def read_halves(path: Path, count: int) -> tuple[Tensor, Tensor]:
    pixels = np.frombuffer(gzip.decompress(path.read_bytes()), np.uint8, offset=16)
    images = torch.tensor(pixels.reshape(-1, 28, 28)[:count]) / 255
    return images[:, :, :14].flatten(1), images[:, :, 14:].flatten(1)


def info_nce(left: Tensor, right: Tensor) -> Tensor:
    logits = normalize(left) @ normalize(right).T / TEMPERATURE
    pairs = torch.arange(len(left))
    return (cross_entropy(logits, pairs) + cross_entropy(logits.T, pairs)) / 2


def tower(inputs: int) -> nn.Module:
    return nn.Sequential(nn.Linear(inputs, 256), nn.BatchNorm1d(256), nn.ReLU(), nn.Linear(256, 64))


def train(left: Tensor, right: Tensor, loss: Loss, epochs: int) -> nn.ModuleList:
    towers = nn.ModuleList([tower(left.shape[1]), tower(right.shape[1])])
    optimizer = torch.optim.Adam(towers.parameters(), lr=2e-3)
    for _ in range(epochs):
        for rows in torch.randperm(len(left)).split(BATCH)[: len(left) // BATCH]:
            optimizer.zero_grad()
            loss(towers[0](left[rows]), towers[1](right[rows])).backward()
            optimizer.step()
    return towers.eval()


def recall_at_1(towers: nn.ModuleList, left: Tensor, right: Tensor) -> float:
    with torch.no_grad():
        found = (normalize(towers[0](left)) @ normalize(towers[1](right)).T).argmax(dim=1)
    return float((found == torch.arange(len(left))).float().mean())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, default=Path("/usr/share/datasets/fashion-mnist"))
    parser.add_argument("--images", type=int, default=10000, help="how many to train on")
    parser.add_argument("--test-images", type=int, default=2000, help="how many to search among")
    parser.add_argument("--epochs", type=int, default=20)
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_args()

    left, right = read_halves(args.data / "train-images-idx3-ubyte.gz", args.images)
    test = read_halves(args.data / "t10k-images-idx3-ubyte.gz", args.test_images)
    torch.manual_seed(args.seed)
    moved = torch.randperm(len(right))[: int(MOVED_SHARE * len(right))]
    right[moved] = right[moved.roll(1)]

    losses: dict[str, Loss] = {"InfoNCE": info_nce, "CorreGenLoss": CorreGenLoss(TEMPERATURE)}
    for name, loss in losses.items():
        torch.manual_seed(args.seed)
        towers = train(left, right, loss, args.epochs)
        print(f"{name:<14}recall@1 {recall_at_1(towers, *test):.3f}")


if __name__ == "__main__":
    main()
