"""Send a request once, through the official openai package, and keep whatever comes back."""

import re
import time
from email.utils import mktime_tz, parsedate_tz
from typing import TYPE_CHECKING

from graybench.llm.endpoint import Endpoint
from graybench.llm.exchange import Exchange, TransportError
from graybench.llm.fields import amount_at
from graybench.llm.keys import SHORTEST_SECRET
from graybench.records import Json

if TYPE_CHECKING:
    import httpx2

MAX_BODY_BYTES = 16_000_000  # OpenRouter's whole model listing is about a tenth of this
_CONNECT_TIMEOUT_S = 15
_LISTING_TIMEOUT_S = 30
_SENT_HEADERS = {
    "host",
    "accept",
    "accept-encoding",
    "content-type",
    "content-length",
    "user-agent",
}


class Client:
    """One endpoint, with no retry, redirect or cache. Threads may share it.

    Raises InputError if the endpoint's key is not in the environment.
    """

    def __init__(self, endpoint: Endpoint) -> None:
        # Imported here, so that replaying stored exchanges does not pay for them.
        import httpx2
        import openai

        self.endpoint = endpoint
        self._key = endpoint.read_key()
        http = httpx2.Client(
            follow_redirects=False,
            trust_env=not endpoint.is_local,  # a proxy would not find this machine's ports
            # A kept connection may be closed by the server just as it is reused, failing the call.
            limits=httpx2.Limits(max_connections=None, max_keepalive_connections=0),
            event_hooks={"request": [self._set_headers]},
        )
        self._openai = openai.OpenAI(
            base_url=endpoint.base_url, api_key="unused", max_retries=0, http_client=http
        )

    def send(self, request: Json) -> Exchange:
        """Post one chat request. Never raises: every fault is in the exchange."""
        return self._exchange("chat/completions", request, self.endpoint.timeout_s)

    def fetch(self, path: str) -> Exchange:
        """Get a free page of the same server, by a path relative to its base URL."""
        return self._exchange(path, None, min(self.endpoint.timeout_s, _LISTING_TIMEOUT_S))

    def _set_headers(self, request: "httpx2.Request") -> None:
        """Drop all that the openai package takes from its own environment variables."""
        for name in set(request.headers) - _SENT_HEADERS:
            del request.headers[name]
        if self._key:
            request.headers["authorization"] = f"Bearer {self._key}"
        if self.endpoint.is_openrouter:  # a preset may have turned its response cache on
            request.headers["x-openrouter-cache"] = "false"

    def _exchange(self, path: str, request: Json | None, timeout_s: float) -> Exchange:
        started = time.monotonic()
        exchange = Exchange()
        received = bytearray()
        try:
            response = self._open(path, request, timeout_s)
            exchange = Exchange(
                status=response.status_code,
                retry_after_s=_seconds_to_wait(response.headers.get("retry-after", "")),
            )
            _receive(response, received, started + timeout_s)
        except Exception as error:
            cause = error.__cause__ if type(error).__module__ == "openai" else None
            exchange = exchange.replace(
                transport_error=_name_transport_error(cause or error),
                transport_detail=self._scrub(f"{type(cause or error).__name__}: {cause or error}"),
            )
        body = received.decode(errors="replace")
        return exchange.replace(
            body=self._scrub(body, exchange.status), seconds=time.monotonic() - started
        )

    def _open(self, path: str, request: Json | None, timeout_s: float) -> "httpx2.Response":
        import httpx2
        import openai

        url = str(httpx2.URL(f"{self.endpoint.base_url}/").join(path))
        timeout = httpx2.Timeout(timeout_s, connect=min(timeout_s, _CONNECT_TIMEOUT_S))
        options: openai.RequestOptions = {"timeout": timeout}
        try:
            if request is None:
                return self._openai.get(url, cast_to=httpx2.Response, options=options)
            return self._openai.post(
                url, cast_to=httpx2.Response, body=request, options=options, stream=True
            )
        except openai.APIStatusError as error:
            return error.response

    def _scrub(self, text: str, status: int | None = None) -> str:
        """Remove the key, also where JSON or a URL has escaped some of its characters."""
        if not self._key or (len(self._key) < SHORTEST_SECRET and status not in (401, 403)):
            return text
        pattern = "".join(
            rf"(?:\\{{0,3}}{re.escape(c)}|(?i:(?:\\{{1,2}}u00|%){ord(c):02x}))" for c in self._key
        )
        return re.sub(pattern, "[key]", text)


def _receive(response: "httpx2.Response", received: bytearray, deadline: float) -> None:
    """Read the body against a deadline: blanks sent to keep a line open reset a read timeout."""
    try:
        for chunk in response.iter_bytes():
            if len(received) + len(chunk) > MAX_BODY_BYTES:
                received.clear()
                raise OverflowError(f"the response is longer than {MAX_BODY_BYTES} bytes")
            received += chunk
            if time.monotonic() > deadline and not chunk.rstrip().endswith(b"}"):
                raise TimeoutError("the response did not end in time")
    finally:
        response.close()


def _name_transport_error(error: BaseException) -> TransportError:
    import httpx2

    unsent = (httpx2.ConnectError, httpx2.ConnectTimeout, httpx2.ProxyError, httpx2.InvalidURL)
    if isinstance(error, unsent):
        return "unreachable"
    if isinstance(error, httpx2.TimeoutException | TimeoutError):
        return "timeout"
    if isinstance(error, httpx2.DecodingError | OverflowError):
        return "malformed_response"
    return "connection_lost"


def _seconds_to_wait(retry_after: str) -> float | None:
    """Read a Retry-After header, which holds seconds or a date."""
    date = parsedate_tz(retry_after)
    try:
        return max(0.0, mktime_tz(date) - time.time()) if date else amount_at(retry_after)
    except (ValueError, OverflowError):
        return None
