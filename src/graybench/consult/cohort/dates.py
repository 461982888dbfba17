"""Dates as people type them. The order of day and month is never guessed."""

import datetime
import re
from collections.abc import Sequence
from contextlib import suppress

from dateutil import parser

from graybench.sheets import Sheet

_YEAR_LAST = re.compile(
    r"(?i)(?:(?:mon|tue|wed|thu|fri|sat|sun)\w*\W+|\d\d?:[\d:]+ ?(?:[ap]m)?\W+)*"
    r"(\d{1,2})( ?[/.-] ?| )(\d{1,2})\2(\d{4}|\d{2})(?![\d:])"
)
_ISO = re.compile(r"\d{4}\D\d\d?\D\d")
_UNLIKE_DEFAULTS = (datetime.datetime(2000, 1, 1), datetime.datetime(2004, 3, 3))


def read_dates(sheet: Sheet, columns: Sequence[str]) -> list[list[datetime.date | None]]:
    """One list per column, with None for a blank. A 13 or more anywhere settles the order."""
    cells = {cell for column in columns for cell in sheet.columns[column]}
    numbers = [(int(m[1]), int(m[3])) for m in map(_YEAR_LAST.match, cells) if m]
    day_first = any(first > 12 for first, _ in numbers)
    month_first = any(second > 12 for _, second in numbers)
    order = day_first if day_first != month_first else None
    return [sheet.parse(column, lambda cell: _date(cell, order)) for column in columns]


def latest_reading(text: str) -> datetime.date | None:
    """The last day that a date in free text may mean: 31 March for "March 2024"."""
    year_end, days = datetime.datetime(1900, 12, 31), []
    for day_first in [False] if _ISO.search(text) else [False, True]:
        with suppress(ValueError, OverflowError):
            found = parser.parse(
                text[:200], default=year_end, fuzzy=True, ignoretz=True, dayfirst=day_first
            )
            days.append(found.date())
    return max(days, default=None)


def _date(cell: str, day_first: bool | None) -> datetime.date | None:
    if not cell:
        return None
    numeric = _YEAR_LAST.match(cell)
    if numeric and day_first is None and int(numeric[1]) != int(numeric[3]):
        raise ValueError(
            f"is {cell!r}, and the file does not settle which is the day; use YYYY-MM-DD"
        )
    try:
        # A part that the cell lacks comes from the default, and so differs between the two.
        (date,) = {
            parser.parse(
                cell, default=default, ignoretz=True, dayfirst=bool(numeric and day_first)
            ).date()
            for default in _UNLIKE_DEFAULTS
        }
    except (ValueError, OverflowError):
        raise ValueError(f"is {cell[:40]!r}, which is not a whole date; use YYYY-MM-DD") from None
    return date
