# The consult benchmark's tables, figures and report, from stored episodes.

from graybench.consult.outcomes.design import Design
from graybench.consult.outcomes.names import TABLES
from graybench.paths import PACKAGE

STORED_TABLES = [table(name)[0] for name in TABLES]
FIGURES = ["diagram", "example", "comparison", "subgroups", *Design(**STUDY).training_figures]
PAGE_FILES = sorted(
    [*PACKAGE.glob("report/assets/[!.]*"), *PACKAGE.glob("consult/report/assets/[!.]*")]
)
RETRIEVAL = table("retrieval")[0]


if not plan.redraws_only:

    rule measure_retrieval:
        """How often the mediator finds the right field for labelled queries."""
        input:
            cohort=COHORT,
            code=stamp(
                "consult_retrieval", files=[PACKAGE / "consult/environment/heldout_queries.csv"]
            ),
        output:
            retrieval=table("retrieval"),
            retrieval_queries=table("retrieval_queries"),
        log:
            f"{LOGS}/measure_retrieval.log",
        conda:
            CONSULT_ENVIRONMENT
        params:
            mediator=MEDIATOR,
        script:
            "../../scripts/consult_retrieval.py"

    products += rules.measure_retrieval.output


rule tabulate_consult:
    """Scores, paired tests, subgroups, failures and the cohort."""
    input:
        cohort=COHORT,
        episodes=EPISODE_FILES,
        curves=[
            f"{run['folder']}/{name}.csv"
            for run in STUDY["runs"].values()
            for name in ("curve", "validation")
        ],
        code=stamp("consult_tables", uses=[STUDY, EPISODE_FILES]),
    output:
        **{name: table(name) for name in TABLES},
    log:
        f"{LOGS}/tabulate_consult.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        study=STUDY,
    script:
        "../../scripts/consult_tables.py"


rule draw_consult:
    """Every figure."""
    input:
        cohort=COHORT,
        episodes=EPISODE_FILES,
        tables=STORED_TABLES,
        code=stamp("consult_figures"),
    output:
        **{name: figure(name) for name in FIGURES},
    log:
        f"{LOGS}/draw_consult.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        study=STUDY,
    script:
        "../../scripts/consult_figures.py"


rule write_consult_report:
    """One page that opens from disk."""
    input:
        cohort=COHORT,
        episodes=EPISODE_FILES,
        # `figures` loads no mediator, so it shows the accuracy only if that has been measured.
        tables=STORED_TABLES + [RETRIEVAL] * (not plan.redraws_only or Path(RETRIEVAL).exists()),
        figures=[figure(name)[1] for name in FIGURES],
        code=stamp("consult_report", files=PAGE_FILES),
    output:
        page=f"{RESULTS}/report.html",
    log:
        f"{LOGS}/write_consult_report.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        study=STUDY,
    script:
        "../../scripts/consult_report.py"


products += rules.tabulate_consult.output
products += rules.draw_consult.output
products += rules.write_consult_report.output
