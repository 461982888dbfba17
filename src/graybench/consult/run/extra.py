"""Stop at once if the libraries of the extra `consult` are missing. Nothing here imports them."""

from importlib.util import find_spec

from graybench.consult.settings import ConsultSettings
from graybench.errors import InputError
from graybench.paths import PACKAGE, workflow_root


def require_extra(settings: ConsultSettings) -> None:
    needed = ["torch", "sentence_transformers"]
    needed += ["peft"] * bool(settings.local_models or settings.training)
    needed += ["trl", "accelerate"] * bool(settings.training)
    if missing := [name for name in needed if find_spec(name) is None]:
        is_installed = workflow_root().is_relative_to(PACKAGE)
        what = "'graybench[consult]'" if is_installed else f"-e '{workflow_root()}[consult]'"
        raise InputError(
            f"the consult benchmark needs {missing[0]}, which is not installed. "
            f"Run: python -m pip install {what}"
        )
