from pathlib import Path

import pytest
import yaml

from graybench.errors import InputError
from graybench.planning.agents.run import check_own_agent
from graybench.planning.agents.settings import OwnAgent
from graybench.planning.settings import load_settings

KEY = "sk-or-v1-0123456789abcdef0123456789abcdef"


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("good.py").write_text("def run(call): open('ran', 'w')\ndef two(a, b): pass\nvalue = 1")
    Path("broken.py").write_text("import not_installed")
    Path("slow.py").write_text("import time; time.sleep(600)")


@pytest.mark.parametrize(
    "entry",
    [
        {"python": "good.py:run"},
        {"python": "good:run", "env": ["PATH"]},
        {"command": ["python", "good.py", "--out", "later.py"]},
    ],
)
def test_a_good_agent_passes_without_being_run(entry):
    check_own_agent("mine", OwnAgent(**entry))
    assert not Path("ran").exists()


@pytest.mark.parametrize(
    ("entry", "words"),
    [
        ({"python": "god.py:run"}, "python: god.py is not a file"),
        ({"python": "god:run"}, "python: .*No module named 'god'"),
        ({"python": "good.py:main"}, "python: .*has no function main"),
        ({"python": "good.py:value"}, "python: .*has no function value"),
        ({"python": "good.py:two"}, r"python: .*two\(a, b\) must take \(call\)"),
        ({"python": "broken.py:run"}, "python: .*No module named 'not_installed'"),
        ({"python": "slow.py:run", "timeout_s": 0.1}, "python: slow.py took more than"),
        ({"python": "good.py:run", "env": ["NO_SUCH_KEY"]}, "env: NO_SUCH_KEY is not set"),
        ({"command": ["nodde", "agent.js"]}, "command: nodde is not installed"),
        ({"command": ["./good.py"]}, "command: ./good.py is not executable"),
        ({"command": ["python", "god.py"]}, "command: god.py is not a file"),
        ({"command": ["python", "-u", "god.py"]}, "command: god.py is not a file"),
    ],
)
def test_a_typo_is_one_message(entry, words):
    with pytest.raises(InputError, match=f"^config: agents.mine.{words}"):
        check_own_agent("mine", OwnAgent(**entry))


@pytest.mark.parametrize(
    ("entry", "words"),
    [
        ({}, "either `python` or `command`"),
        ({"python": "a.py:run", "command": ["a"]}, "either `python` or `command`"),
        ({"python": "a.py"}, "as in my_agent.py:run"),
        ({"python": "a.py:run", "env": [KEY]}, "never their values"),
        ({"python": "a.py:run", "env": {"MY_KEY": KEY}}, "env"),
        ({"command": ["a", f"--key={KEY}"]}, "seems to hold a key"),
        ({"command": ["a"], "timeout_s": 0}, "timeout_s"),
    ],
)
def test_a_bad_entry_is_refused_without_echoing_a_key(entry, words):
    with pytest.raises(InputError, match=words) as raised:
        load_settings({"agents": {"mine": entry}})
    assert KEY not in str(raised.value)


@pytest.mark.parametrize("version", ["2", "2026-05-01", "v1.10"])
def test_entries_as_people_type_them(version):
    text = f"{{command: node 'my agent.js' 3, env: MY_KEY, version: {version}}}"
    agent = OwnAgent(**yaml.safe_load(text))
    assert (agent.command, agent.env) == (("node", "my agent.js", "3"), ("MY_KEY",))
    assert agent.version == version
