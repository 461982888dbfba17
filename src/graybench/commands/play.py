"""`graybench play`: a person plays consult cases at the terminal."""

import argparse
import re
from contextlib import suppress

from graybench.commands.options import add_config_arguments, given_config
from graybench.config_file import ALIAS_PATTERN, is_consult_config
from graybench.consult.run.extra import require_extra
from graybench.consult.run.plan import ConsultPlan
from graybench.consult.run.sitting import Sitting
from graybench.consult.settings import load_consult_settings
from graybench.errors import InputError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("player", help="your name or initials, as the tables will show them")
    parser.add_argument("--cases", type=int, metavar="N", help="stop after N cases")
    add_config_arguments(parser)


def run(arguments: argparse.Namespace) -> None:
    config = given_config(arguments)
    if arguments.configfile and not is_consult_config(config):
        raise InputError(f"{arguments.configfile}: a consult config says `benchmark: consult`")
    if not re.fullmatch(ALIAS_PATTERN, arguments.player):
        raise InputError("player: use up to 64 letters from A to Z, digits, `_`, `.` and `-`")
    if arguments.cases is not None and arguments.cases < 1:
        raise InputError("--cases: give 1 or more")
    settings = load_consult_settings(config)
    require_extra(settings)
    sitting = Sitting(ConsultPlan(settings), arguments.player)
    with suppress(EOFError, KeyboardInterrupt):
        sitting.play(arguments.cases)
    print(f"\n{sitting.farewell()}")
