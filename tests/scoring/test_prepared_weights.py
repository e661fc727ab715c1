import numpy as np
import pytest
from huggingface_hub import constants

from evalsvc.scoring.judges.embedded import weights
from evalsvc.scoring.judges.embedded.catalog import RELEVANCE
from evalsvc.scoring.judges.embedded.download import fetch
from evalsvc.scoring.judges.embedded.prepared import RECIPE, prepared_weights


@pytest.fixture(scope="module")
def published():
    return fetch(RELEVANCE, RELEVANCE.weights, None)


@pytest.fixture
def kept(tmp_path, monkeypatch):
    monkeypatch.setattr(constants, "HF_ASSETS_CACHE", str(tmp_path))
    return tmp_path / "evalsvc" / f"{RELEVANCE.weights.sha256}.npz"


def assert_right(published):
    prepared = prepared_weights(RELEVANCE, published)
    np.testing.assert_equal(prepared, weights.quantised(weights.map_file(published)))
    assert all(array.flags.c_contiguous for array in prepared.values())


def test_the_weights_are_prepared_once(published, kept):
    assert_right(published)
    first = kept.stat().st_ino

    assert_right(published)

    assert (list(kept.parent.iterdir()), kept.stat().st_ino) == ([kept], first)


@pytest.mark.parametrize(
    "spoil", [lambda data: b"", lambda data: data[:-5000], lambda data: data[:500_000] + b"spoilt" + data[500_006:]]
)
def test_a_damaged_copy_is_made_again(published, kept, spoil):
    prepared_weights(RELEVANCE, published)
    kept.write_bytes(spoil(kept.read_bytes()))

    assert_right(published)


def test_a_copy_from_other_code_is_made_again(published, kept):
    kept.parent.mkdir()
    np.savez(kept, **{RECIPE: "another", "classifier.bias": [0]})

    assert_right(published)


def test_a_cache_that_cannot_be_written_is_done_without(published, kept):
    kept.parent.touch()

    assert_right(published)
