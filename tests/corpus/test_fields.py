from datetime import UTC, datetime

import polars as pl
import pytest

from sociolect import InputError
from sociolect.corpus.fields import post_fields


@pytest.mark.parametrize(
    "spelled",
    [
        "2019-04-13T14:30:00Z",
        "2019-04-13 16:30:00+02:00",
        "2019/4/13 14:30",
        "13.04.2019 14:30",
        "4/13/19 2:30 PM",
        "April 13th, 2019 at 2:30pm",
        "Sat, 13 Apr 2019 14:30:00 GMT",
        "Sat Apr 13 14:30:00 +0000 2019",
        "1555165800",
        "1555165800000",
    ],
)
def test_spellings_of_one_time(spelled):
    frame = pl.DataFrame({"Created At": [spelled, None, "NA"]})
    assert post_fields(frame).time.to_list() == [datetime(2019, 4, 13, 14, 30, tzinfo=UTC), None, None]


def test_day_and_month_are_told_apart_by_the_column_or_not_at_all():
    assert post_fields(pl.DataFrame({"date": ["03/04/2019", "13/04/2019"]})).time.dt.month().to_list() == [
        4,
        4,
    ]
    with pytest.raises(InputError, match="day or the month"):
        _ = post_fields(pl.DataFrame({"date": ["03/04/2019"]})).time


def test_columns_that_only_share_a_name_are_not_fields():
    fields = post_fields(pl.DataFrame({"time": ["41", "2019"], "reply": ["yes", "I think so"]}))
    assert (fields.time, fields.reply, fields.repost, fields.community) == (None,) * 4


def test_coordinates():
    fields = post_fields(pl.DataFrame({"Lat": ["52,1", None], "long": ["\u22124.5", "200"]}))
    assert fields.latitude.to_list() == [52.1, None]
    with pytest.raises(InputError, match="'200', which is not a longitude"):
        _ = fields.longitude
