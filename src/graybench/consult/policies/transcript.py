"""A conversation as the token ids that a local model reads and writes."""

import re
from dataclasses import dataclass, field

from jinja2 import TemplateError
from transformers import PreTrainedTokenizerBase

from graybench.consult.environment.episode import Messages
from graybench.errors import InputError

_RESPONSE = "7f3a-the-response-stands-here"


@dataclass
class Transcript:
    """Ids are only ever appended, so a response stays as it was sampled."""

    prompt: list[int]
    completion: list[int] = field(default_factory=list)
    by_agent: list[bool] = field(default_factory=list)
    """For each token of the completion: False if the environment or the template wrote it."""

    @property
    def ids(self) -> list[int]:
        return self.prompt + self.completion

    def add(self, ids: list[int], by_agent: bool) -> None:
        self.completion += ids
        self.by_agent += [by_agent] * len(ids)


class ChatFormat:
    """Asks a chat template for what opens a conversation and for what follows a response.

    Rendering the whole history at each turn would not do: many templates rewrite earlier turns,
    and a text does not always tokenise into the ids that were sampled.
    """

    def __init__(self, tokenizer: PreTrainedTokenizerBase) -> None:
        self.tokenizer = tokenizer
        control = [t.content for t in tokenizer.added_tokens_decoder.values() if t.special]
        self._control = re.compile("|".join(map(re.escape, control)) or "(?!)")
        system, user = {"role": "system", "content": _RESPONSE}, {"role": "user", "content": "?"}
        try:
            self._has_system_role = _RESPONSE in self._render([system, user])
        except TemplateError:
            self._has_system_role = False
        self.end_of_turn: int = self._first_special(self._bridge("?"))

    def open(self, messages: Messages) -> Transcript:
        """`messages` starts with the system prompt and the first user message."""
        return Transcript(self._encode(self._render(self._opening(messages))))

    def add_observation(self, transcript: Transcript, observation: str) -> None:
        """Close the agent's turn, add a user message, and open the agent's next turn."""
        bridge = self._bridge(observation)
        if transcript.completion[-1] == self.end_of_turn and self.end_of_turn in bridge:
            bridge = bridge[bridge.index(self.end_of_turn) + 1 :]
        transcript.add(bridge, by_agent=False)

    def transcript(self, messages: Messages) -> Transcript:
        """A whole conversation from its text, laid out as if it had been sampled."""
        transcript = self.open(messages)
        for message in messages[2:]:
            if message["role"] == "assistant":
                ids = self._encode(self._as_text(message["content"]))
                transcript.add([*ids, self.end_of_turn], by_agent=True)
            else:
                self.add_observation(transcript, message["content"])
        return transcript

    def text(self, ids: list[int]) -> str:
        if ids[-1] == self.end_of_turn:
            ids = ids[:-1]
        return self.tokenizer.decode(ids, skip_special_tokens=True)

    def _opening(self, messages: Messages) -> Messages:
        if self._has_system_role:
            return messages[:2]
        return [{"role": "user", "content": "\n\n".join(m["content"] for m in messages[:2])}]

    def _bridge(self, observation: str) -> list[int]:
        """Rendered without the system prompt, which some templates move to the latest turn."""
        turns = [("user", "?"), ("assistant", _RESPONSE), ("user", observation)]
        text = self._render([{"role": role, "content": content} for role, content in turns])
        _, found, bridge = text.partition(_RESPONSE)
        if not found:
            name = self.tokenizer.name_or_path
            raise InputError(f"{name}: its chat template leaves out the model's earlier turns")
        return self._encode(bridge)

    def _first_special(self, ids: list[int]) -> int:
        special = self.tokenizer.added_tokens_decoder
        found = (token for token in ids if token in special and special[token].content.strip())
        return next(found, self.tokenizer.eos_token_id)

    def _as_text(self, content: str) -> str:
        """Break up a control token that a record spells out, so that it cannot end a turn."""
        return self._control.sub(lambda token: f"{token[0][0]} {token[0][1:]}", content)

    def _render(self, messages: Messages) -> str:
        messages = [m | {"content": self._as_text(m["content"])} for m in messages]
        # The agent reasons inside the protocol's own tags, within its token budget.
        return self.tokenizer.apply_chat_template(
            messages, tokenize=False, add_generation_prompt=True, enable_thinking=False
        )

    def _encode(self, text: str) -> list[int]:
        return self.tokenizer.encode(text, add_special_tokens=False)
