"""The conditions under which a score is measured again, to see what it rests on."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from sociolect.evaluation.crossval import Setup, cross_validate, outcomes_of
from sociolect.evaluation.outcomes import Outcomes
from sociolect.evaluation.result import Check
from sociolect.evaluation.sample import Sample
from sociolect.evaluation.scores import Scores
from sociolect.evaluation.splitting import Plan, plans

_DIVISORS = (4, 16, 64)
_FEWEST_CHARS = 10


def shares_for(sample: Sample, rows: int) -> tuple[float, ...]:
    """The whole of each row, and smaller shares of it that still leave a few words."""
    usual = sum(map(len, sample.texts)) / rows
    return (
        1,
        *(
            1 / divisor
            for divisor in _DIVISORS
            if divisor == _DIVISORS[0] or usual / divisor >= _FEWEST_CHARS
        ),
    )


def less_text(
    shares: Sequence[float], outcomes: Sequence[Outcomes], by_posts: bool, seed: int
) -> Iterator[Check]:
    for share, own in zip(shares[1:], outcomes[1:], strict=True):
        assert own.amounts is not None
        size = f"{np.median(own.amounts):,.0f} {'posts' if by_posts else 'characters'}"
        yield Check(
            f"text_1_in_{1 / share:.0f}",
            f"1/{1 / share:.0f} of the text (about {size})",
            Scores.of(own, seed),
        )


def retrained(sample: Sample, plan: Plan, setup: Setup, unseen: str | None) -> dict[str, list[Check]]:
    """For each target of ``plan``, the checks that need models of their own."""
    recipe, setup = setup.recipe, replace(setup, shares=(1,))
    conditions = []
    if recipe.text.keep:
        masked = replace(setup, recipe=recipe.with_text(keep=()))
        conditions.append(("kept_tokens_masked", f"{' and '.join(recipe.text.keep)} masked", plan, masked))
    if not recipe.text.mask_content:
        masked = replace(setup, recipe=recipe.with_text(mask_content=True, keep=()))
        conditions.append(("content_masked", "content words masked", plan, masked))
    if sample.groups is not None:
        for other in plans(replace(sample, groups=None), setup.seed, recipe.blend.families, unseen):
            if other.rows.targets[0].target == plan.rows.targets[0].target:
                conditions.append(("groups_not_held_out", "groups on both sides", other, setup))
    checks: dict[str, list[Check]] = {data.target: [] for data in plan.rows.targets}
    for name, description, own, how in conditions:
        answers = cross_validate(own, how)
        for data in own.rows.targets:
            outcomes = outcomes_of(own.rows, data, own.splits, answers[data.target][0], unseen)
            checks[data.target].append(Check(name, description, Scores.of(outcomes, setup.seed)))
    return checks
