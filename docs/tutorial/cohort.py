"""Makes up a cohort with mix-ups, as three tables in the given folder; see docs/repair.md."""

import csv
import random
import sys
from pathlib import Path

MICE, STRAINS, TRAITS, COLUMNS = 400, 4, 16, 60

# For each table, the mice whose tube held another's sample.
MIX_UPS = {
    "genotypes": {17: 18, 18: 17},
    "liver": {120: 305, 305: 120},
    "kidney": {mouse: mouse + 1 for mouse in range(200, 208)} | {208: 200},
}


def normal(count: int, deviation: float = 1) -> list[float]:
    return [random.gauss(0, deviation) for _ in range(count)]


def write_table(path: Path, mice: list[list[float]], source: dict[int, int]) -> None:
    effects = [normal(TRAITS, TRAITS**-0.5) for _ in range(COLUMNS)]
    with path.open("w", newline="") as file:
        table = csv.writer(file)
        table.writerow(["id", *(f"{path.stem}_{column}" for column in range(COLUMNS))])
        for mouse in range(MICE):
            traits = mice[source.get(mouse, mouse)]
            levels = (sum(e * t for e, t in zip(effect, traits, strict=True)) for effect in effects)
            table.writerow([f"M{mouse:03}", *(f"{random.gauss(x, 0.5):.3f}" for x in levels)])


def main(folder: Path) -> None:
    random.seed(0)
    strains = [normal(TRAITS, 1.5) for _ in range(STRAINS)]
    mice = [[random.gauss(mean, 1) for mean in random.choice(strains)] for _ in range(MICE)]
    folder.mkdir(parents=True, exist_ok=True)
    for name, source in MIX_UPS.items():
        write_table(folder / f"{name}.csv", mice, source)


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(f"usage: {sys.argv[0]} FOLDER")
    main(Path(sys.argv[1]))
