# From a source to cases that load at once.

from graybench.planning.cases.fingerprint import patient_fingerprints

DATA = settings.data.model_dump(mode="json")
FETCHED = f"{RESULTS}/data.json"
try:
    FINGERPRINTS = patient_fingerprints(settings.data)
except InputError as error:
    stop(error)
DATA_FINGERPRINT = checksum(FINGERPRINTS)


rule fetch_data:
    """Download the patients, unless they are local. No rule owns the download, so it is kept."""
    input:
        code=stamp("fetch_data", uses=[DATA, settings.data.sha256 and DATA_FINGERPRINT]),
    output:
        receipt=FETCHED,
    log:
        f"{LOGS}/fetch_data.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        data=DATA,
    script:
        "../../scripts/fetch_data.py"


checkpoint choose_patients:
    """Compute the split, or check the listed patients."""
    input:
        data=FETCHED,
        code=stamp("choose_patients", uses=[DATA_FINGERPRINT, settings.patients]),
    output:
        cohort=COHORT,
    log:
        f"{LOGS}/choose_patients.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        data=DATA,
        patients=settings.patient_choice,
    script:
        "../../scripts/choose_patients.py"


rule convert_case:
    """Read one patient, compute or check the matrix, and store both for memory mapping."""
    input:
        data=FETCHED,
        code=stamp("convert_case"),
        files=patient_files_stamp,
    output:
        case=directory(CASE),
    log:
        f"{LOGS}/convert_case/{{patient}}.log",
    priority: 2  # earlier stages go first, or the last patient would pass through them all alone
    conda:
        ENVIRONMENT
    params:
        data=DATA,
    script:
        "../../scripts/convert_case.py"
