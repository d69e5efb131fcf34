"""Find the header among a sheet's first rows: under a title, or spread over a survey tool's rows."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from sociolect.corpus.columns import folded

ROWS_SEEN = 50
Row = Sequence[str]


@dataclass(frozen=True)
class Header:
    names: list[str]
    start: int  # the row it starts on
    end: int  # the first row of data


def find_header(rows: Sequence[Row], wanted: str) -> Header:
    """The header of a sheet that has at least one filled cell.

    >>> find_header([["Wave 2", ""], ["", ""], ["id", "answer"], ["1", "yes"]], "text")
    Header(names=['id', 'answer'], start=2, end=3)
    """
    filled = {at: count for at, row in enumerate(rows) if (count := sum(bool(cell.strip()) for cell in row))}
    width = Counter(len(rows[at]) for at in reversed(filled)).most_common(1)[0][0]
    full = [at for at in filled if len(rows[at]) >= width and 2 * filled[at] > max(filled.values())]
    start = full[0] if full else next(iter(filled))
    # Only a row above, or next to, the widest ones can be the header: further down, "text" is data.
    for at in filled:
        if folded(wanted) in map(folded, rows[at]) and (at <= start or filled[at] >= filled[start] > 1):
            start = at
            break
    start = next((at for at in filled if at < start and _is_surveymonkey(rows[at])), start)
    names, below = list(rows[start]), rows[start + 1 : start + 3]
    if len(below) == 2 and any(cell.startswith('{"ImportId"') for cell in below[1]):  # Qualtrics
        return Header(distinct(names), start, start + 3)
    if below and _is_surveymonkey(names) and not any(below[0][:1]):
        return Header(distinct(_two_rows(names, below[0])), start, start + 2)
    return Header(distinct(names), start, start + 1)


def _is_surveymonkey(names: Row) -> bool:
    return bool(names) and folded(names[0]).replace("_", "") == "respondentid"


def _two_rows(questions: Row, parts: Row) -> list[str]:
    names, question = [], ""
    for above, part in zip(questions, [*parts, *[""] * len(questions)], strict=False):
        question = above.strip() or question
        whole = part.strip() in ("", "Response", "Open-Ended Response")
        names.append(question if whole else f"{question}: {part.strip()}")
    return names


def distinct(names: Row) -> list[str]:
    """Names for unnamed and repeated columns.

    >>> distinct(["", " why", "why"])
    ['column_1', 'why', 'why_2']
    """
    given = [name.strip() or f"column_{at}" for at, name in enumerate(names, 1)]
    taken, repeats = set(given), Counter[str]()
    for at, name in enumerate(given):
        repeats[name] += 1
        if repeats[name] > 1:
            while (new := f"{name}_{repeats[name]}") in taken:
                repeats[name] += 1
            taken.add(new)
            given[at] = new
    return given
