"""A user's Python function as a policy."""

import runpy
import sys
from collections.abc import Sequence
from pathlib import Path

from graybench.consult.environment.episode import Messages, Policy
from graybench.errors import InputError


def file_of(target: str) -> Path:
    """`target` is `file.py:function`."""
    return Path(target.rpartition(":")[0]).expanduser()


def load_policy(target: str) -> Policy:
    """The function takes one conversation's messages, and returns the next response."""
    path, name = file_of(target), target.rpartition(":")[2]
    if not path.is_file():
        raise InputError(f"own_policies: {path}: no such file")
    sys.path.insert(0, str(path.parent.absolute()))  # for the modules beside it
    respond = runpy.run_path(str(path), run_name=path.stem).get(name)
    if not callable(respond):
        raise InputError(f"own_policies: {path} has no function {name}")

    def policy(conversations: Sequence[Messages]) -> list[str]:
        responses = [respond(messages) for messages in conversations]
        if wrong := [type(each).__name__ for each in responses if not isinstance(each, str)]:
            raise InputError(f"own_policies: {target} must return text, and returned {wrong[0]}")
        return responses

    return policy
