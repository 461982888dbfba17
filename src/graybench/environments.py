"""envs/graybench.yaml for Snakemake, which moves the file before conda reads it."""

import hashlib
import json
import shlex
from collections.abc import Sequence
from importlib.metadata import distribution
from pathlib import Path

import yaml

from graybench.errors import InputError
from graybench.files import write_text
from graybench.paths import PACKAGE, workflow_root


def _installed_from() -> str:
    """The wheel, folder or commit that pip took this copy from."""
    record = distribution("graybench").read_text("direct_url.json")
    if record is None:
        raise InputError("--sdm conda: graybench must be installed from a path or a git URL")
    origin = json.loads(record)
    if commit := origin.get("vcs_info"):
        return f"{commit['vcs']}+{origin['url']}@{commit['commit_id']}"
    return origin["url"]


def write_conda_file(folder: Path, extras: Sequence[str]) -> Path:
    """Its text changes with all that it installs, so Snakemake never reuses a stale environment."""
    root = workflow_root()
    pins = root / "envs" / "requirements.txt"
    chosen = f"[{','.join(extras)}]" if extras else ""
    if root.parent == PACKAGE:
        graybench, sources = f"graybench{chosen} @ {_installed_from()}", PACKAGE.rglob("*.py")
    else:
        graybench = f"--editable {shlex.quote(f'{root}{chosen}')}"
        sources = root.glob("pyproject.toml")
    environment = yaml.safe_load((root / "envs" / "graybench.yaml").read_bytes())
    environment["dependencies"][-1]["pip"] = [f"--constraint {pins.as_uri()}", graybench]
    text = yaml.safe_dump(environment)
    contents = b"".join(path.read_bytes() for path in [pins, *sorted(sources)])
    name = hashlib.sha256(text.encode() + contents).hexdigest()[:16]
    if not (path := folder / f"{name}.yaml").exists():
        write_text(path, f"# {name}\n{text}")
    return path
