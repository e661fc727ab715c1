"""Finds the groups among some questions, and how many there are."""

import math

import numpy as np
from numpy.typing import NDArray
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.spatial.distance import squareform

from evalsvc.scoring.topics.vectors import Vectors, centre_of, fit_with_the_rest

Indices = NDArray[np.intp]

MOST_CLUSTERS = 48
# Ward's distance between two handfuls of questions on one subject stays below this.
SAME_SUBJECT = 1.2
# Groups whose centres are this similar are one topic in two wordings.
SAME_TOPIC = 0.85
# The centre of so few questions is far off their subject's, so less is asked of it.
TINY, SAME_TOPIC_IF_TINY = 2, 0.5
# Questions that are less alike than this have no subject in common.
RELATED = 0.35
REFINEMENTS = 5


def cluster(vectors: Vectors, same_topic: float = SAME_TOPIC) -> list[Indices]:
    """Each question is in one group. One that is like no others is a group by itself."""
    if len(vectors) < 2:
        return [np.arange(len(vectors))]
    labels = _by_ward(vectors)
    for _ in range(REFINEMENTS):
        labels = _to_nearest_centre(vectors, labels)
    labels = _to_nearest_centre(vectors, _merge_alike(vectors, labels, same_topic))
    return [part for group in _groups(labels) for part in _without_strays(vectors, group)]


def _by_ward(vectors: Vectors) -> Indices:
    # One product of matrices is many times quicker than SciPy's own distances.
    similarities = squareform(vectors @ vectors.T, checks=False)
    tree = linkage(np.sqrt(np.maximum(2 - 2 * similarities, 0)), "ward")
    subjects = fcluster(tree, SAME_SUBJECT, "distance").max()
    # Many questions show ever finer differences, which nobody wants to read as topics.
    most = min(MOST_CLUSTERS, 5 + math.isqrt(len(vectors)))
    return np.asarray(fcluster(tree, min(subjects, most), "maxclust"), np.intp)


def _to_nearest_centre(vectors: Vectors, labels: Indices) -> Indices:
    return np.asarray((vectors @ _centres(vectors, labels).T).argmax(axis=1))


def _merge_alike(vectors: Vectors, labels: Indices, same_topic: float) -> Indices:
    _, numbers, sizes = np.unique(labels, return_inverse=True, return_counts=True)
    if len(sizes) < 2:
        return labels
    centres = _centres(vectors, labels)
    needed = np.where(np.minimum.outer(sizes, sizes) <= TINY, SAME_TOPIC_IF_TINY, same_topic)
    distances = np.maximum(1 - centres @ centres.T, 0) / (1 - needed)
    merged = fcluster(linkage(squareform(distances, checks=False), "average"), 1, "distance")
    return np.asarray(merged[numbers], np.intp)


def _without_strays(vectors: Vectors, group: Indices) -> list[Indices]:
    """The clustering has to put every question somewhere, however little it belongs."""
    belongs = fit_with_the_rest(vectors[group]) >= RELATED
    strays = list(group[~belongs].reshape(-1, 1))
    return [group[belongs], *strays] if belongs.any() else strays


def _centres(vectors: Vectors, labels: Indices) -> Vectors:
    return np.array([centre_of(vectors[group]) for group in _groups(labels)])


def _groups(labels: Indices) -> list[Indices]:
    return [np.flatnonzero(labels == label) for label in np.unique(labels)]
