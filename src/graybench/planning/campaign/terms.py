"""What must stay the same for attempts to be pooled. Code, addresses and limits need not."""

from graybench.planning.harness.contract import function_schemas
from graybench.planning.harness.rules import FAIR_POLICY, FAIR_RULES, FLUENCE_RULE, RULES
from graybench.planning.series import Series
from graybench.planning.settings import Settings
from graybench.planning.systems.language import MODEL_SYSTEMS, prompt
from graybench.records import Json, checksum


def current_terms(settings: Settings, series: Series) -> Json:
    """The names are stored in journals and shown to users, so they never change."""
    texts = [*RULES, *[FLUENCE_RULE] * settings.deliverable]
    texts += [*FAIR_RULES, FAIR_POLICY] * (settings.suite == "hard")
    rules, tools = {"rules text": checksum(texts)}, {"tool schemas": checksum(function_schemas())}
    if series.system not in MODEL_SYSTEMS:
        return {"version": settings.agents[series.system].version, **rules, **tools}
    system = MODEL_SYSTEMS[series.system]
    return {
        **settings.endpoints[series.model].attempt_settings(),
        **{f"prompt {name}.md": checksum(prompt(name)) for name in system.prompts},
        **rules,
        **(tools if system.offers_tools else {}),
        "output tokens": system.output_tokens,
        "model calls": system.max_calls,
        **system.options,
    }
