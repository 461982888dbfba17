"""Snakemake passes over a rule name that it does not know, so a rename would go unnoticed."""

import re

import yaml

from graybench.planning.systems.catalogue import SCRIPTS
from tests.support.workflow import ROOT


def test_the_profile_names_real_rules_and_groups_every_script():
    profile = yaml.safe_load((ROOT / "profiles/slurm/config.yaml").read_text())
    text = "".join(path.read_text() for path in (ROOT / "workflow/rules").glob("*.smk"))
    scripts = {f"run_{name}" for name in SCRIPTS}
    rules = {*re.findall(r"^ *rule (\w+):", text, re.MULTILINE), *scripts}
    assert scripts <= set(profile["groups"])
    assert {*profile["groups"], *profile["set-resources"]} <= rules
