import datetime as dt
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from demdx.errors import InputError
from demdx.sheets.dates import read_dates
from demdx.sheets.sheet import Cells, Sheet

SPELLINGS = ["%Y-%m-%d", "%Y/%m/%d", "%Y%m%d", "%Y-%m-%dT00:00:00", "%d/%m/%Y", "%m/%d/%Y"]
SPELLINGS += ["%d.%m.%Y", "%m/%d/%y", "%d-%b-%Y", "%d-%b-%y", "%B %d, %Y", "%m/%d/%Y 14:05"]


def dates(texts, order=None):
    rows = np.arange(len(texts))
    cells = Cells("seen", texts, rows)
    return read_dates(Sheet(Path("t.csv"), {}, rows + 2), cells, order, "Say which.").tolist()


@given(st.lists(st.dates(dt.date(1990, 1, 1), dt.date(2040, 1, 1))), st.sampled_from(SPELLINGS))
def test_dates_come_back_in_any_spelling(some, spelling):
    expected = [dt.date(2020, 3, 25), *some]
    assert dates([date.strftime(spelling) for date in expected]) == expected


def test_day_or_month_first_is_not_guessed():
    with pytest.raises(InputError, match=r"line 3, column seen: '01/02/2024' could be day-first"):
        dates(["03/03/2024", "01/02/2024"])
    with pytest.raises(InputError, match="year-first"):
        dates(["20-01-15", "21-03-14"])
    assert dates(["Sat 01/02/2024"], "dmy") == [dt.date(2024, 2, 1)]
    assert dates(["01/02/2024"], "mdy") == [dt.date(2024, 1, 2)]


def test_a_mixture_of_orders_is_refused():
    with pytest.raises(InputError, match="mixes"):
        dates(["25/03/2024", "03/26/2024"])


def test_a_spreadsheet_serial_is_a_date_and_a_part_of_one_is_not():
    assert dates(["43831", "March 2020", "2020-02-30", ""]) == [dt.date(2020, 1, 1), *[None] * 3]
