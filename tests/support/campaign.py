"""A campaign's check, freeze and jobs as plain functions, on a case that solves at once."""

import dataclasses
import shutil
from functools import cache

from graybench.planning.campaign.check import Check
from graybench.planning.campaign.freeze import Scheduled, freeze_campaign
from graybench.planning.campaign.run_files import permit_path, receipts_folder, run_folder
from graybench.planning.campaign.run_job import JournalledJob
from graybench.planning.campaign.survey import Survey
from graybench.planning.certification import certify_tasks
from graybench.planning.optimize.solver import Solver
from graybench.planning.run_plan import RunPlan
from graybench.planning.settings import load_settings
from graybench.planning.tasks.suites import build_task_set
from tests.support.tiny import head_and_neck

COHORT = {"evaluation": ["pt_1"], "development": ["pt_1"], "calibration": []}


@cache
def tiny_patient():
    return dataclasses.replace(head_and_neck(), case_id="pt_1")


@cache
def tiny_tasks(group):
    return certify_tasks(tiny_patient(), build_task_set(Solver(tiny_patient()), group))


class Campaign:
    """Works in the current folder. `families` narrows every job; `config` may be changed."""

    def __init__(self, endpoint, families=None, **config):
        self.families, self.said, self.code = families, [], "first"
        self.config = {
            "name": "test",
            "data": {"source": "phantom", "phantoms": 1},
            "patients": ["pt_1"],
            "systems": ["interpreter"],
            "models": ["m"],
            "seeds": [0],
            "endpoints": {"m": endpoint},
        } | config

    @property
    def endpoint(self):
        return self.config["endpoints"]["m"]

    def plan(self, *targets):
        return RunPlan(load_settings(self.config), targets)

    @property
    def journal(self):
        return self.plan().journal

    def check(self, *targets):
        plan = self.plan(*targets)
        permit = Check(Survey(plan), self.said.append).run()
        shutil.rmtree(run_folder(plan.results), ignore_errors=True)
        permit.write(permit_path(plan.results))
        return plan

    def run_job(self, plan, job):
        if self.families:
            job = job.replace(entries=tuple(e for e in job.entries if e[0] in self.families))
        runner = JournalledJob(job, plan.settings, tiny_patient(), self.code, self.code)
        attempts, receipt = runner.run(tiny_tasks(job.group))
        receipt.write(receipts_folder(plan.results) / job.path)
        return attempts.attempts

    def run(self, *targets):
        """Every attempt that has started, in the order of the schedule."""
        plan = self.check(*targets)
        jobs = [job for job in plan.jobs(COHORT) if job.replicate is not None]
        task_sets = {(job.group, "pt_1"): tiny_tasks(job.group) for job in jobs}
        freeze_campaign(Scheduled(plan.settings, COHORT, jobs, task_sets), {})
        return [attempt for job in jobs for attempt in self.run_job(plan, job)]

    def closing_words(self):
        return Survey(self.plan()).closing_words(COHORT)


def in_turn(*replies):
    """A script that gives these replies one after another."""
    waiting = iter(replies)
    return lambda request: next(waiting)
