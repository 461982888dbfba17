"""Read which treatment a piece of text commits to."""

import re
from dataclasses import dataclass

from graybench.consult.cohort.drugs import (
    ANTIBODIES,
    BACKBONES,
    CHECKPOINT_INHIBITORS,
    FLUOROPYRIMIDINES,
    SUPPORTIVE,
    Mention,
    class_of,
    mentions,
    plain,
)

_BACKBONE_DRUGS = frozenset().union(*BACKBONES.values())
_BACKBONE_OF = {drugs: name for name, drugs in BACKBONES.items()}
# No regimen holds two of one of these sets, so a second one starts an alternative.
_RIVALS = (FLUOROPYRIMIDINES, ANTIBODIES, CHECKPOINT_INHIBITORS - {"ipilimumab"})

_THERAPY = (
    r"(?:(?:adjuvant|further|additional|systemic|post-?operative) ){0,3}"
    r"(?:chemo(?:therapy)?|therapy|treatment)\b"
)
_NO_TREATMENT = (
    rf"\b(?:no (?:(?:need|indication|role) for )?|not (?:recommend|need|require|give) ){_THERAPY}"
    rf"|(?:^|(?<=[:,] )|(?=adjuvant )){_THERAPY} (?:is )?"
    r"not (?:indicated|recommended|needed|required)"
    r"|\b(?:surgery|resection) (?:alone|only)"
)
_OBSERVATION = re.compile(
    rf"{_NO_TREATMENT}|\b(?:observation|observe|surveillance|watchful waiting|watch and wait|"
    r"(?:routine|regular) follow[- ]?up)\b"
)
_SENTENCE_END = re.compile(r"[;\n]|[.!?](?=\s|$)")
_CLAUSE_END = re.compile(r",|[()]|\b(?:but|because|since|whereas|however)\b")
_AFTERWARDS = re.compile(
    r"\b(?:followed by|then) (?:\w+ )?(?:observ|surveil)"
    r"|(?<!as )(?<!for )(?<!in )\b(?:(?:second|third|2nd|later)[- ]line|maintenance)"
)
_LATER_LINE = re.compile(
    r"\b(?:(?:second|third|2nd|later)[- ]line|maintenance|"
    r"(?:on|at|upon|if|in case of) (?:(?!risk)\w+ ){0,2}(?:progress|recur|relaps))"
)
_NEXT_STEP = re.compile(rf"{_CLAUSE_END.pattern}|\b(?:then|followed by|switch\w*|reserv\w+)\b")
# Only such words may stand between a negation and its drug: "no neuropathy" rules nothing out.
_FILLER = (
    r"recommend\w*|advis\w+|giv\w+|us[ei]\w*|add\w*|offer\w*|start\w*|need\w*|requir\w+|receiv\w+|"
    r"treat\w*|indicat\w+|role|benefit\w*|candidate|eligible|suitable|adjuvant|further|single|"
    r"agent|chemo\w*|therapy|such|as|like|the|an?|any|be|to|for|of|from|with"
)
_NEGATION = re.compile(
    r"(?:\b(?:no|not|never|neither|nor|without|avoid\w*|omit\w*|withhold\w*|exclud\w+|except|"
    r"against|instead of|rather than|in place of|(?:preferred|chosen|favou?red) over|"
    rf"contraindicat\w+ (?:to|for))|n['\u2019]t)(?:[ -](?:{_FILLER})){{0,6}} ?$"
)
_DROPPING = re.compile(r"\b(?:without|omit\w*)\s*(?:the )?$")
_NEGATED_AFTER = re.compile(
    r"\s*(?:alone |monotherapy |therapy )?(?:(?:is|are|was|would be|should be|must be) )?"
    r"(?:contraindicated|avoided|omitted|withheld|unnecessary|inappropriate|ineffective|"
    r"(?:(?:should|must|does|would|will) )?not\b(?! only)\s*(?:be\b|\w+ed\b|an option|\w+ate\b|$)|"
    r"(?:has|offers|adds|provides) no)"
)
_LIST_JOINT = re.compile(r"(?:[\s/+(-]|\d|\b(?:or|nor|and|plus|lv)\b)*|,\s*(?:or|nor)\s+")
_OR = re.compile(r"\b(?:or(?! \d)|versus|vs|alternativ\w+|otherwise|else)\b")
_OPTIONAL = "\N{PLUS-MINUS SIGN}"


@dataclass(frozen=True)
class Regimen:
    """One treatment. With no drugs and no observation, nothing was recognised."""

    drugs: frozenset[str] = frozenset()
    """Generic names of anticancer drugs. Leucovorin is left out."""
    observation: bool = False

    @property
    def backbone(self) -> str | None:
        """A key of `BACKBONES`, if the chemotherapy is one of them."""
        return _BACKBONE_OF.get(self.drugs & _BACKBONE_DRUGS)

    @property
    def additions(self) -> frozenset[str]:
        """Every drug that is not part of the backbone."""
        return self.drugs - BACKBONES.get(self.backbone or "", frozenset())

    @property
    def name(self) -> str:
        if self.observation:
            return "observation"
        return " + ".join(filter(None, [self.backbone, *sorted(self.additions)]))


OBSERVATION = Regimen(observation=True)


def read_regimen(text: str) -> Regimen:
    """The one treatment that the text names; an empty one if it names none, or several."""
    options = read_options(text)
    return options[0] if len(options) == 1 else Regimen()


def read_options(text: str) -> list[Regimen]:
    """Each treatment that the text leaves open, without those that it rules out or postpones.

    Grade an answer by its worst option, so that naming everything gains nothing.
    """
    text = re.sub(r"with or without|\+\s*/\s*-|\+-", _OPTIONAL, plain(text).replace("*", ""))
    text = _without_redundant_classes(" ".join(filter(None, text.split(" "))))
    options: list[frozenset[str]] = []  # observation is the empty set
    for sentence in _SENTENCE_END.split(text):
        _read_sentence(_first_line_part(sentence.strip()), options)
    return [Regimen(drugs, observation=not drugs) for drugs in dict.fromkeys(options)]


def _without_redundant_classes(text: str) -> str:
    """In "a fluoropyrimidine (capecitabine)", the class is no second choice."""
    found = mentions(text)
    named = {drug for mention in found if not mention.is_class for drug in mention.drugs}
    parts, start = [], 0
    for mention in found:
        if mention.is_class and class_of(mention.drugs) & named:
            parts.append(text[start : mention.start] + "such")
            start = mention.end
    return "".join(parts) + text[start:]


def _first_line_part(sentence: str) -> str:
    sentence = _AFTERWARDS.split(sentence)[0]
    if not (later := _LATER_LINE.search(sentence)):
        return sentence
    breaks = [found.start() for found in _NEXT_STEP.finditer(sentence, 0, later.start())]
    return sentence[: breaks[-1]] if breaks else ""


def _read_sentence(sentence: str, options: list[frozenset[str]]) -> None:
    first, acronym_seen = len(options), False
    previous: frozenset[str] = frozenset()
    for mention, gap, negated in _with_polarity(sentence):
        drugs, last = mention.drugs, options[-1] if options else None
        if negated:
            if last and len(drugs) == 1 and _DROPPING.search(gap) and last - drugs:
                options[-1] = last - drugs
            continue
        if not drugs:
            # After drugs, surveillance is follow-up unless it is offered as the other choice.
            offered = _OR.search(gap) or (len(options) > first and not gap.strip(" ,/"))
            if not last or offered:
                options.append(drugs)
        elif not last:
            options.append(drugs)
        elif _OPTIONAL in gap:
            options.extend([option | drugs for option in options[min(first, len(options) - 1) :]])
            del options[64:]  # each optional drug doubles the list
        elif _OR.search(gap) or _rivals(last, drugs, acronym_seen):
            options.append(_alternative(last, drugs, frozenset() if acronym_seen else previous))
        else:
            # In "FOLFOX or CAPOX with bevacizumab", the addition goes with both.
            for index in range(first, len(options) - 1):
                if _shares_addition(options[index], last, drugs):
                    options[index] |= drugs
            options[-1] = last | drugs
        previous, acronym_seen = drugs, acronym_seen or len(drugs) > 1


def _rivals(current: frozenset[str], drugs: frozenset[str], acronym_seen: bool) -> bool:
    if len(drugs) > 1:  # an acronym may sum up drugs that were listed, but not another acronym
        chemotherapy = current & _BACKBONE_DRUGS
        return chemotherapy != drugs if acronym_seen else not chemotherapy <= drugs
    return any(len((current | drugs) & rivals) > 1 for rivals in _RIVALS if drugs & rivals)


def _alternative(
    last: frozenset[str], drugs: frozenset[str], previous: frozenset[str]
) -> frozenset[str]:
    """In "FOLFIRI with cetuximab or panitumumab", the antibody changes and the rest stays."""
    if drugs <= ANTIBODIES and last & ANTIBODIES:
        return (last - ANTIBODIES) | drugs
    return (last - previous) | drugs if previous | drugs == FLUOROPYRIMIDINES else drugs


def _shares_addition(earlier: frozenset[str], last: frozenset[str], added: frozenset[str]) -> bool:
    if added <= ANTIBODIES:
        return earlier in _BACKBONE_OF and earlier != last
    return bool(earlier) and earlier | last == FLUOROPYRIMIDINES and len(added) == 1


def _with_polarity(sentence: str) -> list[tuple[Mention, str, bool]]:
    """Each treatment named, the text since the one before, and whether it is ruled out."""
    named = [Mention(*found.span(), frozenset()) for found in _OBSERVATION.finditer(sentence)]
    named = sorted(named + mentions(sentence), key=lambda mention: mention.start)
    gaps = [
        sentence[named[index - 1].end if index else 0 : mention.start]
        for index, mention in enumerate(named)
    ]
    listed = [False] * (len(named) + 1)
    for index in range(len(named) - 1, 0, -1):  # a comma joins a list only if the list goes on
        goes_on = gaps[index].strip() == "," and listed[index + 1]
        listed[index] = goes_on or bool(_LIST_JOINT.fullmatch(gaps[index]))
    negated: list[bool] = []
    for index, gap in enumerate(gaps):
        negated.append(negated[-1] if listed[index] else bool(_NEGATION.search(gap)))
    after = False
    for index in reversed(range(len(named))):
        if not listed[index + 1] or not named[index].drugs or "(" in gaps[index + 1]:
            rest = (
                sentence[named[index].end :] if index + 1 == len(named) else gaps[index + 1] + "_"
            )
            after = bool(_NEGATED_AFTER.match(rest))
        negated[index] |= after
    return [
        found for found in zip(named, gaps, negated, strict=True) if found[0].drugs != SUPPORTIVE
    ]
