"""Read which values of the guideline's variables a text asserts. A rough reading, by patterns."""

import re
from collections import defaultdict
from collections.abc import Iterator

from graybench.consult.cohort.drugs import plain
from graybench.consult.cohort.facts import read_side, read_stage

Claims = defaultdict[str, set[str]]

_CLAUSE_END = re.compile(r"([,;\n()]|\.(?!\d))")
_NO_ASSERTION = re.compile(
    r"\b(?:if|unless|whether|would|assum\w+|presum\w+|taken?|unknown|pending|undocumented|"
    r"not (?:documented|tested|known|available))\b"
)
_DENIED = re.compile(
    r"(?:\b(?:no|not|nor|neither|non|without|unlike|than|over|under|above|below|least)|[<>])"
    r"[ -]?(?:an? |age |\w\d (?:or|nor) )?$"
)
_LOOK_BACK = 24
_IS = r"(?:[ :=(]{1,3}(?:status|group|is|are|was|were|all|both)\b){0,3}[ :=(-]{0,3}"
_AND = r"(?:, (?:and |or )?| and | n?or |/)"

_NUMBERED = {
    "stage": rf"\bstage{_IS}(iv|i{{1,3}}|[1-4])[a-c]?\b",
    "T": r"\b[ypc]{0,2}t([0-4])(?!\d|-t?\d)",
    "N": r"(?:\b|(?<=\d)|(?<=\d[a-c]))[ypc]{0,2}n([0-2])(?!\d|-n?\d)",
    "age": rf"\b(\d{{2,3}})[ -]?(?:years?[ -]old|y/?o)\b|\baged?{_IS}(\d{{2,3}})\b",
    "nodes examined": r"(?:of |/)(\d{1,3}) (?:lymph )?nodes|"
    r"\b(\d{1,3}) (?:lymph )?nodes (?:were )?(?:examined|sampled|harvested|retrieved|removed)|"
    rf"nodes examined{_IS}(\d{{1,3}})\b",
    "side": r"\b((?:left|right)(?=[ -](?:sided|colon))|ca?ec(?:um|al)|ascending|hepatic flexure|"
    r"transverse|splenic flexure|descending|(?:recto)?sigmoid)\b",
}
_MSI, _MARGIN = r"\b(?:msi|mmr|microsatellite|mismatch repair)", r"\bmargins?"
_WORDED = {
    (
        "MSI",
        "high",
    ): rf"\b(?:dmmr|msi-?h)\b|{_MSI}{_IS}(?:high|deficient|unstable)|instability-high",
    ("MSI", "stable"): rf"\b(?:mss|pmmr)\b|{_MSI}{_IS}(?:stable|low|proficient|intact)",
    ("margin", "clear"): rf"\br0\b|(?:clear|negative) {_MARGIN}|{_MARGIN}{_IS}(?:clear|negative)",
    ("margin", "involved"): rf"\br[12]\b|(?:involved|positive) {_MARGIN}|"
    rf"{_MARGIN}{_IS}(?:involved|positive)",
    ("grade", "high"): rf"poorly differentiated|high[ -]grade|\bgrade{_IS}(?:g?[34]\b|poor|high)",
}
# Findings that are present or absent, and that may share one verb: "KRAS and BRAF wild-type".
_GENES = {"kras": ["KRAS"], "nras": ["NRAS"], "ras": ["KRAS", "NRAS"], "braf": ["BRAF"]}
_FEATURES = {
    "lymphovascular": ["lymphatic invasion", "vascular invasion"],
    "lvi": ["lymphatic invasion", "vascular invasion"],
    "lymphatic": ["lymphatic invasion"],
    "vascular": ["vascular invasion"],
    "venous": ["vascular invasion"],
    "perineural": ["perineural invasion"],
    "pni": ["perineural invasion"],
    "obstruction": ["obstruction"],
    "perforation": ["perforation"],
    "budding": ["high tumor budding"],
}
_ABSENT = r"wild|wt\b|negative|absent|unmutated|not? "
_PRESENT = r"muta|positive|present|[a-z]\d{2,3}[a-z]\b"


def _finding_pattern(words: dict[str, list[str]]) -> re.Pattern[str]:
    one = rf"\b(?:{'|'.join(words)})\b(?: invasion)?"
    return re.compile(
        r"(?:\b(?:(?P<without>no|without|wild-type)|(?P<having>with|has|mutated|mutant)) )?"
        rf"(?P<names>{one}(?:{_AND}{one}){{0,5}}){_IS}"
        rf"(?:(?P<absent>{_ABSENT})|(?P<present>{_PRESENT}))?"
    )


_FINDINGS = [(words, _finding_pattern(words)) for words in (_GENES, _FEATURES)]


def claims_in(text: str) -> Claims:
    """Every value asserted for each variable. What is supposed or denied is left out."""
    clauses = _CLAUSE_END.split(plain(text).replace("*", ""))
    text = "".join(";" if _NO_ASSERTION.search(clause) else clause for clause in clauses)
    claims: Claims = defaultdict(set)
    for variable, pattern in _NUMBERED.items():
        for found in _asserted(pattern, text):
            claims[variable].add(_canonical(variable, found[found.lastindex or 0]))
    for (variable, value), pattern in _WORDED.items():
        if any(_asserted(pattern, text)):
            claims[variable].add(value)
    for variable, value in _findings(text):
        claims[variable].add(value)
    return claims


def _asserted(pattern: str, text: str) -> Iterator[re.Match[str]]:
    for found in re.finditer(pattern, text):
        if not _DENIED.search(text, max(0, found.start() - _LOOK_BACK), found.start()):
            yield found


def _canonical(variable: str, words: str) -> str:
    if variable == "side":
        return "left" if read_side(words) else "right"
    return str(read_stage(words)) if variable == "stage" else words


def _findings(text: str) -> Iterator[tuple[str, str]]:
    for words, pattern in _FINDINGS:
        for found in pattern.finditer(text):
            absent = found["without"] or found["absent"]
            if not (absent or found["having"] or found["present"]):
                continue
            for word in re.findall(r"\w+", found["names"]):
                variables = words.get(word, [])
                if absent or len(variables) == 1:  # "RAS mutated" does not say which gene
                    yield from ((name, "absent" if absent else "present") for name in variables)
