"""A label that the user names, as classes of a model."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from sociolect.base.arrays import Array
from sociolect.base.errors import InputError, listed
from sociolect.model.classifier import Classifier
from sociolect.model.model import Model


@dataclass(frozen=True)
class Target:
    """One target's labels over the classes of the classifier behind it."""

    name: str
    classifier: Classifier
    labels: list[str]
    holds: Array  # (labels, classes). A family, or a label that occurs in sets, is held by several classes

    @classmethod
    def of(cls, model: Model, name: str | None = None, label: Any = None) -> Target:
        """The target ``name``; without one, the target that has ``label``, or the first."""
        if name is None and label is not None and len(model.targets) > 1:
            known = {target: list(map(str, model.labels(target).values)) for target in model.targets}
            having = [target for target, labels in known.items() if str(label) in labels]
            if not having:
                every = [label for labels in known.values() for label in labels]
                raise InputError(f"There is no label {str(label)!r}. Choose from: {listed(every, 40)}.")
            if len(having) > 1:
                raise InputError(
                    f"The targets {listed(having)} each have the label {label}. Name the target."
                )
            name = having[0]
        name = name or model.targets[0]
        classifier, labels = model.classifier(name), model.labels(name)
        holds = np.eye(len(labels), dtype=bool) if labels.members is None else labels.members.T > 0
        for coarse in model.coarser:
            if coarse.target == name:
                holds = holds[:, coarse.of_class]
        return cls(name, classifier, list(map(str, labels.values)), holds)

    def classes(self, label: Any) -> Array:
        """Which classes hold ``label``."""
        if str(label) not in self.labels:
            raise InputError(f"There is no label {str(label)!r}. Choose from: {listed(self.labels, 40)}.")
        classes: Array = self.holds[self.labels.index(str(label))]
        return classes

    def direction(self, label: Any, shares: Array, against: Any = None) -> Array:
        """Weights on class scores: ``label``'s classes, mixed by ``shares``, less the mean or ``against``."""

        def mix(name: Any) -> Array:
            weights = self.classes(name) * (shares + 1e-300)
            mixed: Array = weights / (weights.sum() or 1)
            return mixed

        own = mix(label)
        direction: Array = own - (own.mean() if against is None else mix(against))
        return direction
