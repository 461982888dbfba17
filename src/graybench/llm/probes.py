"""Try an endpoint before a campaign: its own faults block, a merely bad model only warns."""

from typing import Literal

from graybench.errors import InputError
from graybench.llm import probe_requests as probe
from graybench.llm.ask import ask
from graybench.llm.client import Client
from graybench.llm.endpoint import Endpoint
from graybench.llm.exchange import Exchange
from graybench.llm.failures import Failure
from graybench.llm.history import tool_message
from graybench.llm.ledger import CapReached, Ledger
from graybench.llm.listing import ServerFacts, server_facts
from graybench.llm.prices import Prices, find_prices, worst_case_usd
from graybench.llm.reply import Reply
from graybench.llm.request import build_request
from graybench.records import Json, Record

Check = Literal["key", "prices", "budget", "settings", "tools", "output_cap", "context"]

_MOST_CHARACTERS_PER_TOKEN = 12  # generous, for servers that give no counts
# By then the server has answered with the real settings. A reasoning budget can set a floor under
# the cap, and a poor model that is shown a tool can ramble until the time is up.
_EXCUSED = {("output_cap", "request_rejected"), ("tools", "timeout")}
_ADVICE = {
    "rate_limited": "Run the same command again later.",
    "overloaded": "Run the same command again once the server is ready.",
    "bad_key": "Check the key that api_key_env names.",
    "no_credit": "Add credit to the account.",
    "unknown_model": "Check base_url and model.",
    "unreachable": "Start the server, or correct base_url.",
    "timeout": "Raise timeout_s if the server is merely slow.",
    "malformed_response": "Check base_url; it usually ends in /v1.",
    "context_overflow": "Serve the model with a larger context window.",
}
_REFUSED_SETTINGS = {
    "max_tokens": "Try output_cap_field: max_completion_tokens.",
    "max_completion_tokens": "Try output_cap_field: max_tokens.",
    "temperature": "Set temperature: null.",
    "seed": "Set send_seed: false.",
    "reasoning_effort": "Set reasoning_effort: null.",
    "tools": "Turn on the server's tool calling.",
}


class Needs(Record):
    """The most that a campaign will ask of an endpoint."""

    prompt_tokens: int
    """The prompt at the end of a long episode."""
    output_tokens: int
    tools: bool


class Finding(Record):
    check: Check
    severity: Literal["block", "warn"]
    message: str


class ProbeCall(Record):
    check: Check
    request: Json
    exchange: Exchange


class ProbeReport(Record):
    findings: list[Finding]
    """Empty if all is well. Probing ends at the first that blocks."""
    facts: ServerFacts
    prices: Prices | None
    calls: list[ProbeCall]

    @property
    def blocked(self) -> bool:
        return any(finding.severity == "block" for finding in self.findings)


def probe_endpoint(endpoint: Endpoint, needs: Needs, ledger: Ledger) -> ProbeReport:
    """Make up to five calls with the campaign's own settings, paid through `ledger`."""
    trial = _Trial(endpoint, needs, ledger)
    try:
        trial.run()
    except _Blocked as blocked:
        trial.findings.append(blocked.finding)
    except CapReached as error:
        trial.findings.append(Finding(check="budget", severity="block", message=str(error)))
    return ProbeReport(
        findings=trial.findings, facts=trial.facts, prices=trial.prices, calls=trial.calls
    )


class _Blocked(Exception):
    def __init__(self, check: Check, message: str) -> None:
        self.finding = Finding(check=check, severity="block", message=message)


class _Trial:
    def __init__(self, endpoint: Endpoint, needs: Needs, ledger: Ledger) -> None:
        self.endpoint, self.needs, self.ledger = endpoint, needs, ledger
        self.findings: list[Finding] = []
        self.calls: list[ProbeCall] = []
        self.facts = ServerFacts()
        self.prices: Prices | None = None

    def run(self) -> None:
        check: Check = "key"
        try:
            self.client = Client(self.endpoint)
            check = "prices"
            self.prices = find_prices(self.client)
        except InputError as error:
            raise _Blocked(check, str(error)) from error
        greeting = self.call("settings", probe.opening(probe.GREETING), self.needs.output_tokens)
        if isinstance(greeting, Failure):
            self.warn("settings", f"a request for one word ended as {greeting.kind}")
        self.facts = server_facts(self.client)
        self.check_stated_window()
        self.check_output_cap(greeting)
        if self.needs.tools:
            self.check_tools()
        # These two refuse what does not fit, and a long prompt takes minutes on a CPU.
        if not (self.facts.context_tokens and self.facts.server in ("llama.cpp", "vLLM")):
            self.check_long_prompt(greeting)

    def call(self, check: Check, messages: list[Json], cap: int) -> Reply | Failure:
        """Return a reply or the model's failure; the endpoint's failure blocks."""
        assert self.prices is not None
        tools = [probe.LOCKER_TOOL] if check == "tools" else []
        request = build_request(self.endpoint, messages, max_output_tokens=cap, seed=0, tools=tools)

        def keep(exchange: Exchange) -> None:
            self.calls.append(ProbeCall(check=check, request=request, exchange=exchange))

        with self.ledger.reserve() as reservation:
            outcome = ask(self.client, request, self.prices, reservation, keep)
        if isinstance(outcome, Failure) and outcome.fault == "endpoint":
            if (check, outcome.kind) in _EXCUSED:
                return outcome
            raise _Blocked(
                check, f"{outcome.kind} ({outcome.detail}). {_advise(outcome, request)}".strip()
            )
        if (outcome.usage.reported_usd or 0) > worst_case_usd(request, self.prices):
            raise _Blocked(
                "prices",
                f"a call was billed ${outcome.usage.reported_usd:g}, more than its prices allow, "
                "so max_cost_usd would not hold. "
                "Set usd_per_million_input and usd_per_million_output.",
            )
        return outcome

    def warn(self, check: Check, message: str) -> None:
        self.findings.append(Finding(check=check, severity="warn", message=message))

    def check_stated_window(self) -> None:
        window, slots = self.facts.context_tokens, self.facts.slots
        if slots and self.endpoint.max_concurrent > slots:
            self.warn("settings", f"max_concurrent exceeds the server's {slots} slots: calls queue")
        needed = self.needs.prompt_tokens + self.needs.output_tokens
        if not window or window >= needed:
            return
        message = f"the context window is {window} tokens, and an episode may need {needed}"
        # vLLM refuses a request unless its whole output cap fits as well.
        if window < self.needs.prompt_tokens or self.facts.server == "vLLM":
            raise _Blocked("context", f"{message}. {_ADVICE['context_overflow']}")
        self.warn("context", f"{message}: a long reply late in an episode will not fit")

    def check_output_cap(self, greeting: Reply | Failure) -> None:
        outcome = self.call("output_cap", probe.opening(probe.LONG_ANSWER), probe.TINY_CAP)
        characters = len(outcome.text) if isinstance(outcome, Reply) else 0
        # A count that is the same for one word and for a long answer is a filler.
        counted = outcome.usage.output_tokens if outcome.usage != greeting.usage else None
        if max(counted or 0, characters / _MOST_CHARACTERS_PER_TOKEN) > 2 * probe.TINY_CAP:
            field = self.endpoint.output_cap_field
            raise _Blocked(
                "output_cap",
                f"the server ignores {field}: a reply went far past {probe.TINY_CAP} tokens. "
                + _REFUSED_SETTINGS[field],
            )
        if isinstance(outcome, Reply) or outcome.kind != "output_limit":
            self.warn("output_cap", "no reply reached a tiny cap, so the cap is not proved to bind")

    def check_tools(self) -> None:
        messages = probe.opening(probe.USE_TOOL)
        first = self.call("tools", messages, self.needs.output_tokens)
        if isinstance(first, Failure):
            return self.warn("tools", f"a tool call ended as {first.kind} ({first.detail})")
        if first.call_in_text:
            return self.warn("tools", "a call came as plain text: check the server's tool parser")
        if not first.calls:
            return self.warn("tools", "the model did not call the tool that it was told to call")
        if first.calls[0].arguments != {"lockers": [{"number": 7}]}:
            self.warn("tools", "the model called a tool with wrong or unreadable arguments")
        results = [tool_message(call, {"inside": probe.LOCKER_CONTENT}) for call in first.calls]
        second = self.call("tools", [*messages, first.message, *results], self.needs.output_tokens)
        if isinstance(second, Failure) or probe.LOCKER_CONTENT not in second.text.lower():
            self.warn("tools", "the model did not use the result of its tool call")

    def check_long_prompt(self, greeting: Reply | Failure) -> None:
        sent = self.needs.prompt_tokens
        messages = probe.opening(probe.long_question(sent))
        outcome = self.call("context", messages, self.needs.output_tokens)
        counted = outcome.usage.input_tokens
        if counted is None or counted == greeting.usage.input_tokens:
            if isinstance(outcome, Failure) or probe.PASSWORD not in outcome.text.lower():
                self.warn(
                    "context",
                    "the model missed a word in a long prompt, and the server gives no true "
                    "token counts to show whether it cut the prompt",
                )
        elif counted < sent:
            raise _Blocked(
                "context",
                f"the server cut a prompt of over {sent} tokens to {counted}. "
                f"{_ADVICE['context_overflow']} For Ollama, set OLLAMA_CONTEXT_LENGTH.",
            )


def _advise(failure: Failure, request: Json) -> str:
    if failure.kind == "unknown_model" and "provider" in request:
        return "Check model, provider, send_seed and temperature: a provider must support them all."
    named = (
        advice
        for name, advice in _REFUSED_SETTINGS.items()
        if name in request and name.removesuffix("s") in failure.detail.lower()
    )
    return _ADVICE.get(failure.kind) or " ".join(named)
