"""Paid calls, one journal entry each, filed by their content: a repeated question costs nothing."""

import itertools
import re
import threading
import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial

from graybench.consult.run.endpoints import cap_cause, checked_prices
from graybench.consult.run.plan import ConsultPlan
from graybench.journal.buyer import Buyer
from graybench.journal.chat import AttemptFailed, Chat, StoredChat
from graybench.journal.claims import Claim, Entry
from graybench.journal.gate import Gate, Unstarted
from graybench.llm.exchange import Exchange
from graybench.llm.fields import text_at
from graybench.llm.ledger import CapReached
from graybench.llm.prices import worst_case_usd
from graybench.llm.reply import Reply
from graybench.llm.request import build_request
from graybench.llm.truncation import prompt_looks_cut
from graybench.llm.usage import Usage
from graybench.records import Json, checksum

_POLL_S = 0.05
_LOOP = re.compile(r"(.{1,40}?)\1{2,}", re.DOTALL)


class CutOff(AttemptFailed):
    """The reply reached its cap. `text` is what it had said by then."""

    def __init__(self, detail: str, text: str) -> None:
        super().__init__("output_limit", detail)
        self.text = text


@dataclass
class Purchases:
    """The calls of one series, as a `Chat` that threads and processes may share."""

    plan: ConsultPlan
    alias: str
    series: str
    terms: Json
    output_tokens: int
    withheld: str = ""
    """Why nothing new may be bought, if that is so."""
    retry_label: str = ""
    """If set, a call that failed under another label, or none, is bought once more."""
    _buyers: dict[int, Buyer] = field(default_factory=dict, init=False)
    _lock: threading.Lock = field(default_factory=threading.Lock, init=False)

    @property
    def threads(self) -> int:
        return self.plan.settings.endpoints[self.alias].max_concurrent

    @property
    def stored_series(self) -> str:
        """Its name, if it has any call."""
        return self.series if self.plan.journal.first_entry(self.series) else ""

    def ask(self, messages: Sequence[Json], *, folder: str = "", seed: int = 0) -> Reply:
        """Raises AttemptFailed for a call that failed, and Unstarted for one that was not made."""
        content = checksum(messages)
        stem = f"{folder or content[:2]}/{content[:32]}"
        for number in itertools.count(1):
            entry = self._ended_entry(f"{stem}-{number}", messages, seed)
            try:
                return _reply_in(entry, messages)
            except AttemptFailed:
                is_due = self.retry_label not in ("", entry.claim["facts"]["rerun"])
                if not (is_due or self.plan.journal.entry(self.series, f"{stem}-{number + 1}")):
                    raise
        raise AssertionError

    def keep_unsent(self, messages: Sequence[Json]) -> None:
        """No conversation here ends on a message that the model does not see."""

    def _ended_entry(self, name: str, messages: Sequence[Json], seed: int) -> Entry:
        while True:
            entry = self.plan.journal.entry(self.series, name)
            if entry is None:
                self._buy(name, messages, seed)
            elif (status := entry.settle()) == "open":  # another thread or workflow is asking
                time.sleep(_POLL_S)
            elif status != "released":
                return entry

    def _buy(self, name: str, messages: Sequence[Json], seed: int) -> None:
        def call(_: Claim, chat: Chat) -> None:
            with suppress(AttemptFailed):  # it is read back from the journal, like any other
                chat.ask(messages)

        buyer = self._buyer(seed)
        facts = {"alias": self.alias, "base_url": buyer.endpoint.base_url, "rerun": self.plan.rerun}
        claiming = partial(self.plan.journal.claim, self.series, name, self.terms, {}, facts)
        request = build_request(
            buyer.endpoint, messages, max_output_tokens=self.output_tokens, seed=seed
        )
        try:
            buyer.attempt(claiming, call, worst_case_usd(request, buyer.prices))
        except CapReached:
            # Shorter calls would still fit, and leave many episodes begun and none finished.
            self.withheld = cap_cause(self.plan.settings.max_cost_usd)
            raise Unstarted(self.withheld) from None

    def _buyer(self, seed: int) -> Buyer:
        settings, journal = self.plan.settings, self.plan.journal
        with self._lock:
            if self.withheld:
                raise Unstarted(self.withheld)
            if seed not in self._buyers:
                self._buyers[seed] = Buyer(
                    endpoint=settings.endpoints[self.alias],
                    prices=checked_prices(self.plan, self.alias),
                    ledger=journal.ledger(settings.max_cost_usd),
                    gate=Gate(self.plan.run_folder / "gates", self.alias),
                    slots=journal.folder / "slots" / self.alias,
                    output_tokens=self.output_tokens,
                    tools=(),
                    seed=seed,
                )
            return self._buyers[seed]


def _reply_in(entry: Entry, messages: Sequence[Json]) -> Reply:
    events = entry.events()
    try:
        reply = StoredChat(events).ask(messages)
    except AttemptFailed as failure:
        if failure.kind != "output_limit":
            raise
        exchange = Exchange(**next(e["exchange"] for e in events if e["event"] == "reply"))
        text = text_at(exchange.parsed_body(), "choices", 0, "message", "content")
        raise CutOff(failure.detail, text or "") from None
    if _prompt_was_cut(messages, reply.usage):
        raise AttemptFailed("prompt_cut", "the server read only a part of the prompt")
    return reply


def _prompt_was_cut(messages: Sequence[Json], usage: Usage) -> bool:
    """A model that loops on one long token leaves many characters in few tokens, and no cut."""
    if not prompt_looks_cut({"messages": messages}, usage):
        return False
    without_loops = [{"content": _LOOP.sub(r"\1", text_at(m, "content") or "")} for m in messages]
    return prompt_looks_cut({"messages": without_loops}, usage)
