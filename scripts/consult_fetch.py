"""Download the cohort's tables if need be, and note where they are."""

import json

from graybench.consult.cohort.build import fetch
from graybench.consult.cohort.settings import CohortSettings
from graybench.files import write_text
from graybench.logs import job_log

with job_log(snakemake.log[0]):
    location = fetch(CohortSettings(**snakemake.params.cohort))
    write_text(snakemake.output.receipt, json.dumps({"location": location and str(location)}))
