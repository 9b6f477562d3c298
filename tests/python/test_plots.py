import corregen
import numpy as np
from matplotlib.figure import Figure
from numpy.testing import assert_array_equal
from samples import ROWS
from sklearn import config_context


def test_the_map_keeps_the_clusters_apart(model, tmp_path):
    with config_context(transform_output="pandas"):  # which the t-SNE obeys
        ax = corregen.plot_clusters(model, max_points=90, ax=Figure().subplots())
    ax.figure.savefig(tmp_path / "map.png")
    assert sum(len(points.get_offsets()) for points in ax.collections) == 90
    assert [text.get_text() for text in ax.texts] == ["0", "1", "2"]
    places, colors = ax.collections[0].get_offsets(), ax.collections[0].get_facecolors()
    nearest = np.linalg.norm(places[:, None] - places, axis=2).argsort(axis=1)[:, 1]
    assert np.mean((colors[nearest] == colors).all(axis=1)) > 0.9


def test_the_map_crosses_the_suspect_pairs(model):
    coordinates = np.arange(2 * ROWS).reshape(ROWS, 2)
    ax = corregen.plot_clusters(model, coordinates=coordinates, ax=Figure().subplots())
    suspect = model.match_probability_[:, 1] < 0.5
    assert_array_equal(ax.collections[1].get_offsets(), coordinates[suspect])


def test_the_histogram_counts_the_pairs(model):
    ax = corregen.plot_matches(model.report_, bins=2, ax=Figure().subplots())
    suspect = np.sum(model.match_probability_[:, 1] < 0.5)
    assert [bar.get_height() for bar in ax.patches] == [suspect, ROWS - suspect]
