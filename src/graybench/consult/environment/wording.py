"""All that the environment says to the agent, and how a script reads the answers back."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path

from graybench.consult.environment.parser import MAX_QUERIES_PER_TURN, Parsed
from graybench.consult.environment.settings import Rules
from graybench.consult.environment.trajectory import Answer

PROMPTS = Path(__file__).with_name("prompts")
LAST_TURN = "Last turn."

_BRIEF_PROMPT = "Query the record, then recommend colon cancer treatment."
_NO_ACTION = "Write <query>...</query> or <treatment_recommendation>...</treatment_recommendation>."


@cache
def read_prompt(name: str) -> str:
    return (PROMPTS / f"{name}.md").read_text("utf-8").strip()


def system_prompt(rules: Rules) -> str:
    if rules.prompt == "brief":
        prompt, budget = _BRIEF_PROMPT, f" Turns: {rules.max_turns}."
    else:
        prompt = read_prompt("agent").format(max_queries=MAX_QUERIES_PER_TURN)
        budget = "\n\n" + read_prompt("budget").format(max_turns=rules.max_turns)
    return prompt + budget * rules.state_budget


def observation(parsed: Parsed, answers: Sequence[Answer], turns_left: int, rules: Rules) -> str:
    """One line for each query, in their order. It never repeats the agent's own words."""
    lines = [f"{answer.name}: {answer.value}" for answer in answers]
    if parsed.action == "invalid":
        lines.append(f"No action. {parsed.problem or _NO_ACTION}")
    if rules.state_budget and turns_left == 1:
        lines.append(LAST_TURN)
    elif rules.state_budget and rules.prompt == "full":
        lines.append(f"{turns_left} turns left.")
    return "\n".join(lines)


def read_observation(text: str) -> dict[str, str]:
    """The values in an observation, by the name of their field."""
    lines = (line.partition(": ") for line in text.split("\n"))
    return {name: value for name, separator, value in lines if separator}
