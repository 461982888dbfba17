"""Try an endpoint at a campaign's cost, and keep what it answered in the journal."""

import uuid
from collections.abc import Callable, Iterable

from graybench.errors import InputError
from graybench.journal.store import Journal
from graybench.llm.endpoint import Endpoint
from graybench.llm.prices import Prices, configured_prices
from graybench.llm.probes import Needs, probe_endpoint


def last_check(journal: Journal, alias: str) -> dict | None:
    """The newest that the endpoint passed."""
    passed = [d["content"] for d in journal.frozen(f"checks/{alias}") if d["content"]["passed"]]
    return passed[-1] if passed else None


def check_endpoint(
    journal: Journal,
    alias: str,
    endpoint: Endpoint,
    needs: Needs,
    *,
    cap_usd: float,
    reserved_tokens: Iterable[tuple[int, int]],
    say: Callable[[str], object],
) -> Prices | None:
    """Its prices, or None if the cap has room for none of the purchases in `reserved_tokens`.

    Each of those is a pair of input and output tokens. Raises InputError for a fault that blocks.
    """
    ledger, earlier = journal.ledger(cap_usd), last_check(journal, alias)
    if prices := configured_prices(endpoint) or (earlier and Prices(**earlier["prices"])):
        room_usd = max(0, cap_usd - ledger.spending().spent_usd)
        if min(prices.usd(*tokens) for tokens in reserved_tokens) > room_usd:
            return None
    say(f"Checking {alias}: {endpoint.model} at {endpoint.base_url}")
    report = probe_endpoint(endpoint, needs, ledger)
    record = {"passed": not report.blocked, "endpoint": endpoint.model_dump(mode="json")}
    journal.freeze(f"checks/{alias}", uuid.uuid4().hex, record | report.model_dump(mode="json"))
    for finding in report.findings:
        if finding.severity == "warn":
            say(f"  Warning: {finding.message}")
        elif finding.check == "budget":
            return None
        else:
            raise InputError(f"endpoints.{alias}: {finding.message}")
    return report.prices
