"""What an installed package holds, and what it writes out. .ci/install-check runs one."""

import json
import shutil
import subprocess
import sys
import tarfile
import zipfile
from pathlib import Path
from types import SimpleNamespace

import pytest
import yaml

from graybench import environments
from graybench.cli import main
from tests.support.workflow import ROOT

WORKFLOW = ("config", "envs", "profiles", "scripts", "workflow")
PRIVATE = ("journal/paper/journal.json", "results/paper/report.html", ".env", "my-ratings.csv")


def files_in(folder):
    files = (path.relative_to(folder) for path in folder.rglob("*") if path.is_file())
    return {path.as_posix() for path in files if "__pycache__" not in path.parts}


def test_the_wheel_carries_the_workflow_and_nothing_private(tmp_path):
    pytest.importorskip("hatchling")
    checkout = tmp_path / "checkout"
    for folder in ("src", *WORKFLOW):
        shutil.copytree(ROOT / folder, checkout / folder)
    for name in ("pyproject.toml", "README.md", "LICENSE", "Snakefile"):
        shutil.copy(ROOT / name, checkout)
    for name in (*PRIVATE, "scripts/__pycache__/left.pyc"):
        (checkout / name).parent.mkdir(parents=True, exist_ok=True)
        (checkout / name).touch()

    def build(kind, source):
        command = [sys.executable, "-m", "hatchling", "build", "-t", kind, "-d", tmp_path / kind]
        subprocess.run(command, cwd=source, check=True, capture_output=True)
        return next((tmp_path / kind).iterdir())

    with tarfile.open(build("sdist", checkout)) as sdist:
        sdist.extractall(tmp_path / "unpacked", filter="data")
    (source,) = (tmp_path / "unpacked").iterdir()
    assert files_in(source) == files_in(checkout) - set(PRIVATE) | {"PKG-INFO"}

    workflow = ["Snakefile", *(f"{f}/{name}" for f in WORKFLOW for name in files_in(ROOT / f))]
    with zipfile.ZipFile(build("wheel", source)) as wheel:
        packed = {name for name in wheel.namelist() if ".dist-info/" not in name}
    assert packed == files_in(checkout / "src") | {f"graybench/pipeline/{w}" for w in workflow}


@pytest.fixture
def init(tmp_path, monkeypatch):
    def run(*names):
        monkeypatch.setattr(sys, "argv", ["graybench", "init", *names])
        main()

    monkeypatch.chdir(tmp_path)
    return run


def test_init_copies_what_is_named_and_says_how_to_run_it(init, tmp_path, capsys):
    init()
    assert files_in(tmp_path) == {"config/demo.yaml"}
    init("demo", "paper", "openkbp", "hard", "consult", "slurm")
    assert Path("config/paper.yaml").read_text() == (ROOT / "config/config.yaml").read_text()
    for name in files_in(tmp_path) - {"config/paper.yaml"}:
        assert Path(name).read_text() == (ROOT / name).read_text()
    assert len(files_in(tmp_path)) == 6
    assert "graybench run --cores all --configfile config/hard.yaml" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("name", "message"), [("demo", "demo.yaml exists already"), ("dmeo", "dmeo is unknown")]
)
def test_init_writes_nothing_if_one_name_is_refused(init, tmp_path, name, message):
    Path("config").mkdir()
    Path("config/demo.yaml").write_text("name: mine")
    with pytest.raises(SystemExit, match=message):
        init("slurm", name)
    assert files_in(tmp_path) == {"config/demo.yaml"}
    assert Path("config/demo.yaml").read_text() == "name: mine"


def pip_lines(path):
    return yaml.safe_load(path.read_text())["dependencies"][-1]["pip"]


def test_conda_installs_the_checkout_with_the_pinned_versions(tmp_path):
    pins, graybench = pip_lines(environments.write_conda_file(tmp_path, ["consult", "gpu"]))
    assert pins == f"--constraint {(ROOT / 'envs/requirements.txt').as_uri()}"
    assert graybench == f"--editable '{ROOT}[consult,gpu]'"


def test_conda_installs_a_package_from_where_it_came_and_anew_if_it_changes(tmp_path, monkeypatch):
    package = tmp_path / "graybench"
    shutil.copytree(ROOT / "envs", package / "pipeline/envs")
    record = {"url": "file:///source", "vcs_info": {"vcs": "git", "commit_id": "abc"}}
    installed = SimpleNamespace(read_text=lambda name: json.dumps(record))
    monkeypatch.setattr(environments, "distribution", lambda name: installed)
    monkeypatch.setattr(environments, "PACKAGE", package)
    monkeypatch.setattr(environments, "workflow_root", lambda: package / "pipeline")
    first = environments.write_conda_file(tmp_path, [])
    assert pip_lines(first)[1] == "graybench @ git+file:///source@abc"
    (package / "module.py").write_text("edited = True")
    assert environments.write_conda_file(tmp_path, []).read_text() != first.read_text()
