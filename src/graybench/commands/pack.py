"""Pack a campaign into one zip that others can rescore and compare with."""

import argparse
from pathlib import Path

from graybench.commands.options import add_config_arguments, given_planning_config


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_config_arguments(parser)
    parser.add_argument("--out", type=Path, metavar="ZIP", help="a new file; by default NAME.zip")


def run(arguments: argparse.Namespace) -> None:
    from graybench.planning.settings import load_settings
    from graybench.planning.sharing.pack import pack  # --help needs no NumPy

    settings = load_settings(given_planning_config(arguments))
    out = arguments.out or Path(f"{settings.name}.zip")
    manifest = pack(settings, out)
    print(f"Wrote {out} ({out.stat().st_size / 1e6:.1f} MB).")
    print(f"Task checksum: {manifest.checksums['tasks']}")
