"""What a call may cost, and what it did cost."""

import json
from typing import Any

from graybench.errors import InputError
from graybench.llm.client import Client
from graybench.llm.endpoint import Endpoint
from graybench.llm.failures import Failure
from graybench.llm.fields import amount_at, dig, list_at
from graybench.llm.listing import listed_offers
from graybench.llm.reply import Reply
from graybench.llm.request import output_cap
from graybench.records import Json, Record

_TEMPLATE_TOKENS = 1000  # a chat template may add a system prompt and instructions for tools
_LONGEST_PROMPT_TOKENS = 200_000  # no episode comes near the rates that start here


class Prices(Record):
    usd_per_million_input: float
    usd_per_million_output: float

    def usd(self, input_tokens: int, output_tokens: int) -> float:
        return (
            input_tokens * self.usd_per_million_input + output_tokens * self.usd_per_million_output
        ) / 1e6


def configured_prices(endpoint: Endpoint) -> Prices | None:
    """The prices that are known without asking the endpoint."""
    if endpoint.usd_per_million_input is None and (endpoint.is_openrouter or not endpoint.is_local):
        return None
    return Prices(
        usd_per_million_input=endpoint.usd_per_million_input or 0,
        usd_per_million_output=endpoint.usd_per_million_output or 0,
    )


def find_prices(client: Client) -> Prices:
    """The config's prices, or else the highest that the endpoint lists for the model."""
    endpoint = client.endpoint
    if prices := configured_prices(endpoint):
        return prices
    offers = listed_offers(client)
    cause = "it lists no prices for this model"
    if isinstance(offers, Failure):
        cause = f"its prices cannot be read ({offers.kind}: {offers.detail})"
    elif prices := _highest_prices([dig(offer, "pricing") for offer in offers]):
        return prices
    raise InputError(
        f"{endpoint.model} at {endpoint.base_url}: {cause}. Check base_url and model, or set "
        "usd_per_million_input and usd_per_million_output (0 for a server of your own)"
    )


def _highest_prices(pricings: list[Any]) -> Prices | None:
    """Listings are in USD a token; long prompts and cache writes can have their own rates."""
    if not pricings or any(
        amount_at(pricing, side) is None
        for pricing in pricings
        for side in ("prompt", "completion")
    ):
        return None
    tiers = [tier for pricing in pricings for tier in [pricing, *list_at(pricing, "overrides")]]
    tiers = [t for t in tiers if (amount_at(t, "min_prompt_tokens") or 0) < _LONGEST_PROMPT_TOKENS]

    def highest(*rates: str) -> float:
        return round(1e6 * max(amount_at(tier, rate) or 0 for tier in tiers for rate in rates), 9)

    return Prices(
        usd_per_million_input=highest("prompt", "input_cache_write"),
        usd_per_million_output=highest("completion", "internal_reasoning"),
    )


def worst_case_usd(request: Json, prices: Prices) -> float:
    """A bound on the cost: no token is shorter than a byte, and the reply may fill its cap."""
    size_bytes = len(json.dumps(request, ensure_ascii=False).encode(errors="replace"))
    return prices.usd(size_bytes + _TEMPLATE_TOKENS, output_cap(request))


def cost_usd(outcome: Reply | Failure, prices: Prices) -> float | None:
    """The server's own figure, or else tokens times prices. None is unknown."""
    usage = outcome.usage
    if usage.reported_usd is not None:
        return usage.reported_usd
    if usage.input_tokens is not None and usage.output_tokens is not None:
        return prices.usd(usage.input_tokens, usage.output_tokens)
    if prices.usd(1, 1) == 0 or (isinstance(outcome, Failure) and outcome.never_ran):
        return 0.0
    return None
