"""The mediator with a real embedding model."""

import numpy as np
import pytest

pytest.importorskip("sentence_transformers", reason="needs the extra `consult`")

from sentence_transformers import SentenceTransformer

from graybench.consult.environment.embeddings import Embeddings
from graybench.consult.environment.encoder import SentenceEncoder
from graybench.consult.environment.mediator import BATCH_NOISE, Mediator
from graybench.consult.environment.retrieval import QUERIES, retrieval_accuracy, retrieval_rows
from graybench.errors import InputError
from graybench.sheets import read_sheet
from tests.support.full_records import full_patients

MODEL = "sentence-transformers/all-MiniLM-L6-v2"


@pytest.fixture(scope="module")
def encoder():
    return SentenceEncoder(MODEL, "cpu")


@pytest.fixture(scope="module")
def mediator(encoder):
    return Mediator(encoder)


def test_held_out_queries_find_their_field_in_full_records(mediator):
    rows = retrieval_rows(mediator, full_patients(6))
    assert len(rows) >= 200
    assert retrieval_accuracy(rows) >= 0.9


def test_held_out_queries_find_their_field_in_real_records(mediator, tcga_cohort):
    assert retrieval_accuracy(retrieval_rows(mediator, tcga_cohort.patients[::40])) >= 0.9


def test_batches_move_a_vector_by_less_than_the_mediator_allows_for(encoder):
    texts = read_sheet(QUERIES, ["query"]).columns["query"][:32]
    memory = Embeddings(encoder).queries
    memory.learn([*texts, "a long text, which pads the others " * 8])
    moved = np.linalg.norm(memory.matrix(texts) - [memory.alone(text) for text in texts], axis=1)
    assert 2 * moved.max() < BATCH_NOISE  # both vectors of a cosine move


def test_a_query_prompt_goes_before_queries_only(encoder, tmp_path):
    prompts = {"query": "Instruct: find it\nQuery: ", "document": ""}
    SentenceTransformer(MODEL, prompts=prompts).half().save(str(tmp_path), create_model_card=False)
    prompted = SentenceEncoder(str(tmp_path), "cpu")
    assert prompted.queries(["age"]).dtype == np.float32
    expected = encoder.documents([prompts["query"] + "age", "age"])
    found = np.vstack([prompted.queries(["age"]), prompted.documents(["age"])])
    np.testing.assert_allclose(found, expected, atol=2e-3)


def test_a_folder_without_a_model_is_named(tmp_path):
    with pytest.raises(InputError, match=f"mediator.model: {tmp_path} cannot be loaded"):
        SentenceEncoder(str(tmp_path))
