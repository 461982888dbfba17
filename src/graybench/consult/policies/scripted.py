"""Two baselines that need no model. Of a patient, they see only the chat messages."""

from dataclasses import replace

from graybench.consult.cohort.facts import LEAST_NODES_EXAMINED, Facts, facts_of
from graybench.consult.cohort.guideline import advice
from graybench.consult.cohort.record import PatientRecord
from graybench.consult.environment.chart import NOT_DOCUMENTED
from graybench.consult.environment.claims import claims_in
from graybench.consult.environment.episode import Messages, Policy
from graybench.consult.environment.parser import write_response
from graybench.consult.environment.settings import Rules
from graybench.consult.environment.wording import read_observation

USUAL_ANSWER = "FOLFOX"

# Queries are the names of fields, so an answer comes back under the words that asked for it.
_STAGING = ("stage", "TNM")
_GENES = ("KRAS", "NRAS", "BRAF")
_PATHOLOGY = ("nodes examined", "lymphovascular invasion", "perineural invasion", "margin")
_WORK_UP = {"II": ("MSI", *_PATHOLOGY), "III": ("age",), "IV": ("MSI", *_GENES, "primary site")}
_RISKS = {
    "lymphatic invasion": "present",
    "vascular invasion": "present",
    "perineural invasion": "present",
    "margin": "involved",
}


def constant(answer: str = USUAL_ANSWER) -> Policy:
    """Gives every patient the same treatment, without asking anything."""
    return lambda conversations: [write_response(recommendation=answer)] * len(conversations)


def guideline(rules: Rules) -> Policy:
    """Asks for the stage, then for what matters at that stage, and follows the guideline."""
    return lambda conversations: [_next_response(each, rules.max_turns) for each in conversations]


def _next_response(messages: Messages, max_turns: int) -> str:
    one_liner, *observations = [m["content"] for m in messages if m["role"] == "user"]
    may_ask = len(observations) + 1 < max_turns
    if may_ask and not observations:
        return write_response(queries=_STAGING)
    known = _read_one_liner(one_liner)
    for observation in observations:
        known |= read_observation(observation)
    facts = _facts(known)
    wanted = _WORK_UP.get(facts.stage or "", ())
    missing = [name for name in wanted if name not in known]
    if may_ask and missing and len(observations) == 1:
        return write_response(queries=missing)
    if facts.stage is None:
        return write_response("The stage is unknown.", recommendation=USUAL_ANSWER)

    findings = [f"Stage {facts.stage}"]
    if facts.stage in ("II", "III") and known.get("TNM", NOT_DOCUMENTED) != NOT_DOCUMENTED:
        findings.append(known["TNM"])
    findings += [
        f"{name} {known[name]}"
        for name in wanted
        if known.get(name, NOT_DOCUMENTED) != NOT_DOCUMENTED
    ]
    return write_response("; ".join(findings), recommendation=advice(facts).preferred[0].name)


def _read_one_liner(one_liner: str) -> dict[str, str]:
    claims = claims_in(one_liner)
    known = {name: min(claims[name]) for name in ("stage", "age") if claims[name]}
    return known | ({"primary site": f"{min(claims['side'])}-sided"} if claims["side"] else {})


def _facts(known: dict[str, str]) -> Facts:
    profile = {
        "staging": {"stage_group": known.get("stage"), "tnm_pathological": known.get("TNM")},
        "histology": {"primary_site": known.get("primary site")},
        "biomarkers": [{"marker": name, "status": known.get(name)} for name in ("MSI", *_GENES)],
    }
    claims = claims_in("\n".join(f"{name}: {known[name]}" for name in _PATHOLOGY if name in known))
    risks = [name for name, value in _RISKS.items() if value in claims[name]]
    if any(int(count) < LEAST_NODES_EXAMINED for count in claims["nodes examined"]):
        risks.append("nodes examined")
    facts = facts_of(PatientRecord.model_validate({"oncology_profile": profile}))
    return replace(facts, risk_features=tuple(risks))
