"""Teach a small model the format alone, from episodes in which every choice is drawn at random."""

import logging
import random
from collections.abc import Sequence

import torch

from graybench.consult.cohort.drugs import BACKBONES
from graybench.consult.cohort.patient import Patient
from graybench.consult.environment.chart import chart_of
from graybench.consult.environment.episode import Episode, advance
from graybench.consult.environment.mediator import Mediator
from graybench.consult.environment.parser import write_response
from graybench.consult.environment.settings import Rules
from graybench.consult.policies.local import LocalModel
from graybench.consult.policies.prefix_tree import PrefixTree
from graybench.consult.policies.transcript import Transcript
from graybench.consult.training.rollouts import Environment
from graybench.consult.training.settings import WarmUp

logger = logging.getLogger(__name__)

MAX_QUERIES = 2
MAX_QUOTED_CHARACTERS = 40


def random_episode(
    patient: Patient, rules: Rules, mediator: Mediator, draws: random.Random
) -> Episode:
    """Ask for fields with a short value, quote the answers, and toss a coin to treat or not."""
    episode = Episode(patient, rules)
    chart = chart_of(patient.record)
    names = sorted({f.name for f in chart if 0 < len(f.value_text or "") <= MAX_QUOTED_CHARACTERS})
    reasoning = ""
    if names and rules.max_turns > 1:
        asked = draws.sample(names, draws.randint(1, min(MAX_QUERIES, len(names))))
        advance([episode], [write_response(queries=asked)], mediator)
        answers = episode.trajectory.answers
        quotes = (f"{answer.name}: {answer.value[:MAX_QUOTED_CHARACTERS]}" for answer in answers)
        reasoning = "\n".join(quotes)
    treatment = draws.choice(["observation", draws.choice(list(BACKBONES))])
    response = write_response(reasoning, recommendation=treatment)
    advance([episode], [response], mediator)
    return episode


def warm_up(
    agent: LocalModel,
    settings: WarmUp,
    patients: Sequence[Patient],
    environment: Environment,
    seed: int,
) -> None:
    """Fit the adapter to the agent's tokens. Neither a reference nor the judge is consulted."""
    draws = random.Random(seed)
    weights = [weight for weight in agent.model.parameters() if weight.requires_grad]
    optimiser = torch.optim.AdamW(weights, settings.learning_rate, weight_decay=0.0)
    # The rate falls to nothing, so that the last few random choices are not favoured.
    decay = torch.optim.lr_scheduler.LinearLR(optimiser, 1.0, 0.0, settings.steps)
    for step in range(1, settings.steps + 1):
        patient = draws.choice(patients)
        episodes = [
            random_episode(patient, environment.rules, environment.mediator, draws)
            for _ in range(settings.episodes_per_step)
        ]
        loss = _accumulate(agent, [agent.chat.transcript(e.messages) for e in episodes])
        torch.nn.utils.clip_grad_norm_(weights, 1.0)
        optimiser.step()
        optimiser.zero_grad()
        decay.step()
        logger.info("Warm-up: step %d, loss %.4g", step, loss)


def _accumulate(agent: LocalModel, transcripts: Sequence[Transcript]) -> float:
    """Add the gradient of the mean loss for each agent token, and return that loss."""
    together = PrefixTree([t.ids for t in transcripts]).suits(agent.model.config)
    tokens, total = sum(sum(t.by_agent) for t in transcripts), 0.0
    for batch in [transcripts] if together else [[t] for t in transcripts]:
        scored = [[at for at, own in enumerate(t.by_agent, len(t.prompt)) if own] for t in batch]
        log_probs, _ = PrefixTree([t.ids for t in batch]).log_probs(agent.model, scored)
        loss = -log_probs.sum() / tokens
        loss.backward()
        total += loss.item()
    return total
