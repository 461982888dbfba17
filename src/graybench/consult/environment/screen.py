"""Turn away queries that ask the record for a judgement instead of a recorded fact."""

import re

MAX_QUERY_CHARACTERS = 500

_TOO_LONG = f"Keep a query within {MAX_QUERY_CHARACTERS} characters."
_NOT_A_FACT = "The record holds facts, not judgements. Ask for one recorded variable."
_TREATMENT = (
    r"(?:(?:first[- ]line|adjuvant|systemic|initial) ){0,2}"
    r"(?:treatment|therapy|chemo\w*|regimen|option|drug|plan|approach|management)s?"
)
_CUES = (
    r"(?:in)?eligib\w+|candida(?:te|tes|cy)|qualif(?:y|ies)",
    r"(?:un)?fit(?:ness)? (?:enough|for|to)|(?:well|strong|healthy) enough",
    r"(?:can|could|will|would|able to|ability to|likely to) (?:\w+ ){0,3}tolerate",
    r"recommend\w*|advis(?:e|ed|able)|advice|should|ought|suggested|you suggest",
    r"(?:in)?appropriate\w*|(?:un)?suitab\w+|warranted|safe (?:to|for)|contraindicated",
    r"(?:is|are|be) (?:\w+ ){0,3}indicated(?! (?:in|on|by) )|benefits? (?:from|of)",
    rf"(?:best|better|optimal|preferred|ideal|right|planned|next) {_TREATMENT}",
    r"(?:treatment|therapy|chemotherapy) (?:plan|option)s?|guidelines?|nccn",
    r"compare|comparison of|better than|(?:is|be) better|superior to|pros and cons",
    r"what if|what would|prognosis|interpret|(?:do|would) you|your opinion",
)
_JUDGEMENT = re.compile(rf"\b(?:{'|'.join(_CUES)})\b", re.IGNORECASE)


def screen(query: str) -> str | None:
    """The corrective message for a query that is rejected, or None for one that may run."""
    if len(query) > MAX_QUERY_CHARACTERS:
        return _TOO_LONG
    return _NOT_A_FACT if _JUDGEMENT.search(query) else None
