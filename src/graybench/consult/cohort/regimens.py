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
NO_TREATMENT = (
    rf"\b(?:no (?:(?:need|indication|role) for )?|not (?:recommend|need|require|give) ){_THERAPY}"
    rf"|(?:^|(?<=[:,] )|(?=adjuvant )){_THERAPY} (?:is )?"
    r"not (?:indicated|recommended|needed|required)"
    r"|\b(?:surgery|resection) (?:alone|only)"
)
_OBSERVATION = re.compile(
    rf"{NO_TREATMENT}|\b(?:observation|observe|surveillance|watchful waiting|watch and wait)\b"
)
_SENTENCE_END = re.compile(r"[;\n]|[.!?](?=\s|$)")
_CLAUSE_END = re.compile(r",|[()]|\b(?:but|because|since|whereas|however)\b")
_AFTERWARDS = re.compile(r"\b(?:followed by|then)\b(?= (?:\w+ )?(?:maint|observ|surveil))")
_LATER_LINE = re.compile(
    r"\b(?:(?:second|third|2nd|later)[- ]line|maintenance|"
    r"(?:on|at|upon|if|after|for|in case of) (?:\w+ ){0,2}(?:progress|recur|relaps))"
)
_NEGATION = re.compile(
    r"\b(?:no|not|never|neither|nor|without|avoid\w*|omit\w*|withhold\w*|exclud\w+|except|against|"
    r"instead of|rather than|in place of|(?:preferred|chosen|favou?red) (?:over|to)|"
    r"contraindicat\w+ (?:to|for))\b|n['\u2019]t\b"
)
_NEGATION_ENDS = re.compile(r"[:]|\b(?:so|therefore|thus|start|begin|proceed)\b")
_DROPPING = re.compile(r"\b(?:without|omit\w*)\s*(?:the )?$")
_NEGATED_AFTER = re.compile(
    r"\s*(?:alone |monotherapy |therapy )?(?:(?:is|are|was|would be|should be|must be) )?"
    r"(?:contraindicated|avoided|omitted|withheld|unnecessary|inappropriate|ineffective|"
    r"(?:(?:should|must|does|would|will) )?not\b(?! only)\s*(?:be\b|\w+ed\b|an option|\w+ate\b|$)|"
    r"(?:has|offers|adds|provides) no)"
)
_LIST_JOINT = re.compile(r"(?:[\s/+(-]|\d|\b(?:or|nor|and|plus|lv)\b)*|,\s*(?:or|nor)\s+")
_OR = re.compile(r"\b(?:or|versus|vs|alternativ\w+|otherwise|else)\b")
_OPTIONAL = "\N{PLUS-MINUS SIGN}"


@dataclass(frozen=True)
class Regimen:
    """One treatment. With no drugs and no observation, nothing was recognised."""

    drugs: frozenset[str] = frozenset()
    """Generic names of anticancer drugs. Leucovorin is left out."""
    observation: bool = False
    hedged: bool = False
    """The text left several treatments open, so it names none."""

    @property
    def backbone(self) -> str | None:
        """A key of `BACKBONES`, if the chemotherapy is one of them."""
        return _BACKBONE_OF.get(self.drugs & _BACKBONE_DRUGS)

    @property
    def additions(self) -> frozenset[str]:
        """Every drug that is not part of the backbone."""
        return self.drugs - BACKBONES.get(self.backbone or "", frozenset())

    @property
    def antibodies(self) -> frozenset[str]:
        """Those against VEGF or EGFR."""
        return self.drugs & ANTIBODIES

    @property
    def name(self) -> str:
        if self.observation:
            return "observation"
        return " + ".join(filter(None, [self.backbone, *sorted(self.additions)]))


OBSERVATION = Regimen(observation=True)


def read_regimen(text: str) -> Regimen:
    """The one treatment that the text names; an empty one if it names none, or several."""
    options = read_options(text)
    return options[0] if len(options) == 1 else Regimen(hedged=bool(options))


def read_options(text: str) -> list[Regimen]:
    """Each treatment that the text leaves open, without those that it rules out or postpones.

    Grade an answer by its worst option, so that naming everything gains nothing.
    """
    text = re.sub(r"with or without|\+\s*/\s*-|\+-", _OPTIONAL, plain(text).replace("*", ""))
    options: list[frozenset[str]] = []  # observation is the empty set
    for sentence in _SENTENCE_END.split(text):
        _read_sentence(_first_line_part(sentence.strip()), options)
    return [Regimen(drugs, observation=not drugs) for drugs in dict.fromkeys(options)]


def _first_line_part(sentence: str) -> str:
    sentence = _AFTERWARDS.split(sentence)[0]
    if not (later := _LATER_LINE.search(sentence)):
        return sentence
    # "at high risk for recurrence" gives a reason, not a later line
    if re.search(r"risk\b|prevent", sentence[: later.end()]):
        return sentence
    breaks = [found.start() for found in _CLAUSE_END.finditer(sentence, 0, later.start())]
    return sentence[: breaks[-1]] if breaks else ""


def _read_sentence(sentence: str, options: list[frozenset[str]]) -> None:
    first, acronym_seen = len(options), False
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
            swaps_antibody = drugs <= ANTIBODIES and last & ANTIBODIES
            options.append((last - ANTIBODIES) | drugs if swaps_antibody else drugs)
        else:
            # In "FOLFOX or CAPOX with bevacizumab", the antibody goes with both.
            for index in range(first, len(options) - 1) if drugs <= ANTIBODIES else ():
                if _BACKBONE_OF.get(options[index]) and options[index] != last:
                    options[index] |= drugs
            options[-1] = last | drugs
        acronym_seen |= len(drugs) > 1


def _rivals(current: frozenset[str], drugs: frozenset[str], acronym_seen: bool) -> bool:
    if drugs <= current and (len(drugs) == 1 or not acronym_seen):
        return False
    if len(drugs) > 1 and not current & _BACKBONE_DRUGS <= drugs:
        return True
    if len(drugs) > 1 and acronym_seen:
        return not drugs >= current & _BACKBONE_DRUGS or len(current & _BACKBONE_DRUGS) < len(drugs)
    return any(len((current | drugs) & rivals) > 1 for rivals in _RIVALS if drugs & rivals)


def _with_polarity(sentence: str) -> list[tuple[Mention, str, bool]]:
    """Each treatment named, the text since the one before, and whether it is ruled out."""
    named = [Mention(*found.span(), frozenset()) for found in _OBSERVATION.finditer(sentence)]
    named = sorted(named + mentions(sentence), key=lambda mention: mention.start)
    gaps = [
        sentence[named[index - 1].end if index else 0 : mention.start]
        for index, mention in enumerate(named)
    ]
    listed = [index > 0 and bool(_LIST_JOINT.fullmatch(gap)) for index, gap in enumerate(gaps)]
    negated: list[bool] = []
    for index, gap in enumerate(gaps):
        clause = _NEGATION_ENDS.split(_CLAUSE_END.split(gap)[-1])[-1]
        negated.append(negated[-1] if listed[index] else bool(_NEGATION.search(clause)))
    after = False
    for index in reversed(range(len(named))):
        if index + 1 == len(named) or not listed[index + 1] or "(" in gaps[index + 1]:
            rest = (
                sentence[named[index].end :] if index + 1 == len(named) else gaps[index + 1] + "_"
            )
            after = bool(_NEGATED_AFTER.match(rest))
        negated[index] |= after
    return [
        found for found in zip(named, gaps, negated, strict=True) if found[0].drugs != SUPPORTIVE
    ]
