"""The chart that an agent may ask about. None, or an empty list, means not documented."""

from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, ConfigDict, Field, field_validator, model_validator

from graybench.records import Record

Amount = Annotated[float, Field(ge=0, allow_inf_nan=False)]
Count = Annotated[int, Field(ge=0)]
Capitalised = BeforeValidator(lambda value: value.capitalize() if isinstance(value, str) else value)
Lowered = BeforeValidator(lambda value: value.lower() if isinstance(value, str) else value)


class Part(Record):
    # People and models write these by hand: null or "" is a field left out, and 2 is "2".
    model_config = ConfigDict(coerce_numbers_to_str=True, str_strip_whitespace=True)

    @model_validator(mode="before")
    @classmethod
    def _without_nulls(cls, fields: Any) -> Any:
        if not isinstance(fields, dict):
            return fields
        return {name: value for name, value in fields.items() if value not in (None, "")}


class PerformanceStatus(Part):
    ecog_score: Annotated[int, Field(ge=0, le=5)] | None = None
    description: str | None = None
    source_text: str | None = None
    """The words of the note that support the score."""
    is_inferred: bool | None = None


class Staging(Part):
    tnm_clinical: str | None = None
    tnm_pathological: str | None = None
    stage_group: str | None = None
    staging_proxies: list[str] = []
    """Phrases that settle the intent of treatment where no TNM is given."""
    metastatic_sites: list[str] = []


class Histology(Part):
    type: str | None = None
    grade: str | None = None
    primary_site: str | None = None
    lymph_nodes_examined: Count | None = None
    lymph_nodes_positive: Count | None = None
    lymphatic_invasion: bool | None = None
    vascular_invasion: bool | None = None
    perineural_invasion: bool | None = None
    resection_margin: Annotated[Literal["R0", "R1", "R2"] | None, Capitalised] = None
    """R0 is clear; R1 has microscopic and R2 visible tumour left."""
    tumor_deposits: bool | None = None
    obstruction: bool | None = None
    perforation: bool | None = None
    high_tumor_budding: bool | None = None
    notes: str | None = None


class Biomarker(Part):
    marker: str
    status: str | None = None
    variant: str | None = None
    date: str | None = None


class PriorTherapy(Part):
    regimen: str
    response: str | None = None
    reason_stopped: str | None = None
    date_last_dose: str | None = None


class OncologyProfile(Part):
    performance_status: PerformanceStatus = Field(default_factory=PerformanceStatus)
    staging: Staging = Field(default_factory=Staging)
    histology: Histology = Field(default_factory=Histology)
    biomarkers: list[Biomarker] = []
    prior_therapies: list[PriorTherapy] = []


class BodyMeasurements(Part):
    height_cm: Amount | None = None
    weight_kg: Amount | None = None
    bsa_m2: Amount | None = None
    weight_change: str | None = None


class TemporalNotes(Part):
    heart_rate: list[str] = []
    blood_pressure_systolic: list[str] = []


class Vitals(Part):
    blood_pressure_systolic: list[Amount] = []
    blood_pressure_diastolic: list[Amount] = []
    heart_rate: list[Amount] = []
    temperature: Amount | None = None
    oxygen_saturation: Amount | None = None
    temporal_notes: TemporalNotes = Field(default_factory=TemporalNotes)


class Neuropathy(Part):
    present: bool | None = None
    grade: str | None = None
    description: str | None = None


class MentalStatus(Part):
    name: str | None = None
    description: str | None = None


class Neurological(Part):
    neuropathy: Neuropathy = Field(default_factory=Neuropathy)
    mental_status: MentalStatus = Field(default_factory=MentalStatus)


class Abdominal(Part):
    distension: bool | None = None
    tenderness: bool | None = None
    mass: bool | None = None


class General(Part):
    cachexia: bool | None = None
    appearance: str | None = None


class Systems(Part):
    neurological: Neurological = Field(default_factory=Neurological)
    abdominal: Abdominal = Field(default_factory=Abdominal)
    general: General = Field(default_factory=General)


class Physical(Part):
    body_measurements: BodyMeasurements = Field(default_factory=BodyMeasurements)
    vitals: Vitals = Field(default_factory=Vitals)
    systems: Systems = Field(default_factory=Systems)


class LabResult(Part):
    name: str | None = None
    value: Amount | None = None
    units: str | None = None
    flag: str | None = None
    trend: str | None = None


class Blood(Part):
    neutrophils_abs: LabResult | None = None
    hemoglobin: LabResult | None = None
    platelets: LabResult | None = None
    bilirubin_total: LabResult | None = None
    ast: LabResult | None = None
    alt: LabResult | None = None
    creatinine: LabResult | None = None
    cea: LabResult | None = None
    ca19_9: LabResult | None = None


class Ecg(Part):
    name: str | None = None
    value: str | None = None


class OtherInvestigations(Part):
    ecg: Ecg | None = None


class Investigations(Part):
    blood: Blood = Field(default_factory=Blood)
    other: OtherInvestigations = Field(default_factory=OtherInvestigations)


class ImagingReport(Part):
    modality: str | None = None
    region: str | None = None
    date: str | None = None
    report_text: str | None = None
    key_findings: list[str] = []


class Imaging(Part):
    reports: list[ImagingReport] = []


class Medication(Part):
    name: str
    dosage: str | None = None
    frequency: str | None = None
    route: str | None = None
    indication: str | None = None
    current: bool | None = None


class Condition(Part):
    condition: str
    present: bool | None = None
    ongoing: bool | None = None
    impact_on_treatment: str | None = None


class Symptom(Part):
    name: str
    present: bool | None = None
    system: str | None = None
    onset: str | None = None
    primary: bool | None = None


class History(Part):
    chief_complaint: str | None = None
    symptoms: list[Symptom] = []


class Allergy(Part):
    allergen: str
    reaction: str | None = None
    severity: str | None = None


class SocialHistory(Part):
    smoking_status: Annotated[Literal["active", "former", "never"] | None, Lowered] = None
    alcohol_use: str | None = None
    living_situation: str | None = None


class OrganFunctionScores(Part):
    creatinine_clearance_or_egfr: str | None = None
    child_pugh_score: str | None = None


class Demographics(Part):
    age: Annotated[int, Field(ge=0, le=130)] | None = None
    gender: str | None = None
    ethnicity: str | None = None


class Diagnosis(Part):
    name: str
    icd_10: str | None = None
    date_diagnosis: str | None = None
    source: str | None = None
    """Either "structured" or "notes"."""
    relevant_keys: list[str] = []
    """Paths of this record that bear on the diagnosis."""


class PatientRecord(Part):
    """What was known before the treatment was chosen. The one-liner is kept beside it."""

    history_freetext: str | None = None
    """A short history of the present illness."""
    oncology_profile: OncologyProfile = Field(default_factory=OncologyProfile)
    physical: Physical = Field(default_factory=Physical)
    investigations: Investigations = Field(default_factory=Investigations)
    imaging: Imaging = Field(default_factory=Imaging)
    medications: list[Medication] = []
    past_medical_history: list[Condition] = []
    history: History = Field(default_factory=History)
    allergies: list[Allergy] = []
    social_history: SocialHistory = Field(default_factory=SocialHistory)
    organ_function_scores: OrganFunctionScores = Field(default_factory=OrganFunctionScores)
    demographics: Demographics = Field(default_factory=Demographics)
    diagnosis: list[Diagnosis] = []


class Presentation(Part):
    one_liner: str = Field(min_length=1)
    record: PatientRecord

    @field_validator("record")
    @classmethod
    def _not_empty(cls, record: PatientRecord) -> PatientRecord:
        if record == PatientRecord():
            raise ValueError("it documents nothing")
        return record


def leaves(value: Any, path: str = "") -> dict[str, Any]:
    """Every scalar of a dumped record, by paths such as `oncology_profile.biomarkers[0].status`."""
    if isinstance(value, dict):
        parts = {f"{path}.{key}".lstrip("."): part for key, part in value.items()}
    elif isinstance(value, list):
        parts = {f"{path}[{index}]": part for index, part in enumerate(value)}
    else:
        return {path: value}
    return {at: leaf for name, part in parts.items() for at, leaf in leaves(part, name).items()}
