"""Makes up pictures with partly wrong captions, in the given folder; see docs/repair.md."""

import csv
import sys
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw  # type: ignore

PICTURES, SHARDS, PLACES, SIDE = 2000, 2, 4, 32
COLOURS = ["red", "green", "blue", "yellow", "purple", "black"]
CORNERS = {"triangle": 3, "square": 4, "circle": 24}
WORDS = [*COLOURS, *CORNERS]

Scene = list[tuple[str, str]]


def draw(scene: Scene, path: Path) -> NDArray[np.float64]:
    """Saves the picture. Its coarse pixels stand in for an encoder's vector."""
    picture = Image.new("RGB", (PLACES * SIDE, SIDE), "white")
    for place, (colour, shape) in enumerate(scene):
        circle = ((place + 0.5) * SIDE, 0.5 * SIDE, 0.45 * SIDE)
        ImageDraw.Draw(picture).regular_polygon(circle, CORNERS[shape], fill=colour)
    picture.save(path)
    return np.asarray(picture.reduce(SIDE // 4), np.float64).ravel() / 255


def encode(scene: Scene) -> list[bool]:
    """Which words a caption has in each place."""
    return [word in part for part in scene for word in WORDS]


def save_shards(folder: Path, vectors: object) -> None:
    folder.mkdir(exist_ok=True)
    for number, shard in enumerate(np.split(np.array(vectors, np.float16), SHARDS)):
        np.save(folder / f"{folder.name}_{number}.npy", shard)


def main(folder: Path) -> None:
    random = np.random.default_rng(0)
    scenes = [
        [(random.choice(COLOURS), random.choice(list(CORNERS))) for _ in range(PLACES)]
        for _ in range(PICTURES)
    ]
    paths = [f"pictures/{row}.png" for row in range(PICTURES)]
    (folder / "pictures").mkdir(parents=True, exist_ok=True)
    pixels = [draw(scene, folder / path) for scene, path in zip(scenes, paths, strict=True)]
    save_shards(folder / "img_emb", pixels)

    # Two swaps, and a caption that fell 370 lines, so that those between moved up.
    scenes[5], scenes[700] = scenes[700], scenes[5]
    scenes[42], scenes[1900] = scenes[1900], scenes[42]
    scenes.insert(1370, scenes.pop(1000))
    save_shards(folder / "text_emb", [encode(scene) for scene in scenes])
    captions = [", ".join(map(" ".join, scene)) for scene in scenes]
    with (folder / "samples.csv").open("w", newline="") as file:
        csv.writer(file).writerows([("picture", "caption"), *zip(paths, captions, strict=True)])


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(f"usage: {sys.argv[0]} FOLDER")
    main(Path(sys.argv[1]))
