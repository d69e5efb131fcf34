"""The topics of a survey."""

from dataclasses import dataclass, field
from typing import ClassVar

import numpy as np
import polars as pl

from sociolect.base.errors import InputError
from sociolect.base.result import Result
from sociolect.topics.codebook import Codebook
from sociolect.topics.coder import NONE
from sociolect.topics.groups import Groups
from sociolect.topics.question import Question, Topic
from sociolect.topics.settings import Settings


@dataclass(frozen=True, eq=False)
class Topics(Result):
    """What ``find_topics`` gives. ``groups`` holds the comparisons as Polars frames."""

    view: ClassVar[str] = "topics"

    settings: Settings
    languages: list[str]
    questions: list[Question] = field(repr=False)
    groups: Groups = field(repr=False)
    notes: list[str | None] = field(repr=False)  # why each row has no topic
    weighted: bool
    from_codebook: bool
    on_reference: bool  # whether coherence is on a reference corpus
    warnings: list[str]

    @property
    def topics(self) -> list[Topic]:
        """The topics of every question, in turn."""
        return [topic for question in self.questions for topic in question.topics]

    @property
    def codebook(self) -> Codebook:
        """What codes another wave with these topics. ``codebook.save(path)`` writes it for editing."""
        schemes = {question.name: question.scheme for question in self.questions}
        return Codebook(self.settings.method, self.settings.encoder, schemes)

    @property
    def graph(self) -> pl.DataFrame:
        """How often each lemma follows another: ``source``, ``target`` and ``count``."""
        graphs = [question.graph for question in self.questions if question.graph is not None]
        if not graphs:
            raise InputError("Only the method gtc builds a word graph. Pass --method gtc.")
        counts = pl.concat(graphs).group_by("source", "target").sum()
        return counts.sort("count", "source", "target", descending=[True, False, False])

    def table(self) -> pl.DataFrame:
        """One row for each answer: ``topic``, ``note``, and a 0/1 column ``topic_<name>`` for each topic."""
        size = len(self.notes)
        main, types = np.full(size, None), np.full(size, NONE)
        marks: dict[str, pl.Series] = {}
        for question in self.questions:
            coded = question.coded
            main[coded.rows] = np.array([*coded.topics, None], object)[question.main]
            types[coded.rows] = question.type_of
            for name, mentions in zip(coded.topics, coded.mentions.T, strict=True):
                column = "_".join(filter(None, ["topic", question.name, name]))
                while column in marks:
                    column += "_"
                marks[column] = pl.zeros(size, pl.Int8, eager=True).scatter(coded.rows[mentions], 1)
        fields = {
            "topic": pl.Series(main.tolist(), dtype=pl.String),
            "note": pl.Series(self.notes, dtype=pl.String),
        }
        if (types != NONE).any():
            fields["respondent_type"] = pl.Series(types + 1).replace(0, None)
        return pl.DataFrame(fields | marks)
