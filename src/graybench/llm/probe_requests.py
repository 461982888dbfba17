"""The small requests with which an endpoint is tried before a campaign."""

import random

from graybench.llm.request import function_tool
from graybench.records import Json

# Opens every probe, so that a server's log tells them from attempts.
SYSTEM_PROMPT = "You are a helpful assistant in a short graybench check."
TINY_CAP = 32
PASSWORD = "walnut"
LOCKER_CONTENT = "violin"

GREETING = "Reply with the one word: ready"
LONG_ANSWER = "Write out the numbers from 1 to 300, separated by commas."
USE_TOOL = "Call open_locker for locker number 7, then tell me in one word what is inside."
LOCKER_TOOL = function_tool(
    "open_locker",
    "Open lockers and say what is inside.",
    {
        "type": "object",
        "properties": {
            # Objects inside an array: some servers' parsers fail on nesting alone.
            "lockers": {
                "type": "array",
                "items": {
                    "type": "object",
                    "properties": {"number": {"type": "integer"}},
                    "required": ["number"],
                },
            }
        },
        "required": ["lockers"],
    },
)

# One token each in common vocabularies, and less than one in none.
_WORDS = ("red", "blue", "green", "water", "house", "tree", "road", "book", "hand", "light")


def opening(text: str) -> list[Json]:
    return [
        {"role": "system", "content": SYSTEM_PROMPT},
        {"role": "user", "content": text},
    ]


def long_question(tokens: int) -> str:
    """A question of at least `tokens` tokens, whose answer is lost if its middle is removed."""
    words = random.Random(0).choices(_WORDS, k=tokens)
    words.insert(tokens // 3, f"(The password is {PASSWORD}.)")
    return f"Read this list.\n{' '.join(words)}\nWhat is the password? Reply in one word."
