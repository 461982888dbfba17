"""A person at the terminal as a policy, with the information and the turns that a model has."""

import unicodedata

from graybench.consult.environment.episode import Messages
from graybench.consult.environment.parser import parse, write_response

HELP = """\
Research benchmark, not for patient care.
You need not type the tags. In each turn, give one query a line, and an empty line to send them.
To recommend a treatment, leave the first query empty."""


def briefing(system_prompt: str) -> str:
    """What to show once, before the first patient."""
    return f"{system_prompt}\n\n{HELP}"


def ask_person(messages: Messages) -> str:
    """Show all that the record has told so far, and read one turn. EOFError means they left."""
    told = [message["content"] for message in messages if message["role"] == "user"]
    print(f"\n--- Turn {len(told)} ---", *map(_printable, told), "", sep="\n")
    while True:
        queries = []
        while query := input("Query: ").strip():
            queries.append(query)
        recommendation = "" if queries else input("Recommendation: ").strip()
        if not (queries or recommendation):
            continue  # a slip of the Enter key costs no turn
        response = write_response(input("Reasoning: ").strip(), queries, recommendation)
        if (parsed := parse(response)).action != "invalid":
            return response
        print(parsed.problem or "Leave out the tags, and try again.")


def _printable(text: str) -> str:
    """Control characters in a record would be commands to the terminal."""
    return "".join(" " if c != "\n" and unicodedata.category(c) == "Cc" else c for c in text)
