"""Write a table as Parquet, CSV, Markdown and LaTeX. Text stays text in each."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cache, partial
from pathlib import Path
from typing import Any, get_args, get_origin

import pandas as pd

from graybench.errors import InputError
from graybench.files import replacing, write_text

_DTYPES = {bool: "bool", int: "int64", float: "float64"}
_NULLABLE_DTYPES = {bool: "boolean", int: "Int64", float: "float64"}
_FORMULA = re.compile(r"\s*[=+\-@]|[\t\r]")
_MARKDOWN_SPECIAL = re.compile(r"[\\`*\[\]<>|&$~]|(?<!\w)_|_(?!\w)")
_LATEX_ESCAPES = str.maketrans(
    {character: "\\" + character for character in "&%$#_{}"}
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}", "[": "{[}", "*": "{*}"}
)


def _dtype(annotation: Any) -> str:
    if get_origin(annotation) and type(None) in get_args(annotation):
        return _NULLABLE_DTYPES[get_args(annotation)[0]]
    return _DTYPES.get(annotation, "str")


def typed_frame(rows: Iterable[Mapping[str, Any]], columns: Mapping[str, Any]) -> pd.DataFrame:
    """Columns keep their types even when they are empty."""
    dtypes = {name: _dtype(annotation) for name, annotation in columns.items()}
    return pd.DataFrame(list(rows), columns=list(columns)).astype(dtypes)


def spreadsheet_text(value: Any) -> Any:
    """Put an apostrophe before text that a spreadsheet would run as a formula."""
    return f"'{value}" if isinstance(value, str) and _FORMULA.match(value) else value


def latex_text(text: str) -> str:
    return text.translate(_LATEX_ESCAPES)


def write_csv(frame: pd.DataFrame, path: Path | str) -> None:
    safe = frame.copy()
    for name in frame.select_dtypes(include=["object", "string", "category"]):
        safe[name] = frame[name].astype(object).map(spreadsheet_text)
    with replacing(path) as scratch:
        safe.to_csv(scratch, index=False, lineterminator="\n")


def _printed(value: Any) -> str:
    if not isinstance(value, str) and pd.isna(value):
        return ""
    if isinstance(value, float):
        return f"{value:.4g}" if abs(value) < 1e4 else f"{value:.0f}"
    return " ".join(str(value).split())


def _printed_columns(frame: pd.DataFrame) -> list[list[str]]:
    """Each begins with its heading."""
    return [list(map(_printed, [name, *column.tolist()])) for name, column in frame.items()]


def _escaped_rows(columns: list[list[str]], escape: Callable[[str], str]) -> list[Sequence[str]]:
    remembering = cache(escape)  # most cells repeat
    return list(zip(*(map(remembering, column) for column in columns), strict=True))


def to_markdown(frame: pd.DataFrame) -> str:
    rows = _escaped_rows(_printed_columns(frame), partial(_MARKDOWN_SPECIAL.sub, r"\\\g<0>"))
    rows.insert(1, ["---"] * frame.shape[1])
    return "".join(f"| {' | '.join(row)} |\n" for row in rows)


def to_latex(frame: pd.DataFrame) -> str:
    """A `longtable` with `booktabs` rules."""
    printed = _printed_columns(frame)
    header, *body = [" & ".join(row) + r" \\" for row in _escaped_rows(printed, latex_text)]

    def alignment(column: int) -> str:
        if pd.api.types.is_numeric_dtype(frame.dtypes.iloc[column]):
            return "r"
        return "p{5cm}" if max(map(len, printed[column])) > 40 else "l"

    columns = "".join(map(alignment, range(frame.shape[1])))
    lines = [rf"\begin{{longtable}}{{{columns}}}", r"\toprule", header, r"\midrule", r"\endhead"]
    return "\n".join([*lines, *body, r"\bottomrule", r"\end{longtable}", ""])


def write_values(frame: pd.DataFrame, stem: Path) -> None:
    """Write the two forms that round nothing."""
    with replacing(stem.with_suffix(".parquet")) as scratch:
        frame.to_parquet(scratch, index=False)
    write_csv(frame, stem.with_suffix(".csv"))


def write_table(frame: pd.DataFrame, stem: Path | str) -> None:
    """Write all four forms beside each other. `stem` may be the path of any one of them."""
    stem = Path(stem)
    write_values(frame, stem)
    write_text(stem.with_suffix(".md"), to_markdown(frame))
    write_text(stem.with_suffix(".tex"), to_latex(frame))


def write_tables(tables: Mapping[str, pd.DataFrame], folder: Path) -> None:
    """Into a folder that a user named."""
    try:
        for name, frame in tables.items():
            write_table(frame, folder / name)
    except OSError as error:
        raise InputError(f"{folder}: cannot write there ({error.strerror})") from error
