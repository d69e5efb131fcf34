"""A search for a recipe: what it found, and how that holds on rows that it did not see."""

from itertools import accumulate

from sociolect.evaluation.scores import METRICS
from sociolect.evaluation.tune import Tuning
from sociolect.report.summary import Block, Lines, Series, Summary, Table
from sociolect.report.views.compare import differences, listing

_SHOWN = 8


def summarize(result: Tuning) -> Summary:
    metric, start, final = METRICS[result.metric], result.unseen[0], result.unseen[-1].standing
    estimate = f"On {result.unseen_rows:,} {result.unit}s that the search did not see, "
    estimate += f"its {metric} is {final.score:.1%}"
    if result.best:
        judged = "a significant difference" if final.verdict else "a difference that could be chance"
        finding = (
            f"The best recipe is {result.trials[result.best].description}. {estimate}, "
            f"against {start.standing.score:.1%} for {start.name}: {judged}."
        )
    else:
        finding = f"Nothing tried beat {start.name}, so that is the recipe. {estimate}."
    ranked = sorted(result.trials, key=lambda trial: -trial.score)
    shown = [trial for place, trial in enumerate(ranked) if place < _SHOWN or trial is result.trials[0]]
    seconds, scores = [trial.seconds for trial in result.trials], [trial.score for trial in result.trials]
    blocks: list[Block] = [
        listing(result.unseen, "test", result.metric, "on rows that the search did not see")
    ]
    if result.best:
        blocks.append(differences(result.unseen, "test", result.metric, f"Difference from {start.name}"))
    blocks += [
        Table(
            title="The best trials",
            caption="These scores chose the winner, so they flatter it.",
            columns=[metric, "recipe"],
            rows=[[100 * trial.score, trial.description] for trial in shown],
            formats={metric: ".2f"},
            total=len(ranked),
        ),
        Lines(
            title="The search",
            series=[Series("best so far", seconds, list(accumulate(scores, max)))],
            x_label="seconds",
            y_label=metric,
            percent=True,
        ),
    ]
    return Summary(
        title=f"A recipe for {start.target}",
        finding=finding,
        blocks=blocks,
        method=[
            f"Split: {result.split}. One part was kept from the search, with its authors, for the estimate.",
            f"Tried {len(ranked):,} recipes in {result.seconds:.0f} s. "
            f"Wrote {result.path}; pass it to train with --recipe.",
        ],
        warnings=result.warnings,
        data={
            "metric": result.metric,
            "estimate": final.score,
            "interval": final.interval,
            "search_score": result.trials[result.best].score,
            "auto_search_score": result.trials[0].score,
            "unseen": result.unseen,
            "split": result.split,
            "recipe": result.recipe.to_table(),
            "trials": result.trials,
            "seconds": result.seconds,
        },
    )
