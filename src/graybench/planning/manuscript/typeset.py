"""A paper's table: exact values in Parquet and CSV, a captioned page in Markdown and LaTeX."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from graybench.files import write_text
from graybench.planning.manuscript.labels import SOURCES
from graybench.printing import counted
from graybench.tables import latex_text, to_markdown, write_values

Columns = dict[str, Callable[[Any], object]]
NOTHING = "\N{EN DASH}"
_LINE_CHARACTERS = 104  # what a line of about 16 cm holds in \footnotesize
_GAP_CHARACTERS = 2
_ROWS_KEPT_TOGETHER = 20
_LONGEST_WORD = 16  # longer ones, such as checksums, may break
_NUMERIC = re.compile(r"[+\N{MINUS SIGN}<>]?\d[\d\s.,%/()+<>\N{MINUS SIGN}\N{EN DASH}tof]*")
_LATEX_SYMBOLS = {
    "\N{MINUS SIGN}": r"\ensuremath{-}",
    "\N{EN DASH}": "--",
    "\N{NO-BREAK SPACE}": "~",
    "\N{ZERO WIDTH SPACE}": r"\allowbreak{}",
    "≤": r"\ensuremath{\leq}",
    "≥": r"\ensuremath{\geq}",
    "†": r"\dag{}",
    "…": r"\ldots{}",
}


def latex(text: str) -> str:
    """Text that any engine sets: a character that pdfLaTeX may lack is named by its code point."""

    def spell(match: re.Match[str]) -> str:
        return _LATEX_SYMBOLS.get(match[0], f"{{[}}U+{ord(match[0]):04X}]")

    return re.sub(r"[^ -~à-ïñ-öø-ýÀ-ÏÑ-ÖØ-Ýß]", spell, latex_text(text))


def _breakable(text: str) -> str:
    def loosen(match: re.Match[str]) -> str:
        return re.sub(r"[^_/]{0,7}[_/]|.{8}", "\\g<0>\N{ZERO WIDTH SPACE}", match[0])

    return re.sub(rf"\S{{{_LONGEST_WORD + 1},}}", loosen, text)


@dataclass(frozen=True)
class Table:
    caption: str
    data: pd.DataFrame
    columns: Columns
    """By heading: the printed cell, from a row of `data`."""
    note: str = ""
    sectioned: bool = False
    """The first column is printed only where it changes: in LaTeX, as a heading across the rest."""
    unstarted: int = 0
    """Among the attempts that the table is about."""
    if_empty: str = "Nothing that this table needs was run."

    def cells(self) -> list[list[str]]:
        rows = [
            [str(cell(row)) for cell in self.columns.values()] for row in self.data.itertuples()
        ]
        if not self.sectioned:
            return rows
        above = [None, *(row[0] for row in rows)]
        return [
            ["" if row[0] == last else row[0], *row[1:]]
            for row, last in zip(rows, above, strict=False)
        ]

    def footnote(self, source: str) -> str:
        parts = [self.if_empty if self.data.empty else self.note, f"Data: {SOURCES[source]}."]
        if "result" in self.data and (self.data.result == "partial").any():
            parts.insert(0, "† Has unstarted attempts, which score 0.")
        if self.unstarted:
            parts.insert(0, f"Partial result: {counted(self.unstarted, 'attempt')} unstarted.")
        return " ".join(filter(None, parts))

    def to_markdown(self, source: str) -> str:
        body = to_markdown(pd.DataFrame(self.cells(), columns=list(self.columns)))
        return f"**{self.caption}**\n\n{body}\n{self.footnote(source)}\n"

    def to_latex(self, source: str) -> str:
        """For the packages array, booktabs and longtable. It is as wide as the line."""
        cells, first = self.cells(), int(self.sectioned)
        headings = list(self.columns)[first:]
        columns = [[row[place] for row in cells] for place in range(first, len(self.columns))]
        layout = "".join(map(_latex_column, columns, _width_shares(headings, columns)))
        across = rf"\multicolumn{{{len(headings)}}}{{{_latex_column([''], 0.999, hangs=False)}}}"
        header = [r"\toprule", _latex_row(headings), r"\midrule"]
        body = []
        for number, row in enumerate(cells):
            if self.sectioned and row[0]:
                body += [r"\addlinespace"] * bool(number)
                body.append(rf"{across}{{\textit{{{latex(_breakable(row[0]))}}}}} \\*")
            body.append(_latex_row(row[first:]) + "*" * (len(cells) <= _ROWS_KEPT_TOGETHER))
        lines = [
            r"\begingroup\footnotesize",
            r"\setlength{\tabcolsep}{4pt}\setlength{\LTcapwidth}{\linewidth}",
            rf"\begin{{longtable}}{{{layout}}}",
            rf"\caption*{{\textbf{{{latex(self.caption)}}}}} \\",
            *(*header, r"\endfirsthead", *header, r"\endhead"),
            r"\bottomrule\addlinespace",
            rf"{across}{{{latex(self.footnote(source))}}} \\",
            r"\endlastfoot",
            *body,
            r"\end{longtable}",
            r"\endgroup",
        ]
        return "\n".join(lines) + "\n"

    def write(self, stem: Path | str, source: str) -> None:
        write_values(self.data.assign(source=source), Path(stem))
        write_text(Path(stem).with_suffix(".md"), self.to_markdown(source))
        write_text(Path(stem).with_suffix(".tex"), self.to_latex(source))


def _latex_row(cells: list[str]) -> str:
    return " & ".join(latex(_breakable(cell)) for cell in cells) + r" \\"


def _is_numeric(column: list[str]) -> bool:
    values = [cell for cell in column if cell not in ("", NOTHING)]
    return bool(values) and all(map(_NUMERIC.fullmatch, values))


def _latex_column(column: list[str], share: float, hangs: bool = True) -> str:
    look = r"\raggedright" + r"\hangindent=0.8em" * hangs
    look = r"\raggedleft" if _is_numeric(column) else look
    return rf">{{{look}\arraybackslash}}p{{\dimexpr{share:.4f}\linewidth-2\tabcolsep}}"


def _width_shares(headings: list[str], columns: list[list[str]]) -> list[float]:
    """Numbers and words stay whole. The rest of the line goes where it saves the most lines."""
    widths, lengths = [], []
    for heading, column in zip(headings, columns, strict=True):
        words = [word for cell in [heading, *column] for word in cell.split(" ")]
        whole = max(map(len, column)) if _is_numeric(column) else 0
        widths.append(max(whole, min(max(map(len, words)), _LONGEST_WORD) + 2))
        lengths.append(np.array([len(cell) + 1 for cell in [heading, *column]]))
    for _ in range(_LINE_CHARACTERS - sum(widths) - _GAP_CHARACTERS * len(widths)):
        savings = [n[n > width].sum() / width**2 for n, width in zip(lengths, widths, strict=True)]
        if any(savings):
            widths[int(np.argmax(savings))] += 1
    padded = np.array(widths) + _GAP_CHARACTERS
    return list(0.999 * padded / padded.sum())
