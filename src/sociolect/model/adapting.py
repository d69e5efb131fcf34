"""Give a classifier's class counts and a batch's n-grams to adaptation."""

import numpy as np

from sociolect.base.arrays import Array, run_sums
from sociolect.base.errors import InputError
from sociolect.features.posts import Posts
from sociolect.features.views import symbols
from sociolect.features.weighting import side_by_side
from sociolect.learn.adaptation import Batch, adapted
from sociolect.learn.blend import softmax
from sociolect.model.classifier import Classifier
from sociolect.ngrams.sparse import Sparse
from sociolect.ngrams.vocabulary import Vocabulary

FEWEST_ROWS = 50  # a smaller batch has too little to teach


def adapt(
    classifier: Classifier, posts: Posts, probabilities: Array, fine: Array, allowed: Array | None
) -> Array:
    """``probabilities``, with those of the rows ``fine`` adapted to these rows as a batch."""
    if not classifier.counts:
        raise InputError(
            "Adaptation needs a model that reads words or characters. Leave it out, or use `auto`."
        )
    rows = np.flatnonzero(fine)
    if len(rows) < FEWEST_ROWS:
        return probabilities
    some, counts, trained, features = posts.take(rows), [], [], 0
    classes = np.flatnonzero((classifier.decision.prior > 0) & (True if allowed is None else allowed))
    if len(classes) < 2:
        return probabilities
    for name, class_counts in classifier.counts.items():
        reader = classifier.readers[name]
        assert reader.vocabulary is not None
        low, high = reader.view.ngrams
        source = symbols(some, reader.view.stream).source
        vocabulary, found = Vocabulary.learn(source, (low, high), rows=some.rows)
        places = _places(reader.vocabulary, vocabulary)
        # An n-gram of one text alone that the model does not know says nothing about any other text.
        useful = np.bincount(found.indices, minlength=found.width) > 1
        useful[places[places >= 0]] = True
        shared = class_counts.take(classes).columns(places >= 0)
        columns = (np.cumsum(useful) - 1)[places[places >= 0]].astype(np.uint32)
        counts.append(found.columns(useful))
        trained.append(Sparse(shared.indptr, columns[shared.indices], shared.data, counts[-1].width))
        features += counts[-1].width + int((places < 0).sum())
    totals = sum(run_sums(c.data, c.indptr) for c in classifier.counts.values())
    batch = Batch(side_by_side(counts), side_by_side(trained), np.asarray(totals)[classes], features)
    result = probabilities.copy()
    result[rows] = 0
    result[np.ix_(rows, classes)] = softmax(
        adapted(np.log(probabilities[np.ix_(rows, classes)] + 1e-12), batch)
    )
    return result


def _places(ours: Vocabulary, theirs: Vocabulary) -> Array:
    """For each of our columns, the same n-gram's column of theirs, or -1."""
    places = {name: place for place, name in enumerate(theirs.names())}
    return np.array([places.get(name, -1) for name in ours.names()], np.int64)
