"""How likely authors are to have one label, for a model of authors or of single texts."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from sociolect.base.arrays import Array, owners_of
from sociolect.base.errors import choose
from sociolect.features.posts import Posts
from sociolect.model.explain_labels import Target
from sociolect.model.model import Model
from sociolect.stats.base_rate import at_base_rate, check_base_rate


@dataclass(frozen=True)
class Judge:
    """One model's view of how likely authors are to have a label."""

    model: Model
    target: Target
    label: str
    per: str  # "author" reads an author's posts as one; "text" takes the mean over their posts
    base_rate: float | None

    @classmethod
    def of(
        cls, model: Model, label: Any, target: str | None, per: str | None, base_rate: float | None
    ) -> Judge:
        check_base_rate(base_rate)
        chosen = Target.of(model, target, label)
        chosen.classes(label)
        choose(dict.fromkeys(["text", "author"]), per or model.unit, "unit")
        return cls(model, chosen, str(label), per or model.unit, base_rate)

    @property
    def trained_rate(self) -> float:
        return float(self.target.classifier.decision.prior @ self.target.classes(self.label))

    def rows(self, authors: Posts) -> tuple[Posts, Array]:
        """The rows that the model scores, and the author of each."""
        posts = replace(self.model.reading(authors), memo={})
        if self.per == "author":
            return posts, np.arange(len(posts))
        return replace(posts, rows=np.arange(len(posts.texts) + 1)), owners_of(posts.rows)

    def chances(self, posts: Posts) -> tuple[Array, Array]:
        """(2, rows): for the label and against it, apart so that near-certain rows keep their order."""
        classifier, holds = self.target.classifier, self.target.classes(self.label)
        probabilities, notes = classifier.decision.probabilities(classifier.score(posts))
        has, rest = probabilities[:, holds].sum(axis=1), probabilities[:, ~holds].sum(axis=1)
        if self.base_rate is not None:
            has = at_base_rate(has, self.trained_rate, self.base_rate)
            rest = at_base_rate(rest, 1 - self.trained_rate, 1 - self.base_rate)
        return np.stack([has, rest]) * (notes == 0), notes


def per_author(chances: Array, owners: Array) -> tuple[Array, Array]:
    """Each author's probability and log odds, over their usable rows; NaN with none."""
    has, rest = (np.bincount(owners, side) for side in chances)
    with np.errstate(all="ignore"):
        return has / (has + rest), np.where(
            has + rest > 0, np.log(has + 1e-300) - np.log(rest + 1e-300), np.nan
        )
