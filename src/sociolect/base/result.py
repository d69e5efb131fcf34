"""What all results share: they draw themselves in a notebook."""

from importlib import import_module
from typing import ClassVar


class Result:
    """The outcome of an analysis. ``view`` names the module of ``report.views`` that summarises it."""

    view: ClassVar[str]

    def _repr_html_(self) -> str:
        from sociolect.report.html import to_inline_html
        from sociolect.report.summary import summarize

        return to_inline_html(summarize(self))

    def _for_paper(self, latex: bool) -> str:
        """The result's tables as Markdown or LaTeX, where its view has such a form."""
        return str(import_module(f"sociolect.report.views.{self.view}").for_paper(self, latex))
