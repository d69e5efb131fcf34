"""What ``evaluate`` and ``train`` found."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import ClassVar

from sociolect.base.arrays import Array
from sociolect.base.errors import choose
from sociolect.base.result import Result
from sociolect.evaluation.detection import Detection
from sociolect.evaluation.giveaways import Giveaway
from sociolect.evaluation.scores import LabelScores, Scores
from sociolect.model.model import Model
from sociolect.stats.bootstrap import Interval


@dataclass(frozen=True)
class Check:
    """The scores under one changed condition."""

    name: str
    description: str
    scores: Scores


@dataclass(frozen=True)
class Judged:
    """All that is known of one target."""

    scores: Scores
    split: str  # how the estimate was made
    giveaways: Sequence[Giveaway] = ()
    detection: Detection | None = None
    audit: Sequence[Check] = ()
    by_amount: Sequence[dict[str, float]] = ()
    fold_scores: Sequence[float] = ()  # macro F1
    dropped_copies: int = 0  # training texts that were also held out, summed over folds
    shared_authors: int = 0  # with texts on both sides of a given split

    @property
    def target(self) -> str:
        return self.scores.outcomes.target


@dataclass(frozen=True, repr=False)
class Evaluation(Result):
    """Held-out scores. The figures are those of the first target; ``result["name"]`` has those of another."""

    view: ClassVar[str] = "evaluate"

    targets: tuple[Judged, ...]
    unit: str
    reason: str  # for the unit
    has_authors: bool  # then intervals resample them
    texts: Sequence[str] = ()
    authors: Sequence[str | None] | None = None  # of each text
    model: Callable[[], Model] | None = None  # made on demand, for the markers of a report
    notes: Sequence[str] = ()
    warnings: list[str] = field(default_factory=list)
    adapted: bool = False
    audited: bool = False

    def __getitem__(self, target: str) -> Scores:
        return choose({one.target: one.scores for one in self.targets}, target, "target")

    @property
    def accuracy(self) -> float:
        return self.targets[0].scores.accuracy

    @property
    def macro_f1(self) -> float:
        return self.targets[0].scores.macro_f1

    @property
    def coverage(self) -> float:
        return self.targets[0].scores.coverage

    @property
    def log_loss(self) -> float:
        return self.targets[0].scores.log_loss

    @property
    def calibration_error(self) -> float:
        return self.targets[0].scores.calibration_error

    @property
    def intervals(self) -> dict[str, Interval]:
        return self.targets[0].scores.intervals

    @property
    def per_label(self) -> dict[str, LabelScores]:
        return self.targets[0].scores.per_label

    @property
    def confusion(self) -> Array:
        """True classes by predicted ones, in the order of ``classes``. The last column is for no label."""
        return self.targets[0].scores.confusion

    @property
    def classes(self) -> list[str]:
        return self.targets[0].scores.outcomes.labels.names

    @property
    def split(self) -> str:
        return self.targets[0].split

    @property
    def detection(self) -> Detection | None:
        return next((one.detection for one in self.targets if one.detection), None)

    @property
    def audit(self) -> Sequence[Check]:
        return self.targets[0].audit

    @property
    def giveaways(self) -> Sequence[Giveaway]:
        return self.targets[0].giveaways

    def __repr__(self) -> str:
        return f"Evaluation(accuracy={self.accuracy:.4f}, macro_f1={self.macro_f1:.4f}, split={self.split!r})"
