"""Signs that a server cut a prompt to fit its window and answered all the same."""

from graybench.llm.fields import text_at
from graybench.llm.usage import Usage
from graybench.records import Json

# Prose runs at 4 to 5 characters a token and JSON at about 3.
_MOST_CHARACTERS_PER_TOKEN = 8


def prompt_looks_cut(request: Json, usage: Usage, previous: Usage | None = None) -> bool:
    """Whether the prompt's token count is implausibly small, or has stopped growing.

    `previous` is the usage of the call before, in the same conversation.
    """
    if usage.input_tokens is None:
        return False
    if previous and previous.input_tokens and usage.input_tokens <= previous.input_tokens:
        return True
    texts = (text_at(message, "content") or "" for message in request["messages"])
    characters = sum(len(" ".join(text.split())) for text in texts)  # a run of blanks is one token
    return usage.input_tokens * _MOST_CHARACTERS_PER_TOKEN < characters
