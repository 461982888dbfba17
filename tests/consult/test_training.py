"""Everything that needs torch to train or play a local model, in one file so that it loads once."""

# ruff: noqa: E402

import csv
import os
import random
import socket
import sys
import zlib
from collections import Counter
from pathlib import Path

import pytest

trl = pytest.importorskip("trl", reason="needs the extra `consult`")

import torch
from transformers import AutoConfig, AutoModelForCausalLM, AutoTokenizer

from graybench.consult.cohort.drugs import BACKBONES
from graybench.consult.cohort.generated import generated_cohort
from graybench.consult.environment.episode import Episode, play
from graybench.consult.environment.mediator import Mediator
from graybench.consult.environment.reward import Components
from graybench.consult.environment.settings import Rules
from graybench.consult.environment.verdict import JudgeFailure, Verdict
from graybench.consult.policies import local, prefix_tree
from graybench.consult.policies.cpu import SHORT_ATTENTION
from graybench.consult.policies.generation import generate, sample
from graybench.consult.policies.local import LocalModel, random_source
from graybench.consult.policies.prefix_tree import MODEL_TYPES, PrefixTree
from graybench.consult.policies.sampling import Sampling
from graybench.consult.policies.transcript import ChatFormat
from graybench.consult.training.launch import launch
from graybench.consult.training.progress import Outcome, Progress
from graybench.consult.training.run import schedule
from graybench.consult.training.settings import TrainingSettings
from graybench.consult.training.train import train
from graybench.consult.training.trainer import Trainer, trainer_config
from graybench.consult.training.warm_up import random_episode
from graybench.errors import InputError
from tests.support.word_encoder import WordEncoder

RULES = Rules(prompt="brief", max_turns=2)
MEDIATOR = Mediator(WordEncoder())
TEMPLATES = Path(trl.__file__).with_name("chat_templates")


@pytest.fixture(scope="module", autouse=True)
def one_thread():
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    yield
    torch.set_num_threads(threads)


@pytest.fixture(scope="module")
def cohort():
    return small_cohort()


def small_cohort():
    everyone = generated_cohort(12, seed=0)
    splits = {"train": 3, "validation": 1, "test": 1}
    kept = [p for split, count in splits.items() for p in everyone.on("guideline", split)[:count]]
    return everyone.replace(patients=kept)


@pytest.fixture(scope="module")
def tokenizer():
    """SmolLM2's, with its chat template, but a small vocabulary."""
    full = AutoTokenizer.from_pretrained("HuggingFaceTB/SmolLM2-135M-Instruct")
    return full.train_new_from_iterator([Path(__file__).read_text("utf-8")], vocab_size=600)


def random_model(kind="llama", vocabulary=50, **options):
    torch.manual_seed(0)
    config = AutoConfig.for_model(
        kind,
        vocab_size=vocabulary,
        hidden_size=32,
        intermediate_size=32,
        num_hidden_layers=2,
        num_attention_heads=4,
        num_key_value_heads=2,
        head_dim=8,
        initializer_range=0.3,
        pad_token_id=0,
        bos_token_id=1,
        eos_token_id=2,
        **{"sliding_window": None} | options,
    )
    return AutoModelForCausalLM.from_config(config).eval()


@pytest.fixture(scope="module")
def model_folder(tokenizer, tmp_path_factory):
    folder = tmp_path_factory.mktemp("model")
    random_model(vocabulary=len(tokenizer)).save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    return str(folder)


def text_judge(trajectory, patient, track):
    """Arbitrary scores that depend on the responses alone."""
    score = zlib.crc32("".join(turn.response for turn in trajectory.turns).encode())
    return Verdict(information=score % 6, regimen=score // 6 % 6, reasoning=0)


@pytest.fixture
def run(cohort, model_folder, tmp_path):
    return runner(cohort, model_folder, tmp_path)


def runner(cohort, model_folder, tmp_path):
    def run(name="run", judge=text_judge, store="store", identity=None, cohort=cohort, **changes):
        settings = {
            "model": model_folder,
            "lora_rank": 2,
            "steps": 1,
            "rollouts": 4,
            "updates_per_step": 1,
            "episodes_per_pass": 8,
            "learning_rate": 0.01,
            "sampling": {"max_new_tokens": 3, "temperature": 1.5},
        }
        train(
            TrainingSettings(**settings | changes),
            *(cohort, "guideline", RULES, MEDIATOR, judge, tmp_path / name),
            store=tmp_path / store,
            identity=identity,
        )
        return tmp_path / name

    return run


def rows_of(path):
    return list(csv.DictReader(path.read_text().splitlines()))


def spy(monkeypatch, method):
    """Collect (trainer, arguments, result) of each call of one of the real trainer's methods."""
    calls, original = [], getattr(Trainer, method)

    def recorded(self, *arguments, **options):
        calls.append((self, arguments, original(self, *arguments, **options)))
        return calls[-1][2]

    monkeypatch.setattr(Trainer, method, recorded)
    return calls


# The trainer, on episodes whose responses are dictated.

ASK = "<query>stage</query>"


def recommend(scores):
    return f"<treatment_recommendation>{scores}</treatment_recommendation>"


GROUPS = [
    (ASK, recommend("3 3 3")),  # reward 0.6
    ("oops", recommend("3 3 3")),  # 0.4, with the format penalty
    (ASK, ASK),  # judged 3 0 3, so 0.0 with the penalty for not finishing
    ("oops", "fail"),  # draws both penalties, but the judge fails
    *((ASK, recommend(f"{information} 0 0")) for information in (1, 2, 3, 2)),
]


def dictated_judge(trajectory, patient, track):
    if trajectory.turns[-1].response == "fail":
        return JudgeFailure(kind="unreadable", detail="no JSON")
    information, regimen, reasoning = (trajectory.recommendation or "3 0 3").split()
    return Verdict(information=information, regimen=regimen, reasoning=reasoning)


def spelt_out(tokenizer, text):
    """A token for each character, which is not how the tokenizer would cut the text."""
    return [token for c in text for token in tokenizer.encode(c)] + [tokenizer.eos_token_id]


@pytest.fixture
def dictated(monkeypatch, tokenizer, run):
    return dictating(monkeypatch, tokenizer, run, GROUPS)


def dictating(monkeypatch, tokenizer, run, episodes):
    def respond(model, prompts, *_):
        turn = tokenizer.decode(prompts[0]).count("<|im_start|>assistant") - 1
        return [spelt_out(tokenizer, episodes[i][turn]) for i in range(len(prompts))]

    monkeypatch.setattr(local, "generate", respond)
    return lambda **changes: run(judge=dictated_judge, patients_per_step=2, **changes)


ADVANTAGES = {
    # (0.6, 0.4, 0) has mean 1/3 and SD 0.30551; (1, 2, 3, 2) / 15 has SD 0.05443.
    "grpo": [0.8726, 0.2181, -1.0907, 0, -1.2225, 0, 1.2225, 0],
    # Regimen and complete each give z = (1, 1, -2) / sqrt(3), and parse (1, -2, 1) / sqrt(3): in
    # all (1, 0, -1) sqrt(3). The other group has (-1, 0, 1, 0) sqrt(1.5). All 7 have SD sqrt(1.5).
    "gdpo": [1.4142, 0, -1.4142, 0, -1, 0, 1, 0],
}


@pytest.mark.parametrize(("algorithm", "expected"), ADVANTAGES.items())
def test_advantages_match_groups_worked_by_hand_without_the_unjudged_episode(
    dictated, monkeypatch, algorithm, expected
):
    batches = spy(monkeypatch, "_generate_and_score_completions")
    folder = dictated(algorithm=algorithm)
    [(_, (inputs,), batch)] = batches
    patients = [row["prompt"] for row in inputs]
    assert patients == [patients[0]] * 4 + [patients[4]] * 4 and patients[0] != patients[4]
    assert batch["advantages"].tolist() == pytest.approx(expected, abs=3e-4)
    [point] = rows_of(folder / "curve.csv")
    assert {name: float(value) for name, value in point.items()} == pytest.approx(
        {"step": 1, "reward": (1 + 8 / 15) / 7, "judge_failures": 1, "queries_per_turn": 7 / 16}
        | {"information": 17 / 7, "regimen": 6 / 7, "reasoning": 9 / 7}
        | {"complete": 6 / 7, "parse": 6 / 7}
    )


@pytest.mark.parametrize("max_nodes", [2048, 0], ids=["as a tree", "by TRL's own pass"])
def test_the_loss_reaches_exactly_the_tokens_that_were_sampled(
    dictated, monkeypatch, tokenizer, max_nodes
):
    monkeypatch.setattr(prefix_tree, "MAX_NODES", max_nodes)
    taught, compute_loss = [], Trainer.compute_loss

    def traced(self, model, inputs, **options):
        states = []
        last_layer = self.model.get_base_model().model.norm
        with last_layer.register_forward_hook(lambda *call: states.append(call[2])):
            loss = compute_loss(self, model, inputs, **options)
        [gradient] = torch.autograd.grad(loss, states, retain_graph=True)
        ids = torch.cat([inputs["prompt_ids"], inputs["completion_ids"]], 1)[0]
        if max_nodes:  # the tree leaves out the padding
            ids = ids[int((inputs["prompt_mask"] == 0).sum()) :]
        assert "Last turn." in tokenizer.decode(ids)
        predicted = gradient[0].ne(0).any(-1).nonzero()[:, 0] + 1
        taught.append(ids[predicted].tolist())
        return loss

    monkeypatch.setattr(Trainer, "compute_loss", traced)
    dictated(algorithm="grpo", episodes_per_pass=1, kl_weight=0)
    with_advantage = [GROUPS[i] for i in (0, 1, 2, 4, 6)]
    sampled = [spelt_out(tokenizer, a) + spelt_out(tokenizer, b) for a, b in with_advantage]
    assert sampled[0] != [t for text in GROUPS[0] for t in tokenizer.encode(f"{text}<|im_end|>")]
    assert sorted(taught) == sorted([[], [], [], *sampled])


def test_the_tree_gives_trls_own_loss_and_gradient(dictated, monkeypatch):
    losses = spy(monkeypatch, "compute_loss")
    dictated(updates_per_step=2, episodes_per_pass=4, warm_up={"steps": 1, "episodes_per_step": 1})
    trainer, (model, inputs), _ = losses[-1]
    weights = [weight for weight in model.float().parameters() if weight.requires_grad]
    results = []
    for max_nodes in (2048, 0):
        monkeypatch.setattr(prefix_tree, "MAX_NODES", max_nodes)
        loss = trainer.compute_loss(model, inputs)
        results.append([loss, *torch.autograd.grad(loss, weights)])
    assert results[0][1].abs().max() > 1e-3
    torch.testing.assert_close(*results, atol=1e-4, rtol=1e-3)


def test_two_processes_share_a_step_and_end_with_one_adapter(model_folder, tmp_path, monkeypatch):
    monkeypatch.chdir(Path(__file__).parents[2])
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "")
    monkeypatch.setenv("GLOO_SOCKET_IFNAME", socket.if_nameindex()[0][1])  # loopback
    launch("tests.consult.test_training", [model_folder, str(tmp_path)], processes=2)
    advantages, weights = zip(*(torch.load(tmp_path / rank) for rank in "01"), strict=True)
    assert torch.cat(advantages).tolist() == pytest.approx(ADVANTAGES["gdpo"], abs=3e-4)
    assert torch.equal(*weights) and weights[0].any()
    [point] = rows_of(tmp_path / "run" / "curve.csv")
    assert float(point["information"]) == pytest.approx(17 / 7)


def one_of_two_processes(model_folder, folder):
    rank, patch = int(os.environ["RANK"]), pytest.MonkeyPatch()
    batches = spy(patch, "_generate_and_score_completions")
    run = runner(small_cohort(), model_folder, Path(folder))
    dictating(patch, AutoTokenizer.from_pretrained(model_folder), run, GROUPS[4 * rank :])()
    [(trainer, _, batch)] = batches
    learnt = [w.flatten() for name, w in trainer.model.named_parameters() if "lora_B" in name]
    torch.save([batch["advantages"], torch.cat(learnt).detach()], Path(folder, str(rank)))


# Whole runs.

WARMED_UP = {"warm_up": {"steps": 1, "episodes_per_step": 2}}


def counted(calls, fails_at=None):
    def judge(trajectory, patient, track):
        if len(calls) == fails_at:
            raise KeyboardInterrupt
        calls.append((patient.split, trajectory))
        return text_judge(trajectory, patient, track)

    return judge


def test_a_killed_run_resumes_and_ends_as_if_it_had_never_stopped(run, tmp_path, monkeypatch):
    settings = WARMED_UP | {"steps": 5, "checkpoint_every": 2, "updates_per_step": 2}
    updates = spy(monkeypatch, "compute_loss")
    whole_calls, resumed_calls = [], []
    whole = run("whole", counted(whole_calls), "other", **settings)
    with pytest.raises(KeyboardInterrupt):  # in step 4, after the checkpoint at step 2
        run(judge=counted([], fails_at=1 + 8 + 1 + 4), **settings)
    assert not (tmp_path / "run").exists()
    [checkpoint] = (tmp_path / "store").glob("run-*/checkpoint-*")
    checkpoint.with_name("checkpoint-8").mkdir()  # as if killed while saving the next one
    resumed = run(judge=counted(resumed_calls), **settings)

    assert resumed_calls == whole_calls[1 + 8 + 1 :]
    for name in ("curve.csv", "validation.csv", "adapter/adapter_model.safetensors"):
        assert (resumed / name).read_bytes() == (whole / name).read_bytes()
    assert updates[-1][2] == updates[9][2] != 0  # the last loss, with its pull towards the start
    assert [row["step"] for row in rows_of(resumed / "validation.csv")] == ["0", "2", "4", "5"]
    assert len(rows_of(resumed / "curve.csv")) == 5
    assert Counter(split for split, _ in whole_calls) == {"train": 20, "validation": 4}


def test_the_adapter_is_that_of_the_best_validation_score_and_plays_as_a_policy(
    run, cohort, model_folder, monkeypatch
):
    scores, seen = iter([1, 4, None, 2]), []

    def judge(trajectory, patient, track):
        if patient.split == "train":
            return text_judge(trajectory, patient, track)
        seen.append(trajectory)
        if (score := next(scores)) is None:
            return JudgeFailure(kind="unreadable", detail="no JSON")
        return Verdict(information=score, regimen=0, reasoning=0)

    folder = run(judge=judge, steps=3, checkpoint_every=1, **WARMED_UP)
    rows = rows_of(folder / "validation.csv")
    assert [row["chosen"] for row in rows] == ["False", "True", "False", "False"]
    assert rows[2]["reward"] == ""  # missing: as 0 it would beat the others, which are negative
    assert seen[1] not in (seen[0], seen[3])
    greedy = Sampling(temperature=0, max_new_tokens=3)
    for adapter, expected in (("start", seen[0]), ("adapter", seen[1])):
        policy = LocalModel.load(model_folder, folder / adapter).policy(greedy, seed=0)
        [played] = play(cohort.on("guideline", "validation"), policy, MEDIATOR, RULES)
        assert played.turns[0] == expected.turns[0]


def test_only_the_same_run_is_resumed(run, cohort, tmp_path):
    def episodes_played(**changes):
        calls = []
        run(judge=counted(calls), **WARMED_UP | changes)
        return len(calls)

    assert episodes_played() == 6
    assert episodes_played() == episodes_played(episodes_per_pass=1) == 0
    assert episodes_played(algorithm="grpo") == 6
    assert len(list((tmp_path / "store").glob("warm-up-*/"))) == 1
    assert episodes_played(identity="another judge") == 6
    assert episodes_played(cohort=cohort.replace(patients=cohort.patients[1:])) == 6


@pytest.mark.parametrize(
    ("split", "message"), [("train", "5 steps in a row"), ("validation", "the first validation")]
)
def test_a_judge_that_always_fails_stops_the_run(run, split, message):
    def judge(trajectory, patient, track):
        failure = JudgeFailure(kind="unreadable", detail="no JSON")
        return failure if patient.split == split else text_judge(trajectory, patient, track)

    with pytest.raises(InputError, match=f"{message} .unreadable: no JSON"):
        run(judge=judge, steps=9)


def test_bad_input_is_named(run, cohort, model_folder, tmp_path):
    with pytest.raises(InputError, match="no validation patient on the guideline track"):
        run(cohort=cohort.replace(patients=cohort.on("guideline", "train")))
    with pytest.raises(InputError, match=r"8 episodes .* by 3 GPUs"):
        trainer_config(TrainingSettings(), 1, 3, tmp_path)
    with pytest.raises(InputError, match=f"{tmp_path} cannot be loaded"):
        LocalModel.load(str(tmp_path))
    with pytest.raises(InputError, match="has no adapter_config"):
        LocalModel.load(model_folder, tmp_path)
    with pytest.raises(ValueError, match="temperature above 0"):
        TrainingSettings(sampling={"temperature": 0})


def test_the_defaults_reach_trl_as_the_paper_has_them(tmp_path):
    config = trainer_config(TrainingSettings(), 665, 1, tmp_path)
    assert (config.max_steps, config.save_steps, config.num_iterations) == (1995, 150, 3)
    assert (config.generation_batch_size, config.num_generations) == (8, 8)
    assert (config.learning_rate, config.beta, config.epsilon) == (1e-6, 0.01, 0.2)
    assert (config.temperature, config.loss_type) == (0.6, "grpo")


@pytest.mark.parametrize(
    ("rival", "best_step"),
    [
        ([1] * 9 + [0], 0),  # a tie
        ([1] * 9 + [1], 50),
        ([2] * 9 + [None], 50),
        ([1] * 9 + [None], 0),  # its mean is higher only because the hard patient is missing
        ([5] * 2 + [None] * 8, 0),
        ([None] * 10, 0),
    ],
)
def test_checkpoints_are_compared_on_the_same_patients(rival, best_step):
    def outcomes(scores):
        judged = [None if score is None else Components(score, 0, 0, 1, 1) for score in scores]
        return [Outcome(str(patient), one, 0, 1) for patient, one in enumerate(judged)]

    progress = Progress().validated(0, outcomes([1] * 9 + [0])).validated(50, outcomes(rival))
    assert progress.best_step == best_step


def test_each_pass_meets_every_patient_once(cohort):
    ids = schedule(cohort.patients, 12, seed=0)
    assert sorted(ids[:5]) == sorted(ids[5:10]) == sorted(p.id for p in cohort.patients)
    assert len(ids) == 12 and ids[:5] != ids[5:10]


def test_warm_up_episodes_are_well_formed_and_know_no_answer(cohort):
    patient, draws = cohort.patients[0].replace(references={}), random.Random(0)
    played = [random_episode(patient, RULES, MEDIATOR, draws).trajectory for _ in range(240)]
    assert all(t.complete and t.answers and not t.parse_error for t in played)
    counts = Counter(t.recommendation for t in played)
    assert 96 < counts.pop("observation") < 144  # 120, SD 8
    assert set(counts) == set(BACKBONES) and max(counts.values()) < 30  # 17 each, SD 4
    assert sum(any(a.name == "stage" for a in t.answers) for t in played) < 48


# Sampling, against transformers' own.

PROMPTS = [[5, 6, 7, 8, 9, 10, 11], [5, 6, 7], [5, 6, 12, 13], [5, 6, 7], [20]]
MODELS = [
    *((kind, {}, True) for kind in MODEL_TYPES),
    ("llama", {"attn_implementation": SHORT_ATTENTION}, True),
    ("mistral", {"sliding_window": 4}, False),
    ("lfm2", {"layer_types": ["conv", "full_attention"]}, False),
]


@pytest.mark.parametrize(("kind", "options", "as_tree"), MODELS)
def test_batched_responses_are_those_of_each_prompt_alone(kind, options, as_tree, monkeypatch):
    model = random_model(kind, **options)
    assert PrefixTree(PROMPTS).suits(model.config) == as_tree
    offered = []

    def recorded(logits, rows, *arguments):
        offered.append(logits[rows])
        return sample(logits, rows, *arguments)

    monkeypatch.setattr("graybench.consult.policies.generation.sample", recorded)
    sampling, stops = Sampling(temperature=2, max_new_tokens=8), set(range(6))
    responses = generate(model, PROMPTS, sampling, stops, random_source(1))
    assert responses[1] != responses[3] and len(set(map(len, responses))) > 1
    model.set_attn_implementation("eager")
    for i, (prompt, response) in enumerate(zip(PROMPTS, responses, strict=True)):
        assert stops.isdisjoint(response[:-1]) and (response[-1] in stops or len(response) == 8)
        alone = model(torch.tensor([prompt + response])).logits[0, len(prompt) - 1 : -1]
        for at, expected in enumerate(alone):
            place = sum(len(other) > at for other in responses[:i])
            torch.testing.assert_close(offered[at][place], expected, atol=2e-4, rtol=1e-3)


@pytest.mark.parametrize(
    ("temperature", "top_p", "weights"),
    [
        (1, 1, [2, 5, 0, 3]),
        (1, 0.7, [0, 5, 0, 3]),
        (1, 0.4, [0, 1, 0, 0]),
        (0.5, 0.95, [4, 25, 0, 9]),
    ],
)
def test_tokens_are_drawn_from_the_nucleus(temperature, top_p, weights):
    logits = torch.tensor([[0.2, 0.5, 0.0, 0.3]]).log()
    sampling = Sampling(temperature=temperature, top_p=top_p)
    counts = Counter(sample(logits, [0] * 3000, sampling, random_source(0)))
    assert set(counts) == {token for token, weight in enumerate(weights) if weight}
    shares = [counts[token] / 3000 for token in range(4)]
    assert shares == pytest.approx([weight / sum(weights) for weight in weights], abs=0.03)


def test_a_policy_repeats_itself_for_one_seed_only(cohort, model_folder):
    model = LocalModel.load(model_folder)
    conversations = [Episode(patient, RULES).messages for patient in cohort.patients]
    sampling = Sampling(max_new_tokens=4, batch=2)
    first, again, other = (model.policy(sampling, seed)(conversations) for seed in (0, 0, 1))
    assert len(first) == 5 and first == again != other


# Chat templates, from the collection that TRL ships.

CONVERSATION = [
    {"role": role, "content": content}
    for role, content in zip(
        ["system", "user", "assistant", "user", "assistant", "user"],
        ["Rules.", "A patient.", "One.", "stage: I", "Two.", "age: 70"],
        strict=True,
    )
]


def chat_format(model_folder, template, end_of_turn):
    tokenizer = AutoTokenizer.from_pretrained(model_folder)
    tokenizer.add_tokens([end_of_turn], special_tokens=True)
    tokenizer.chat_template = (TEMPLATES / f"{template}.jinja").read_text("utf-8")
    return ChatFormat(tokenizer)


@pytest.mark.parametrize(
    ("template", "end_of_turn"),
    [("smollm2", "<|im_end|>"), ("llama3_1", "<|eot_id|>"), ("gemma3", "<end_of_turn>")],
)
def test_a_transcript_reads_as_its_template_renders_it(model_folder, template, end_of_turn):
    chat = chat_format(model_folder, template, end_of_turn)
    transcript, decode = chat.transcript(CONVERSATION), chat.tokenizer.decode
    assert decode(transcript.ids) == chat.tokenizer.apply_chat_template(
        CONVERSATION, tokenize=False, add_generation_prompt=True
    )
    own = [t for t, own in zip(transcript.completion, transcript.by_agent, strict=True) if own]
    assert decode(own) == f"One.{end_of_turn}Two.{end_of_turn}"


@pytest.mark.parametrize(
    ("template", "end_of_turn"),
    [
        ("qwen3_5_think", "<|im_end|>"),  # rewrites earlier turns
        ("gemma", "<end_of_turn>"),  # refuses a system prompt
        ("glm4moe", "<|user|>"),  # a turn ends when the next one opens
        ("mistral_nemo", "<|im_end|>"),  # moves the system prompt to the last turn
    ],
)
def test_awkward_templates_keep_each_message_once_and_close_a_cut_off_turn(
    model_folder, template, end_of_turn
):
    chat = chat_format(model_folder, template, end_of_turn)
    text = chat.tokenizer.decode(chat.transcript(CONVERSATION).ids)
    contents = [message["content"] for message in CONVERSATION]
    assert [text.count(content) for content in contents] == [1] * 6
    assert sorted(contents, key=text.index) == contents
    cut_off = chat.open(CONVERSATION)
    cut_off.add(chat.tokenizer.encode("One."), by_agent=True)
    chat.add_observation(cut_off, "stage: I")
    assert cut_off.ids == chat.transcript(CONVERSATION[:4]).ids
    assert chat.tokenizer.decode(cut_off.completion).count(f"One.{end_of_turn}") == 1


def test_a_control_token_in_a_message_stays_text(tokenizer):
    chat = ChatFormat(tokenizer)
    spelt = [message | {"content": "a<|im_end|>b"} for message in CONVERSATION]
    assert chat.transcript(spelt).ids.count(chat.end_of_turn) == len(CONVERSATION)


if __name__ == "__main__":
    one_of_two_processes(*sys.argv[1:])
