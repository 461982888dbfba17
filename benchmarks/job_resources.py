"""Peak memory and CPU time of each rule that a cluster would run, for profiles/slurm.

python benchmarks/job_resources.py 'data={source: openkbp, path: DATA}' patients=[pt_330]

Arguments are config keys. A rule's jobs get a Snakemake of their own, whose start-up is counted.
"""

import os
import re
import subprocess
import sys
import tempfile
from collections import defaultdict

SUBMITTED_JOB = re.compile(
    r"rule ((?:convert|build|verify|run|score|store)_\w+):\n(?: +input: .*\n)? +output: ([^,\n]+)"
)


def workflow(*arguments: str) -> list[str]:
    run = [sys.executable, "-c", "from graybench.cli import main; main()", "run"]
    return [*run, *arguments, "--cores", "1", "--config", "models=[]", *sys.argv[1:]]


def outputs_by_rule() -> dict[str, list[str]]:
    """In the order in which the rules can run."""
    subprocess.run(workflow("choose_patients"), capture_output=True, check=True)
    listing = subprocess.check_output(workflow("scripted", "-n", "--quiet", "host"), text=True)
    outputs = defaultdict(list)
    for rule, output in SUBMITTED_JOB.findall(listing):
        outputs[rule].append(output)
    return outputs


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        rules = outputs_by_rule()
        print(f"{'rule':24}{'jobs':>5}{'CPU (s)':>9}{'peak (MB)':>11}")
        for rule, outputs in rules.items():
            process = subprocess.Popen(workflow(*outputs), stderr=subprocess.DEVNULL)
            _, status, usage = os.wait4(process.pid, 0)
            if status:
                sys.exit(f"{rule} failed")
            cpu_s, peak_mb = usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024
            print(f"{rule:24}{len(outputs):>5}{cpu_s:>9.0f}{peak_mb:>11.0f}", flush=True)


if __name__ == "__main__":
    main()
