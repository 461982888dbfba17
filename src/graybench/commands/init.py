"""`graybench init`: copy starting files out of the package."""

import argparse
from pathlib import Path

from graybench.errors import InputError
from graybench.files import write_text
from graybench.paths import workflow_root


def _files() -> dict[str, tuple[Path, Path]]:
    """By name, each file and where its copy goes: as in a checkout, so that the docs apply."""
    root = workflow_root()
    configs = {path.stem: path for path in sorted((root / "config").glob("*.yaml"))}
    # Under its own name, the copy would seem to be read without --configfile.
    configs["paper"] = configs.pop("config")
    profile = Path("profiles", "slurm", "config.yaml")
    files = {name: (path, Path("config", f"{name}.yaml")) for name, path in configs.items()}
    return files | {"slurm": (root / profile, profile)}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "names",
        nargs="*",
        metavar="NAME",
        help=f"any of {', '.join(_files())} (the cluster profile); demo if none is given",
    )


def run(arguments: argparse.Namespace) -> None:
    files, names = _files(), list(dict.fromkeys(arguments.names or ["demo"]))
    for name in names:
        if name not in files:
            raise InputError(f"init: {name} is unknown; choose from {', '.join(files)}")
        source, copy = files[name]
        if copy.exists() and not (copy.is_file() and copy.read_bytes() == source.read_bytes()):
            raise InputError(f"{copy} exists already, so nothing was written; move it away first")
    for name in names:
        source, copy = files[name]
        try:
            if not copy.exists():
                write_text(copy, source.read_text("utf-8"))
        except OSError as error:
            raise InputError(f"{copy} cannot be written: {error.strerror}") from error
        if name == "slurm":
            print(f"{copy}: add --profile {copy.parent} to `graybench run`")
        else:
            target = "consult " if name.startswith("consult") else ""
            print(f"{copy}: graybench run {target}--cores all --configfile {copy}")
