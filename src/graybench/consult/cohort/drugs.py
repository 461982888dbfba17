"""The one vocabulary of drugs: generic names, brands, shorthand and regimen acronyms."""

import re
import unicodedata
from dataclasses import dataclass
from difflib import get_close_matches
from functools import lru_cache

FLUOROPYRIMIDINES = frozenset({"fluorouracil", "capecitabine"})
EGFR_ANTIBODIES = frozenset({"cetuximab", "panitumumab"})
ANTIBODIES = EGFR_ANTIBODIES | {"bevacizumab", "aflibercept", "ramucirumab"}
CHECKPOINT_INHIBITORS = frozenset(
    {"pembrolizumab", "nivolumab", "ipilimumab", "atezolizumab", "dostarlimab"}
)
SUPPORTIVE = frozenset({"leucovorin"})

# Other names of each drug. A space stands for any separator, or none.
_DRUG_NAMES = {
    "fluorouracil": "5 fu, 5 fluorouracil, fluoro uracil, adrucil, infusional fu, fu lv, "
    "de gramont, roswell park regimen, mayo regimen, mayo 425, lv 5 fu 2, "
    "slv 5 fu 2, lv 5 fu, fufa, fufol",
    "capecitabine": "xeloda, zeloda, ecansya",
    "oxaliplatin": "eloxatin, oxali, oxali platin, l ohp",
    "irinotecan": "camptosar, campto, cpt 11, irino, onivyde",
    "leucovorin": "folinic acid, folinate, levoleucovorin, fusilev, khapzory, wellcovorin, "
    "calcium foliatum",
    "bevacizumab": "avastin, mvasi, zirabev, alymsys, vegzelma, avzivi, bev, beva",
    "aflibercept": "zaltrap",
    "ramucirumab": "cyramza",
    "cetuximab": "erbitux, cetux, cmab, c 225",
    "panitumumab": "vectibix, pmab, panitum",
    "pembrolizumab": "keytruda, pembro",
    "nivolumab": "opdivo, nivo",
    "ipilimumab": "yervoy, ipi",
    "atezolizumab": "tecentriq, atezo",
    "dostarlimab": "jemperli",
    "encorafenib": "braftovi",
    "regorafenib": "stivarga",
    "fruquintinib": "fruzaqla",
    "trifluridine": "lonsurf, tas 102, tipiracil",
    "trastuzumab": "herceptin, enhertu",
    "pertuzumab": "perjeta",
    "tucatinib": "tukysa",
    "sotorasib": "lumakras",
    "adagrasib": "krazati",
    "raltitrexed": "tomudex",
    "floxuridine": "fudr",
    "mitomycin": "mutamycin",
    "tegafur": "uft, teysuno",
}
# A class is read as its usual member, unless the text names another.
_CLASS_NAMES = {
    "fluorouracil": "fluoropyrimidine, fluoropyrimidines",
    "bevacizumab": "anti vegf, vegf inhibitor",
    "cetuximab": "anti egfr, egfr inhibitor, egfr antibody",
    "pembrolizumab": "immunotherapy, checkpoint inhibitor, anti pd 1",
}
BACKBONES = {
    "5-FU": frozenset({"fluorouracil"}),
    "capecitabine": frozenset({"capecitabine"}),
    "FOLFOX": frozenset({"fluorouracil", "oxaliplatin"}),
    "CAPOX": frozenset({"capecitabine", "oxaliplatin"}),
    "FOLFIRI": frozenset({"fluorouracil", "irinotecan"}),
    "CAPIRI": frozenset({"capecitabine", "irinotecan"}),
    "FOLFOXIRI": frozenset({"fluorouracil", "oxaliplatin", "irinotecan"}),
}
_ACRONYMS = {
    "FOLFOX": "fol fox, m fol fox, flox, fufox, oxmdg",
    "CAPOX": "cap ox, cape ox, xel ox",
    "FOLFIRI": "fol firi, m fol firi, ifl",
    "CAPIRI": "cap iri, cape iri, xel iri, m xel iri",
    "FOLFOXIRI": "folfox iri, m folfox iri, folfirinox, m folfirinox",
}
_NAMES = {
    **{
        name: frozenset({drug})
        for drug, names in (*_DRUG_NAMES.items(), *_CLASS_NAMES.items())
        for name in (drug, *names.split(", "))
    },
    **{name: BACKBONES[key] for key, names in _ACRONYMS.items() for name in names.split(", ")},
}
_DRUGS_OF = {name.replace(" ", ""): drugs for name, drugs in _NAMES.items()}
_CLASSES = {name for names in _CLASS_NAMES.values() for name in names.replace(" ", "").split(",")}
# A digit may touch a name (FOLFOX6, C1FOLFIRI); a letter may not (ciprofloxacin).
_MENTION = re.compile(
    r"(?<![a-z])(?:(?P<name>{})(?![a-z])|[a-z]{{6,40}}(?![a-z]))".format(
        "|".join(
            r"(?<!\d)" * name[0].isdigit()
            + name.replace(" ", r"[\s/_+.-]{0,3}")
            + r"(?!\d)" * name[-1].isdigit()
            for name in sorted(_NAMES, key=len, reverse=True)
        )
    )
)
# Only single words are matched loosely: "folic acid" is one letter short of a leak.
_LONG_NAMES = [
    name for name in _NAMES if len(name) >= 6 and name.isalpha() and name not in _CLASSES
]
_LONG_NAMES += ["folfox", "folfiri", "folfoxiri", "capeox"]
_LOOKALIKES = {"folate", "folates", "pembroke"}
_ANTICANCER_STEM = re.compile(r"(mab|nib|platin|tecan|taxel|citabine|rasib|trexed)$")


@dataclass(frozen=True)
class Mention:
    start: int
    end: int
    drugs: frozenset[str]
    """Generic names; several for an acronym."""
    is_class: bool = False


def plain(text: str) -> str:
    """Lower case, without accents or invisible marks, and with one kind of dash."""
    if text.isascii():
        return text.lower()
    letters = unicodedata.normalize("NFKD", text.replace("™", " ")).casefold()
    kinds = ((letter, unicodedata.category(letter)) for letter in letters)
    return "".join("-" if kind == "Pd" else c for c, kind in kinds if kind not in ("Mn", "Cf"))


def mentions(text: str) -> list[Mention]:
    """Find the drugs in `plain` text. An unlisted word with a drug's ending stands for itself."""
    found = []
    for match in _MENTION.finditer(text):
        word = re.sub(r"[^a-z0-9]", "", match[0])
        if drugs := _DRUGS_OF[word] if match["name"] else _misspelt(word):
            found.append(Mention(match.start(), match.end(), drugs, word in _CLASSES))
    return found


def class_of(drugs: frozenset[str]) -> frozenset[str]:
    """The drugs, with all others that work the same way."""
    classes = (
        FLUOROPYRIMIDINES,
        EGFR_ANTIBODIES,
        ANTIBODIES - EGFR_ANTIBODIES,
        CHECKPOINT_INHIBITORS,
    )
    return drugs.union(*(members for members in classes if members & drugs))


@lru_cache(maxsize=65_536)
def _misspelt(word: str) -> frozenset[str]:
    if word in _LOOKALIKES:
        return frozenset()
    # Two slips in a long name are still that name, if it starts right.
    same_start = [name for name in _LONG_NAMES if len(name) >= 10 and name[:3] == word[:3]]
    close = get_close_matches(word, _LONG_NAMES, n=1, cutoff=0.85)
    if close := close or get_close_matches(word, same_start, n=1, cutoff=0.8):
        return _DRUGS_OF[close[0]]
    return frozenset({word} if _ANTICANCER_STEM.search(word) else ())
