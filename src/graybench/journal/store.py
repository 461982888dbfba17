"""A campaign's journal: attempts that are made once, and documents that are frozen once.

A series is a set of attempts that may be pooled, because all were made on the same terms (prompts,
model, sampling). docs/journal.md describes the files.
"""

import itertools
import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock

from graybench.errors import InputError
from graybench.journal.claims import Claim, Entry, holding, new_owner
from graybench.journal.interrupts import catching_sigterm, deferring_ctrl_c
from graybench.journal.lines import create_once, now, read_document
from graybench.llm.ledger import Ledger
from graybench.records import Json, checksum

FORMAT = 1
_CHECKSUM_CHARACTERS = 64


def changed_terms(old: Json, new: Json) -> list[str]:
    """One phrase for each difference. A term that is absent equals one that is null."""
    changes = []
    for name in dict.fromkeys([*new, *old]):
        before, after = (json.dumps(terms.get(name), sort_keys=True) for terms in (old, new))
        if old.get(name) != new.get(name):
            readable = max(len(before), len(after)) < _CHECKSUM_CHARACTERS
            changes.append(f"{name} was {before} and is {after}" if readable else f"{name} changed")
    return changes


class Journal:
    """Reading creates nothing."""

    def __init__(self, root: Path | str, campaign: str) -> None:
        self.campaign = campaign
        self.folder = Path(root).expanduser() / campaign
        self.owners = self.folder / "owners"
        self._marker = self.folder / "journal.json"
        if self.exists and (found := read_document(self._marker).get("format")) != FORMAT:
            raise InputError(
                f"{self._marker}: the journal has format {found}, and this release of graybench "
                f"reads format {FORMAT}; install a later release"
            )

    @property
    def exists(self) -> bool:
        return self._marker.exists()

    def create(self) -> None:
        if not self.exists:
            create_once(self._marker, {"format": FORMAT, "time": now()})

    def ledger(self, cap_usd: float) -> Ledger:
        self.create()
        return Ledger(self.folder / "ledger", cap_usd)

    def freeze(self, kind: str, name: str, content: Json) -> Json:
        """Store `content` unless the name is taken. Returns what is stored."""
        self.create()
        path = self.folder / "frozen" / kind / f"{name}.json"
        if not path.exists():
            create_once(path, {"time": now(), "content": content})
        return read_document(path)["content"]

    def frozen(self, kind: str) -> list[Json]:
        """Each document's `time` and `content`, oldest first."""
        paths = (self.folder / "frozen" / kind).glob("*.json")
        return sorted(map(read_document, paths), key=lambda document: document["time"])

    def series(self) -> list[str]:
        names = sorted(folder.name for folder in (self.folder / "attempts").glob("*/"))
        return [name for name in names if self.first_entry(name)]

    def entries(self, series: str, below: str = "") -> Iterator[Entry]:
        """The attempts that have started, in no order. `below` is a folder within the series."""
        return (entry for entry in self._claims(series, below) if entry.status != "released")

    def first_entry(self, series: str, below: str = "") -> Entry | None:
        """Any attempt that binds the series to its terms. A suspended one was paid for too."""
        claims = self._claims(series, below)
        return next((e for e in claims if e.status != "released" or e.is_suspended), None)

    def entry(self, series: str, name: str) -> Entry | None:
        """None if the attempt is unstarted."""
        entry = self._current(series, name)
        return entry if entry.path.exists() else None

    def changes(self, series: str, terms: Json) -> list[str]:
        """How `terms` differ from those of the series' attempts."""
        entry = self.first_entry(series)
        return changed_terms(entry.claim["terms"], terms) if entry else []

    @contextmanager
    def claim(
        self, series: str, name: str, terms: Json, subject: Json, facts: Json
    ) -> Iterator[Claim | None]:
        """Own an attempt for the length of the block, or get None if it has an owner already.

        `subject` says what the attempt is about. `facts` are kept, but are no part of its key.
        """
        self.create()
        keyed = {"campaign": self.campaign, "series": series, "name": name}
        identity = {**keyed, "terms": terms, "subject": subject}
        with new_owner(self.owners) as owner:
            # The link alone makes the claim atomic; the lock keeps a series on one set of terms.
            with FileLock(self.folder / "claims.lock"):
                if changes := self.changes(series, terms):
                    raise InputError(f"{self.folder}: for {series}, {'; '.join(changes)}")
                entry = self._current(series, name)
                carried = self._suspended_events(series, name, subject)
                line: Json = {"event": "claim", "time": now(), "key": checksum(identity)}
                line |= identity | {"owner": owner, "facts": facts, "carried": len(carried)}
                won = create_once(entry.path, line, *carried)
            if won:
                with deferring_ctrl_c(), catching_sigterm(), holding(entry, carried) as claim:
                    yield claim
            else:
                yield None

    def _claims(self, series: str, below: str) -> Iterator[Entry]:
        paths = (self.folder / "attempts" / series / below).rglob("*.jsonl")
        return (Entry(path, self.owners) for path in paths)

    def _claims_on(self, series: str, name: str) -> Iterator[Entry]:
        folder = self.folder / "attempts" / series
        return (Entry(folder / f"{name}.{n}.jsonl", self.owners) for n in itertools.count(1))

    def _current(self, series: str, name: str) -> Entry:
        """The attempt's first file that has not been released. It need not exist."""
        return next(entry for entry in self._claims_on(series, name) if entry.status != "released")

    def _suspended_events(self, series: str, name: str, subject: Json) -> list[Json]:
        """What the attempt's last suspended claim had done, if there is one."""
        events: list[Json] = []
        for entry in self._claims_on(series, name):
            if entry.status != "released":
                break
            if entry.is_suspended and not changed_terms(entry.claim["subject"], subject):
                events = entry.events()[1:]
        return [event for event in events if event["event"] != "unsent"]  # it will come again
