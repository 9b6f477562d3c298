"""A fit and a repair, for an installation that has none of the optional packages."""

import corregen
import numpy as np

random = np.random.default_rng(0)
classes = np.arange(300) % 3
traits = 8 * np.eye(12)[classes] + random.normal(size=(300, 12))
first, second = (
    traits @ random.normal(size=(12, 20)) + random.normal(0, 0.2, (300, 20)) for _ in range(2)
)
views = [first, second[[1, 0, *range(2, 300)]]]

model = corregen.CorreGen(3, epochs=2, n_jobs=1).fit(views)
assert len(set(zip(classes, model.labels_, strict=True))) == 3
assert len(model.markers_) > 0
assert np.array_equal(model.report_.repair(views)[1], second)
print(f"corregen {corregen.__version__} found the clusters and undid the swap")
