"""The demo: its training summary, with explained predictions and what to try next."""

import shlex
from dataclasses import replace

from sociolect.evaluation.demo import Demo
from sociolect.report.summary import Facts, Passages, Summary
from sociolect.report.views import train
from sociolect.report.views.explain import as_data, chance, passages


def summarize(result: Demo) -> Summary:
    summary = train.summarize(result.training)
    shown = [
        passage
        for author, era, found in result.examples
        for passage in passages(
            found, f"{found.prediction}, {chance(found.probability)} (by {author}, {era})"
        )
    ]
    model, test, data = (
        shlex.quote(str(result.folder / name)) for name in ("model.sociolect", "test.csv", "train.csv")
    )
    next_steps = [
        ("score it", f"sociolect evaluate {test} --model {model}"),
        ("explain", f'sociolect explain {model} "We will fix our schools."'),
        ("train", f"sociolect train {data} --target author -o authors.sociolect"),
    ]
    examples = Passages(title="Paragraphs by presidents it has never read", items=shown)
    return replace(
        summary,
        title="In which era did a paragraph's president take office?",
        blocks=[
            *summary.blocks[:1],
            examples,
            *summary.blocks[1:],
            Facts(title="Try next", items=next_steps),
        ],
        method=[*summary.method, result.credit],
        data={
            **summary.data,
            "folder": str(result.folder),
            "examples": [as_data(e[2]) for e in result.examples],
        },
    )
