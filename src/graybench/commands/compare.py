"""Compare campaigns that posed the same tasks, with paired intervals, in one figure."""

import argparse
from pathlib import Path


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "campaigns", nargs="+", type=Path, help="bundles, or folders such as results/paper"
    )
    parser.add_argument(
        "--out", type=Path, required=True, metavar="DIR", help="folder for the tables and figure"
    )
    parser.add_argument(
        "--against",
        metavar="CAMPAIGN:SYSTEM",
        help="the figure's reference, such as paper:agent+terra; by default the first system",
    )


def run(arguments: argparse.Namespace) -> None:
    # Imported here so that --help needs neither pandas nor matplotlib.
    from graybench.figures.style import save_figure
    from graybench.planning.sharing import compare
    from graybench.planning.sharing.figure import draw_comparison
    from graybench.tables import write_tables

    entrants = compare.read_entrants(arguments.campaigns)
    figure = draw_comparison(entrants, compare.find_entrant(entrants, arguments.against))
    tables = {
        "compared_accuracy": compare.accuracy_by_campaign(entrants),
        "compared_contrasts": compare.contrasts_by_campaign(entrants),
    }
    write_tables(tables, arguments.out)
    save_figure(figure, arguments.out / "comparison")
    print(f"Wrote comparison.pdf, comparison.png and the tables to {arguments.out}")
