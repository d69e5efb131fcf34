"""The cluster as Python users meet it."""

import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from typing import Any

from sociolect.authors.profile import Profiles, write_profiles
from sociolect.base.columns import as_list
from sociolect.bots.find import bots_in
from sociolect.bots.result import Bots
from sociolect.cluster.session import on_cluster
from sociolect.corpus.build import Corpus, build_corpus
from sociolect.corpus.plan import Plan
from sociolect.corpus.source import PathLike, Source
from sociolect.corpus.write import check_output
from sociolect.evaluation.rank import Ranker, Ranking, write_ranking
from sociolect.model import stored
from sociolect.model.model import Asking, Model
from sociolect.model.predicting import Predicted, write_predictions
from sociolect.model.profiler import Profiler

type Paths = PathLike | Iterable[PathLike]
_READING = ("text", "author", "where", "format", "encoding", "skip_bad", "sheet", "fields")


class Cluster:
    """Runs jobs on a Dask cluster. ``scheduler`` is its address or a ``distributed.Client``.

    Its methods do what the commands of the same names do, over files. Each also takes the keywords of
    ``sociolect.read``. In a ``with`` block, ``read``, ``Profiler.fit``, ``evaluate`` and ``compare`` use the
    workers too. ``scratch`` is a folder that all machines share: by default the output's, or the working one.
    """

    def __init__(self, scheduler: Any, scratch: PathLike | None = None) -> None:
        self.scheduler, self.scratch = scheduler, scratch
        self._blocks: list[ExitStack] = []

    def __enter__(self) -> Cluster:
        block = ExitStack()
        block.enter_context(on_cluster(self.scheduler, self.scratch, "python", [], None))
        self._blocks.append(block)
        return self

    def __exit__(self, *failure: Any) -> None:
        self._blocks.pop().__exit__(*failure)

    def predict(
        self,
        model: Profiler | PathLike,
        paths: Paths,
        output: PathLike,
        *,
        top: int = 1,
        per: str | None = None,
        only: Sequence[Any] = (),
        open_set: bool = False,
        always_label: bool = False,
        **reading: Any,
    ) -> Predicted:
        """Write a label for each row or author to ``output``."""
        asking = Asking(tuple(map(str, as_list(only, "only"))), open_set, always_label=always_label)
        with self._job("predict", paths, output, reading) as source:
            return write_predictions(_model(model, output), source, os.fspath(output), asking, per, top)

    def rank(
        self,
        model: Profiler | PathLike,
        paths: Paths,
        output: PathLike,
        *,
        label: Any,
        base_rate: float | None = None,
        target: str | None = None,
        per: str | None = None,
        **reading: Any,
    ) -> Ranking:
        """Write the authors to ``output``, in order of the probability of ``label``."""
        ranker = Ranker.of(_model(model, output), label, target=target, per=per, base_rate=base_rate)
        with self._job("rank", paths, output, reading) as source:
            return write_ranking(ranker, source, os.fspath(output))

    def corpus(self, paths: Paths, output: PathLike, **options: Any) -> Corpus:
        """Write a corpus. ``options`` are fields of ``corpus.plan.Plan``, such as ``drop=["deleted"]``."""
        reading = {name: options.pop(name) for name in _READING if name in options}
        with self._job("corpus", paths, output, reading) as source:
            return build_corpus(source, Plan(**options), os.fspath(output))

    def profile(
        self, paths: Paths, output: PathLike, *, by: str | None = None, words: int = 10, **reading: Any
    ) -> Profiles:
        """Write a profile of each author, or of each group of the column ``by``, to ``output``."""
        with self._job("profile", paths, output, reading) as source:
            return write_profiles(source, by, words, os.fspath(output))

    def bots(self, paths: Paths, *, loose: bool = False, **reading: Any) -> Bots:
        """As ``find_bots``, over files."""
        with self._job("bots", paths, None, reading) as source:
            flow = source.flow()
            source.column(flow.head(), "author", "--author")
            return bots_in(flow, loose=loose)

    @contextmanager
    def _job(
        self, name: str, paths: Paths, output: PathLike | None, reading: dict[str, Any]
    ) -> Iterator[Source]:
        source = Source.of(paths, **reading)
        check_output(output, source.paths)
        with on_cluster(self.scheduler, self.scratch, name, source.paths, output):
            yield source


def _model(model: Profiler | PathLike, output: PathLike) -> Model:
    if isinstance(model, Profiler):
        return model._model
    check_output(output, [model])
    loaded: Model = stored.load(model)
    return loaded
