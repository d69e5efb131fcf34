"""Dates and times as platforms and people spell them."""

import polars as pl

from sociolect.base.errors import InputError
from sociolect.corpus.columns import TIME

_EARLIEST, _LATEST = 1e8, 1e10  # seconds since 1970: smaller numbers are durations or years
_NUMERIC = r"^([0-9]{1,2})[/.\- ]+([0-9]{1,2})[/.\- ]+(?:[0-9]{4}|[0-9]{2})\b"
_CLOCKS = ("%H:%M:%S%.f", "%H:%M", "%I:%M:%S %p", "%I:%M %p")
_DAYS = ("%Y %m %d", "%Y%m%d", "%d %B %y", "%B %d %y", "%d %B %Y", "%B %d %Y")
_PARTS = (
    r"^(?:(?:MON|TUE|WED|THU|FRI|SAT|SUN)[A-Z]*,? )?(?<day>.+?)"
    r"(?:(?:T|,? +| AT )(?<clock>[0-9]{1,2}:[0-9:.,]+[0-9](?: ?[AP]M)?)"
    r" ?(?:Z|UTC|GMT)? ?(?:(?<sign>[+-])(?<hours>[0-9]{2}):?(?<minutes>[0-9]{2})?)?(?<year> [0-9]{4})?)?$"
)


def parse_times(values: pl.Series) -> pl.Series:
    """Times in UTC; null where a value is not one. A time with no zone is taken to be UTC.

    >>> spelled = ["2019-04-13 10:00", "13/04/2019 12:00 +0200", "Sat Apr 13 10:00:00 +0000 2019"]
    >>> parse_times(pl.Series(spelled)).n_unique()
    1
    """
    if values.dtype == pl.Date or isinstance(values.dtype, pl.Datetime):
        return values.cast(TIME)
    text = values.cast(pl.String).str.strip_chars()
    times = _from_epoch(text.cast(pl.Float64, strict=False))
    if times.null_count() > text.null_count():
        times = times.fill_null(text.str.to_datetime("%+", time_unit="us", time_zone="UTC", strict=False))
    if times.null_count() > text.null_count():
        times = times.fill_null(_from_words(text))
    return times.alias(values.name)


def _from_epoch(numbers: pl.Series) -> pl.Series:
    number = pl.first()
    units = (
        pl.when(number.is_between(_EARLIEST * unit, _LATEST * unit)).then(number * (1e6 / unit))
        for unit in (1, 1e3, 1e6, 1e9)
    )
    return numbers.to_frame().select(pl.coalesce(units).round().cast(pl.Int64).cast(TIME)).to_series()


def _from_words(text: pl.Series) -> pl.Series:
    parts = text.str.replace_all(r"\s+", " ").str.to_uppercase().str.extract_groups(_PARTS).struct.unnest()
    day = (parts["day"] + parts["year"].fill_null("")).str.replace(r"([0-9])(?:ST|ND|RD|TH)\b", "$1")
    day = day.str.replace_all(r"[/.,\- ]+", " ").str.strip_chars().str.replace("SEPT ", "SEP ")
    order = _order(text)
    short = day.str.contains(r"^[0-9]{1,2} [0-9]")
    dates = _first_fit(day.set(short.fill_null(False), None), _DAYS, pl.Date())
    dates = dates.fill_null(_first_fit(day, (f"{order} %y", f"{order} %Y"), pl.Date()))
    clock = parts["clock"].fill_null("00:00").str.replace(",", ".").str.replace(r" ?([AP]M)", " $1")
    minutes = pl.col("hours").cast(pl.Int64) * 60 + pl.col("minutes").cast(pl.Int64).fill_null(0)
    east = pl.when(pl.col("sign") == "-").then(-minutes).otherwise(minutes).fill_null(0)
    local = pl.lit(dates).dt.combine(pl.lit(_first_fit(clock, _CLOCKS, pl.Time())))
    return parts.select((local - pl.duration(minutes=east)).cast(TIME)).to_series()


def _first_fit(text: pl.Series, layouts: tuple[str, ...], kind: pl.Date | pl.Time) -> pl.Series:
    parsed = pl.Series(dtype=kind).clear(len(text))
    for layout in layouts:
        if parsed.null_count() > text.null_count():
            parsed = parsed.fill_null(text.str.strptime(kind, layout, strict=False))
    return parsed


def _order(text: pl.Series) -> str:
    """Whether dates such as 03/04/2019 put the day first, as the other values of the column show."""
    numeric = text.filter(text.str.contains(_NUMERIC))
    first, second = (numeric.str.extract(_NUMERIC, group).cast(pl.Int8) for group in (1, 2))
    day_first = (first > 12).any() or numeric.str.contains(r"^[0-9]+\.").any()
    if day_first == (second > 12).any() and (first != second).any():
        example = numeric.filter(second > 12 if day_first else first != second)[0]
        raise InputError(
            f"Cannot tell whether the day or the month comes first in the column {text.name!r}, as in "
            f"{example!r}. Write the dates as YYYY-MM-DD."
        )
    return "%d %m" if day_first else "%m %d"
