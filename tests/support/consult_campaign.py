"""A consult run at the level of functions: the check, then each job, as the workflow has them."""

import json

from graybench.consult.environment.mediator import Mediator
from graybench.consult.run.check import Check
from graybench.consult.run.cohort_job import cohort_of
from graybench.consult.run.endpoints import start_run
from graybench.consult.run.episode_log import copy_played
from graybench.consult.run.judging import judge_policy
from graybench.consult.run.paid_play import PaidPlay
from graybench.consult.run.plan import ConsultPlan
from graybench.consult.run.series import notes_purchases
from graybench.consult.settings import load_consult_settings
from tests.support.word_encoder import WordEncoder

ASK = "<query>stage</query>"
ANSWER = "<treatment_recommendation>FOLFOX</treatment_recommendation>"
VERDICT = json.dumps({"information_score": 3, "regimen_score": 5, "reasoning_score": 1})


def two_turns(request):
    return ASK if len(request["messages"]) == 2 else ANSWER


class ConsultCampaign:
    """Four generated patients, on one track and one seed, in the working folder."""

    def __init__(self, **config):
        self.config = {
            "cohort": {"source": "generated", "count": 12},
            "tracks": ["guideline"],
            "split": "all",
            "max_patients": 4,
            "policies": [],
            "seeds": [0],
        } | config
        self.mediator = Mediator(WordEncoder())
        self.said = []

    def plan(self, *targets):
        return ConsultPlan(load_consult_settings(self.config), targets)

    def run(self, *targets):
        """The rows of each policy."""
        plan, rows = self.plan(*targets), {}
        start_run(plan, Check(plan, self.said.append).run(), None)
        self.cohort = cohort_of(plan, notes_purchases(plan))
        for name, entrant in plan.entrants.items():
            if entrant.kind == "human":
                plays, receipt = copy_played(plan, entrant, self.cohort)
            else:
                plays, receipt = PaidPlay(plan, entrant, self.mediator).run(self.cohort)
            receipt.write(plan.receipt_path("play", name))
            episodes, receipt = judge_policy(plan, entrant, self.cohort, plays)
            receipt.write(plan.receipt_path("judge", name))
            rows[episodes.policy] = episodes.rows
        return rows
