"""Studies for the analysis: episodes with chosen scores, and episodes that were really played."""

import random
import re
import zlib

import numpy as np
import pandas as pd

from graybench.consult.environment import rule_judge
from graybench.consult.environment.episode import play
from graybench.consult.environment.mediator import Mediator
from graybench.consult.environment.parser import write_response
from graybench.consult.environment.reward import reward
from graybench.consult.environment.settings import Rules
from graybench.consult.episodes import EpisodeFile, EpisodeRow
from graybench.consult.outcomes.design import Design, Run
from graybench.consult.policies import scripted

MARKUP = '</script><script>window.ran = 1</script><img src=x onerror="window.ran = 1"><!--'
_QUERIES = ["stage", "stage", "KRAS", "CEA", "height", "Is the patient eligible for FOLFOX?"]


class WordEncoder:
    """Texts are near if they share words."""

    def documents(self, texts):
        vectors = np.full((len(texts), 512), 1e-3, np.float32)
        for vector, text in zip(vectors, texts, strict=True):
            vector[
                [zlib.crc32(word.encode()) % 512 for word in re.findall(r"\w+", text.lower())]
            ] = 1
        return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)

    queries = documents


def erratic(skill, seed):
    """Follows the guideline in this share of its turns, and otherwise guesses or rambles."""
    rng = random.Random(seed)

    def respond(messages):
        if rng.random() < skill:
            return scripted.guideline(Rules())([messages])[0]
        asks = write_response("I need more facts.", rng.sample(_QUERIES, 3), None)
        guess = write_response("A usual choice.", [], rng.choice(["FOLFOX", "observation"]))
        return rng.choice([asks, asks, asks, guess, "I am not sure what to do."])

    return lambda conversations: [respond(messages) for messages in conversations]


def file_of(policy, kind, rows, judge=rule_judge.LABEL):
    return EpisodeFile(
        policy=policy,
        kind=kind,
        judge=judge,
        mediator="shared words",
        source="generated",
        rows=rows,
    )


def row_of(policy, track, replicate, patient, trajectory, verdict):
    return EpisodeRow(
        policy=policy,
        track=track,
        replicate=replicate,
        patient=patient.id,
        subgroup=patient.subgroup,
        status="judged",
        trajectory=trajectory,
        verdict=verdict,
        reward=reward(verdict, trajectory),
    )


def unscored(row, status, failure=""):
    return row.replace(status=status, failure=failure, verdict=None, reward=None)


def played(name, kind, policy, on_tracks, replicates=1, mediator=None):
    """`on_tracks` gives the patients of each track."""
    mediator, rows = mediator or Mediator(WordEncoder()), []
    for track, patients in on_tracks.items():
        for replicate in range(replicates):
            for patient, done in zip(
                patients, play(patients, policy, mediator, Rules()), strict=True
            ):
                verdict = rule_judge.rule_judge(done, patient, track)
                rows.append(row_of(name, track, replicate, patient, done, verdict))
    return file_of(name, kind, rows)


def invented_run(folder, algorithm, steps=120, model="tiny", start="start"):
    """Curves that rise with noise."""
    rng, step = np.random.default_rng(zlib.crc32(folder.name.encode())), np.arange(1, steps + 1)
    level = 0.2 + rng.uniform(0.3, 0.6) * (1 - np.exp(-3 * step / max(steps, 1)))
    axes = {
        name: 5 * np.clip(level + rng.normal(0, 0.12, steps), 0, 1)
        for name in ("information", "regimen", "reasoning")
    }
    rest = {"complete": 1.0, "parse": 1.0, "queries_per_turn": 3 * level, "judge_failures": 0}
    curve = pd.DataFrame({"step": step, "reward": sum(axes.values()) / 15, **axes, **rest})
    checkpoints = curve.iloc[:: max(steps // 6, 1)][["step", "reward"]]
    folder.mkdir(parents=True, exist_ok=True)
    curve.to_csv(folder / "curve.csv", index=False)
    chosen = checkpoints.reward == checkpoints.reward.max()
    checkpoints.assign(chosen=chosen).to_csv(folder / "validation.csv", index=False)
    return Run(model=model, algorithm=algorithm, track="guideline", start=start, folder=str(folder))


def baselines(on_tracks):
    files = [
        played("constant", "scripted", scripted.constant(), on_tracks),
        played("guideline", "scripted", scripted.guideline(Rules()), on_tracks),
    ]
    return files, Design(name="baselines", constant="constant")


def crowded(on_tracks, folder, replicates=3):
    """Twelve policies and a person, with long names, failures and unstarted episodes."""
    (files, design), runs, mediator = baselines(on_tracks), {}, Mediator(WordEncoder())

    def add(name, kind, skill):
        policy = erratic(skill, len(files))
        files.append(played(name, kind, policy, on_tracks, replicates, mediator))

    for place, model in enumerate(("llama", "qwen", "glm")):
        add(f"{model}_base", "local", 0.1 + 0.1 * place)
        for algorithm, skill in (("grpo", 0.6), ("gdpo", 0.8)):
            name = f"{model}_{algorithm}"
            add(name, "trained", skill - 0.15 * place)
            runs[name] = invented_run(folder / name, algorithm, model=model, start=f"{model}_base")
    add("served", "model", 0.5)
    first, second, third, *rest = files[-1].rows
    lost = [
        unscored(first, "judge_failed", f"unreadable reply: {MARKUP}"),
        unscored(second, "policy_failed", "context length: too long"),
        unscored(third, "unstarted").replace(trajectory=None),
    ]
    files[-1] = files[-1].replace(rows=[*lost, *rest])
    track, patients = next(iter(on_tracks.items()))
    files.append(played("player", "human", erratic(0.7, 0), {track: patients[:6]}, 1, mediator))
    labels = {"served": "A served model with a very long $name$ (2026-01-01, high effort)"}
    return files, design.replace(name="crowded", runs=runs, labels=labels)
