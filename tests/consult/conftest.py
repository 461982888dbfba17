import pytest

from graybench.consult.cohort.build import build_cohort
from graybench.consult.cohort.settings import CohortSettings


@pytest.fixture(scope="session")
def tcga_cohort(shared_data):
    return build_cohort(CohortSettings(path=str(shared_data / "colon")))
