"""The episodes of a model behind an endpoint: bought turn by turn, or read from the journal."""

import threading
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

from graybench.consult.cohort.patient import Cohort
from graybench.consult.environment.episode import Messages
from graybench.consult.environment.mediator import Mediator
from graybench.consult.run.entrants import Entrant
from graybench.consult.run.episode_log import EpisodeLog, logs_of
from graybench.consult.run.guards import refuse_changed_records
from graybench.consult.run.judging import judge_of
from graybench.consult.run.lazy_encoder import load_now
from graybench.consult.run.plan import ConsultPlan
from graybench.consult.run.plays import Play, Plays, Receipt
from graybench.consult.run.purchases import CutOff
from graybench.consult.run.series import judge_purchases, policy_purchases
from graybench.journal.chat import AttemptFailed
from graybench.journal.gate import MAX_FAULTS_IN_A_ROW, Unstarted
from graybench.llm.failures import MODEL_KINDS

_NO_TEXT = "(no response)"  # strict servers refuse a history that holds an empty message
_ADVICE = {"output_limit": " (a model that reasons needs more reply_tokens.policy)"}


class PaidPlay:
    def __init__(self, plan: ConsultPlan, entrant: Entrant, mediator: Mediator) -> None:
        self._plan, self._entrant, self._mediator = plan, entrant, mediator
        self._purchases = policy_purchases(plan, entrant)
        self._judge = judge_of(judge_purchases(plan)) if plan.settings.judge_model else None
        self._failures_in_a_row = 0
        self._lock = threading.Lock()

    def run(self, cohort: Cohort) -> tuple[Plays, Receipt]:
        logs = logs_of(self._plan, self._entrant, cohort)
        if self._purchases.withheld:
            plays = [log.play(self._purchases.withheld) for log in logs]
        else:
            refuse_changed_records(self._plan, self._entrant, logs)
            if any(log.is_playable for log in logs):
                load_now(self._mediator)
            with ThreadPoolExecutor(self._purchases.threads) as pool:
                plays = list(pool.map(self._finish, logs))
        unstarted = Counter(play.failure for play in plays if play.status == "unstarted")
        silences = Counter(cause for log in logs for cause in log.silences if cause)
        series = self._purchases.stored_series
        return Plays(plays=plays), Receipt(series=series, unstarted=unstarted, silences=silences)

    def _finish(self, log: EpisodeLog) -> Play:
        if not log.is_playable:
            return log.play("")
        try:
            while not log.has_ended:
                self._take_turn(log)
        except Unstarted as cause:
            return log.play(str(cause))
        self._count(log.failure or log.silences[-1])
        self._judge_at_once(log)
        return log.play("")

    def _take_turn(self, log: EpisodeLog) -> None:
        messages: Messages = [
            message | {"content": message["content"] if message["content"].strip() else _NO_TEXT}
            for message in log.episode.messages
        ]
        try:
            reply = self._purchases.ask(messages, folder=log.folder, seed=log.replicate)
        except AttemptFailed as failure:
            if failure.kind not in MODEL_KINDS:
                log.fail(str(failure))
                return
            # The model's own failure spends the turn: a missing episode would flatter it.
            text = failure.text if isinstance(failure, CutOff) else ""
            silence = "" if text.strip() else failure.kind + _ADVICE.get(failure.kind, "")
            log.respond(text, self._mediator, silence)
        else:
            log.respond(reply.text, self._mediator)

    def _count(self, failure: str) -> None:
        """The gate counts calls, and would miss an endpoint that fails every second turn."""
        with self._lock:
            self._failures_in_a_row = self._failures_in_a_row + 1 if failure else 0
            if self._failures_in_a_row == MAX_FAULTS_IN_A_ROW:
                cause = f"{MAX_FAULTS_IN_A_ROW} episodes in a row ended in failure: {failure}"
                self._purchases.withheld = self._purchases.withheld or cause

    def _judge_at_once(self, log: EpisodeLog) -> None:
        """Or the turns could use up the cap, and leave no episode with a score."""
        if self._judge and not log.failure:
            with suppress(Unstarted):  # the judge's own job reports it
                for track in self._plan.settings.tracks:
                    if track in log.patient.references:
                        self._judge(log.episode.trajectory, log.patient, track)
