"""The numbers that the paper prints. They are context: nothing here is measured by graybench."""

import pandas as pd

from graybench.consult.outcomes.arms import floats
from graybench.consult.outcomes.episodes import AXES
from graybench.tables import typed_frame

CITATION = "Chen, Franco Valiente et al., 2026, arXiv:2610.17426v1"
_PROVENANCE = {
    "origin": f"published ({CITATION}); not measured here",
    "source": "other patients: private UCSF records",
    "judge": "another judge: GPT-5.2, against the treating oncologist",
}
_BOTH = ("policy", "mean_at_3", *AXES, "complete", "queries")
_TEST_SET = (*_BOTH, "best_at_3", "sd", "ci_low", "ci_high", "fields")
_ON_TEST_SET = (
    ("Llama base", 0.3388, 2.124, 1.876, 1.927, 0.859, 8.98, 0.4934, 0.1422, 0.315, 0.362, 6.21),
    ("Llama GRPO", 0.5712, 2.754, 3.366, 2.688, 0.960, 4.33, 0.6446, 0.1465, 0.547, 0.595, 4.12),
    ("Llama GDPO", 0.6085, 2.953, 3.453, 2.791, 0.988, 11.20, 0.6718, 0.1264, 0.588, 0.629, 8.86),
    ("Qwen base", -0.0142, 2.406, 0.437, 2.085, 0.143, 7.26, 0.1474, 0.1505, -0.039, 0.011, 5.20),
    ("Qwen GRPO", 0.1994, 2.606, 1.453, 2.298, 0.439, 6.96, 0.4878, 0.2096, 0.165, 0.234, 5.18),
    ("Qwen GDPO", 0.3429, 2.725, 2.033, 2.399, 0.664, 7.96, 0.5808, 0.2174, 0.307, 0.379, 5.73),
    ("GLM base", -0.0163, 2.002, 0.678, 1.723, 0.225, 10.40, 0.1981, 0.1879, -0.047, 0.015, 5.23),
    ("GLM GRPO", 0.5313, 2.728, 2.967, 2.444, 0.972, 8.07, 0.6263, 0.1321, 0.510, 0.553, 6.12),
    ("GLM GDPO", 0.5105, 2.629, 2.854, 2.455, 0.953, 8.19, 0.6192, 0.1474, 0.486, 0.535, 6.04),
    ("GPT-5.2", 0.5121, 2.977, 2.702, 3.016, 0.831, 38.41, 0.6469, 0.2408, 0.472, 0.552, 18.98),
)
_ON_PLAYED_CASES = (
    ("Four oncologists, once each", 0.573, 3.000, 2.912, 2.676, 1.000, 9.412),
    ("Llama GRPO", 0.537, 2.647, 3.206, 2.608, 0.931, 4.598),
    ("Llama GDPO", 0.600, 2.931, 3.382, 2.804, 0.980, 11.275),
    ("GPT-5.2", 0.544, 2.971, 2.951, 3.000, 0.873, 37.824),
)


def published_table() -> pd.DataFrame:
    rows = (
        dict(zip(names, values, strict=True)) | {"cases": cases, "patients": patients} | _PROVENANCE
        for cases, patients, names, printed in [
            ("test set", 142, _TEST_SET, _ON_TEST_SET),
            ("played by oncologists", 34, _BOTH, _ON_PLAYED_CASES),
        ]
        for values in printed
    )
    scores = floats("mean_at_3", "sd", "ci_low", "ci_high", "best_at_3", *_TEST_SET[2:])
    columns = {"cases": str, "policy": str, "patients": int} | scores
    return typed_frame(rows, columns | dict.fromkeys(_PROVENANCE, str))
