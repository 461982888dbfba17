"""One paid call from end to end: reserve, send, keep, read, settle."""

from collections.abc import Callable

from graybench.llm.client import Client
from graybench.llm.exchange import Exchange
from graybench.llm.failures import Failure
from graybench.llm.ledger import Reservation
from graybench.llm.prices import Prices, cost_usd, worst_case_usd
from graybench.llm.reply import Reply, read_exchange
from graybench.records import Json


def ask(
    client: Client,
    request: Json,
    prices: Prices,
    reservation: Reservation,
    keep: Callable[[Exchange], object],
) -> Reply | Failure:
    """Send `request` once. `keep` gets the raw exchange first, so that no later fault loses it.

    Raises CapReached, before anything is sent, if neither the reservation nor the cap has room.
    """
    reservation.begin_call(worst_case_usd(request, prices))
    exchange = client.send(request)
    keep(exchange)
    outcome = read_exchange(request, exchange)
    reservation.settle_call(cost_usd(outcome, prices))
    return outcome
