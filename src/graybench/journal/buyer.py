"""An attempt on a model: wait for the endpoint, reserve the money, claim, and only then call."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from graybench.journal.chat import AttemptFailed, Chat, reply_or_raise, stored_calls
from graybench.journal.claims import Claim
from graybench.journal.gate import Gate, Unstarted, asks_to_wait
from graybench.journal.interrupts import awaiting_reply
from graybench.journal.slots import slot
from graybench.llm.ask import ask
from graybench.llm.client import Client
from graybench.llm.endpoint import Endpoint
from graybench.llm.exchange import Exchange
from graybench.llm.failures import Failure
from graybench.llm.ledger import CapReached, Ledger, Reservation
from graybench.llm.prices import Prices, cost_usd
from graybench.llm.reply import Reply
from graybench.llm.request import build_request
from graybench.records import Json

MAX_REFUSALS = 12  # of one attempt, by an endpoint that keeps saying "later"


class NeverRan(BaseException):
    """The first call reached no model. No Exception, so that no system takes it for its own."""

    def __init__(self, cause: Failure | CapReached) -> None:
        self.cause = cause


@dataclass(frozen=True)
class Buyer:
    endpoint: Endpoint
    prices: Prices
    ledger: Ledger
    gate: Gate
    slots: Path  # the folder of the locks that keep attempts within max_concurrent
    output_tokens: int
    tools: Sequence[Json]
    seed: int

    @cached_property
    def client(self) -> Client:
        return Client(self.endpoint)

    def attempt(
        self,
        claiming: Callable[[], AbstractContextManager[Claim | None]],
        play: Callable[[Claim, Chat], None],
        worst_case_usd: float,
    ) -> None:
        """Run `play` at most once with a model behind it, unless the attempt has another owner.

        Raises Unstarted or CapReached if the attempt remains unstarted.
        """
        for _ in range(MAX_REFUSALS):
            self.gate.wait()
            refusal = self._try(claiming, play, worst_case_usd)
            if refusal is None:
                return
            if isinstance(refusal, CapReached):
                raise refusal
            cause = f"{refusal.kind} ({refusal.detail})"
            if not asks_to_wait(refusal):
                raise Unstarted(cause)
        self.gate.close(cause)
        raise Unstarted(cause)

    def _try(
        self,
        claiming: Callable[[], AbstractContextManager[Claim | None]],
        play: Callable[[Claim, Chat], None],
        worst_case_usd: float,
    ) -> Failure | CapReached | None:
        client = self.client  # slow, so not while a slot is held
        with (
            slot(self.slots, self.endpoint.max_concurrent),
            self.ledger.reserve(worst_case_usd) as reservation,
        ):
            self.gate.wait()  # both may have been long in coming
            with claiming() as claim:
                if claim:
                    chat = _LiveChat(
                        self, client, claim, reservation, iter(stored_calls(claim.carried))
                    )
                    try:
                        play(claim, chat)
                    except NeverRan as refusal:
                        claim.release(getattr(refusal.cause, "kind", "cap_reached"))
                        return refusal.cause
                    if not chat.endpoint_failed:
                        self.gate.report_served()
        return None


@dataclass
class _LiveChat:
    buyer: Buyer
    client: Client
    claim: Claim
    reservation: Reservation
    carried_calls: Iterator[tuple[Json, Reply | Failure | None]]
    has_run: bool = False
    endpoint_failed: bool = False

    def ask(self, messages: Sequence[Json]) -> Reply:
        buyer = self.buyer
        request = build_request(
            buyer.endpoint,
            messages,
            max_output_tokens=buyer.output_tokens,
            seed=buyer.seed,
            tools=buyer.tools,
        )
        asked, outcome = next(self.carried_calls, (None, None))
        if asked and outcome:
            if asked["messages"] != request["messages"]:
                self.claim.give_up()
            return reply_or_raise(outcome)
        buyer.gate.sit_out_pause()  # a refusal now would cost the whole attempt
        self.claim.confirm()
        with awaiting_reply():
            return self._send(request)

    def _send(self, request: Json) -> Reply:
        buyer = self.buyer
        self.claim.append("request", body=request)
        try:
            outcome = ask(self.client, request, buyer.prices, self.reservation, self._keep)
        except CapReached as error:
            self.claim.append("withdrawn")
            if not self.has_run:
                raise NeverRan(error) from None
            raise AttemptFailed("cap_reached", str(error)) from None
        self.claim.append("cost", cost_usd=cost_usd(outcome, buyer.prices))
        failure = outcome if isinstance(outcome, Failure) else None
        if failure and self.claim.carried and not (asks_to_wait(failure) or failure.stops_campaign):
            self.has_run = True  # no outage: every later resumption would be refused alike
        if failure and failure.fault == "endpoint":
            self.endpoint_failed = True
            buyer.gate.report_fault(failure, in_mid_attempt=self.has_run)
        if failure and failure.never_ran and not self.has_run:
            raise NeverRan(failure)
        self.has_run = True
        return reply_or_raise(outcome)

    def _keep(self, exchange: Exchange) -> None:
        self.claim.append("reply", exchange=exchange.model_dump(mode="json"))

    def keep_unsent(self, messages: Sequence[Json]) -> None:
        self.claim.append("unsent", messages=list(messages))
