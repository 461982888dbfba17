"""Freeze the campaign in the journal, and write a copy of the freeze."""

import json

from graybench.files import write_text
from graybench.logs import job_log
from graybench.planning.campaign.freeze import Scheduled, freeze_campaign
from graybench.planning.settings import load_settings

with job_log(snakemake.log[0]):
    settings, given = load_settings(snakemake.config), snakemake.input
    scheduled = Scheduled.read(settings, snakemake.params.arms, given.cohort, given.tasks)
    frozen = freeze_campaign(scheduled, snakemake.params.code)
    write_text(snakemake.output.freeze, json.dumps(frozen, indent=1))
