"""The fields that every record has: the name that the agent sees, and other ways to ask for each.

A path's own words are a poor key (nobody asks for "investigations blood alt"), so each field has
several short key texts. The name is one of them.
"""

from typing import NamedTuple


class Topic(NamedTuple):
    name: str
    path: str
    phrases: str
    """Separated by semicolons."""
    parts: tuple[tuple[str, str], ...] = ()
    """The label and path of each part, where clinicians ask for several values as one."""


_PROFILE = "oncology_profile"
_STAGING, _HISTOLOGY = f"{_PROFILE}.staging", f"{_PROFILE}.histology"
_BODY, _VITALS, _EXAM = "physical.body_measurements", "physical.vitals", "physical.systems"
_BLOOD = "investigations.blood"
BIOMARKERS = f"{_PROFILE}.biomarkers"

MARKERS = {
    "MSI": "MSI status; MMR status; microsatellite instability; mismatch repair status; "
    "dMMR or pMMR; MSI-high or MSS; microsatellite stable; mismatch repair protein "
    "immunohistochemistry; MLH1 MSH2 MSH6 PMS2 expression; MMR deficiency; MSI/MMR testing results",
    "KRAS": "KRAS mutation status; K-ras gene; RAS status; KRAS wild-type; KRAS exon 2 codon 12 "
    "or 13; KRAS G12C; KRAS test result; RAS mutation",
    "NRAS": "NRAS mutation status; N-ras gene; NRAS wild-type; NRAS codon 61; NRAS test result; "
    "NRAS exon 2, 3 or 4",
    "BRAF": "BRAF mutation status; B-raf gene; BRAF V600E; V600E mutation; BRAF wild-type; "
    "BRAF test result",
    "HER2": "HER2 status; HER2 amplification; ERBB2; HER2/neu overexpression; HER2 IHC or FISH",
}

TOPICS = (
    Topic(
        "stage",
        f"{_STAGING}.stage_group",
        "stage group; cancer stage; AJCC stage; overall stage; pathologic stage; tumor stage; "
        "stage of the colon cancer; stage at diagnosis; staging; how advanced the disease is; "
        "stage I, II, III or IV; final pathological stage after surgery; disease stage",
    ),
    Topic(
        "TNM",
        f"{_STAGING}.tnm_pathological",
        "TNM staging; pathologic TNM; clinical TNM; pTNM; cTNM; T stage; N stage; M stage; "
        "pT category; pN category; M category; T, N and M classification; T3 or T4; N1 or N2; "
        "M0 or M1; depth of tumor invasion; invasion through the bowel wall; nodal stage; "
        "pathologic T stage; pathologic N stage; clinical stage before surgery; "
        "penetration of the serosa or muscularis propria",
        (("", f"{_STAGING}.tnm_pathological"), ("clinical", f"{_STAGING}.tnm_clinical")),
    ),
    Topic(
        "resectability",
        f"{_STAGING}.staging_proxies",
        "staging proxies; resectable or unresectable disease; locally advanced disease; "
        "metastases described as resectable; liver-limited disease; curative or palliative intent",
    ),
    Topic(
        "metastatic sites",
        f"{_STAGING}.metastatic_sites",
        "sites of metastasis; distant metastases; liver metastases; lung metastases; "
        "peritoneal carcinomatosis; where the cancer has spread; metastatic disease; "
        "organs involved by metastases; mets; spread to other organs; bone or brain metastases",
    ),
    Topic(
        "histology",
        f"{_HISTOLOGY}.type",
        "histologic type; histological subtype; tumor histology; adenocarcinoma; "
        "mucinous or signet ring cell carcinoma; cell type on biopsy; pathologic diagnosis; "
        "type of cancer on pathology; biopsy result",
    ),
    Topic(
        "grade",
        f"{_HISTOLOGY}.grade",
        "tumor grade; histologic grade; degree of differentiation; poorly differentiated tumor; "
        "well or moderately differentiated; high grade or low grade; tumor differentiation",
    ),
    Topic(
        "primary site",
        f"{_HISTOLOGY}.primary_site",
        "primary tumor location; tumor sidedness; left-sided or right-sided tumor; "
        "where in the colon the tumor is; anatomic site of the tumor; segment of the colon; "
        "cecum, ascending, transverse, descending or sigmoid; laterality; right or left colon",
    ),
    Topic(
        "nodes examined",
        f"{_HISTOLOGY}.lymph_nodes_examined",
        "number of lymph nodes examined; lymph node yield; lymph nodes harvested; "
        "total lymph nodes removed; lymph nodes sampled; at least 12 nodes retrieved; "
        "how many lymph nodes were examined; total node count in the specimen; "
        "adequacy of the lymph node dissection",
    ),
    Topic(
        "nodes positive",
        f"{_HISTOLOGY}.lymph_nodes_positive",
        "number of positive lymph nodes; lymph node involvement; lymph node status; "
        "lymph node metastases; nodes containing cancer; how many lymph nodes were positive; "
        "node-positive disease; involved nodes; nodal status; spread to regional lymph nodes",
    ),
    Topic(
        "lymphovascular invasion",
        f"{_HISTOLOGY}.lymphatic_invasion",
        "LVI; lymphatic invasion; vascular invasion; venous invasion; EMVI; "
        "extramural venous invasion; tumor in blood vessels; tumor in lymphatic channels; "
        "angiolymphatic invasion; LVI status; small vessel invasion on pathology",
        (
            ("lymphatic", f"{_HISTOLOGY}.lymphatic_invasion"),
            ("vascular", f"{_HISTOLOGY}.vascular_invasion"),
        ),
    ),
    Topic(
        "perineural invasion",
        f"{_HISTOLOGY}.perineural_invasion",
        "PNI; PNI status; tumor invading nerves; nerve sheath involvement; "
        "perineural spread on pathology",
    ),
    Topic(
        "margin",
        f"{_HISTOLOGY}.resection_margin",
        "resection margin; surgical margin status; clear or positive margins; R0 resection; "
        "R0, R1 or R2; residual tumor after surgery; completeness of resection; "
        "circumferential radial margin; tumor completely removed; R status",
    ),
    Topic(
        "tumor deposits",
        f"{_HISTOLOGY}.tumor_deposits",
        "extranodal tumor deposits; satellite nodules in pericolic fat; mesenteric deposits; N1c",
    ),
    Topic(
        "obstruction",
        f"{_HISTOLOGY}.obstruction",
        "bowel obstruction at presentation; obstructing tumor; blocked bowel",
    ),
    Topic(
        "perforation",
        f"{_HISTOLOGY}.perforation",
        "bowel perforation at presentation; perforated tumor; ruptured colon",
    ),
    Topic("high tumor budding", f"{_HISTOLOGY}.high_tumor_budding", "tumor budding; budding score"),
    Topic(
        "pathology notes",
        f"{_HISTOLOGY}.notes",
        "pathology report; pathologist's comments; other histology findings; histology notes",
    ),
    Topic(
        "biomarkers tested",
        BIOMARKERS,
        "biomarkers; molecular profile; next-generation sequencing panel; NGS; genomic testing; "
        "molecular testing results; tumor mutational burden; TMB; NTRK fusion; PIK3CA mutation; "
        "PD-L1 expression; circulating tumor DNA; ctDNA; DPYD genotype; DPD deficiency; UGT1A1; "
        "POLE mutation; germline genetic testing",
    ),
    Topic(
        "prior therapies",
        f"{_PROFILE}.prior_therapies",
        "previous chemotherapy; prior cancer treatment; earlier systemic therapy; "
        "treatment history; neoadjuvant therapy; prior radiation; previous oxaliplatin exposure; "
        "response to previous treatment; why the last regimen was stopped; treatment-naive; "
        "date of the last chemotherapy dose; prior lines of therapy",
    ),
    Topic(
        "performance status",
        f"{_PROFILE}.performance_status",
        "ECOG; ECOG performance status; ECOG score; ECOG PS; functional status; Karnofsky score; "
        "KPS; activities of daily living; activity level; WHO or Zubrod performance score; "
        "ambulatory or in bed during the day; independent in self-care; frailty",
    ),
    Topic("height", f"{_BODY}.height_cm", "height in cm; how tall; body height; stature"),
    Topic(
        "weight",
        f"{_BODY}.weight_kg",
        "body weight; weight in kg; current weight; how much they weigh; BMI; body mass index",
    ),
    Topic("body surface area", f"{_BODY}.bsa_m2", "BSA; BSA in m2; BSA for dosing"),
    Topic(
        "weight change",
        f"{_BODY}.weight_change",
        "weight loss; recent unintentional weight loss; lost weight; weight gain; weight trend",
    ),
    Topic(
        "blood pressure",
        f"{_VITALS}.blood_pressure_systolic",
        "BP; BP reading; systolic blood pressure; diastolic blood pressure; vital signs; vitals",
        (
            ("systolic", f"{_VITALS}.blood_pressure_systolic"),
            ("diastolic", f"{_VITALS}.blood_pressure_diastolic"),
            ("", f"{_VITALS}.temporal_notes.blood_pressure_systolic"),
        ),
    ),
    Topic(
        "heart rate",
        f"{_VITALS}.heart_rate",
        "pulse; pulse rate; HR; beats per minute; tachycardia",
        (("", f"{_VITALS}.heart_rate"), ("", f"{_VITALS}.temporal_notes.heart_rate")),
    ),
    Topic("temperature", f"{_VITALS}.temperature", "body temperature; fever; febrile; temp"),
    Topic(
        "oxygen saturation",
        f"{_VITALS}.oxygen_saturation",
        "SpO2; O2 sat; pulse oximetry; saturation on room air",
    ),
    Topic(
        "neuropathy",
        f"{_EXAM}.neurological.neuropathy",
        "peripheral neuropathy; baseline neuropathy; neuropathy grade; numbness or tingling in "
        "hands or feet; paresthesia; pre-existing nerve damage; sensory deficits; neurological exam",
    ),
    Topic(
        "mental status",
        f"{_EXAM}.neurological.mental_status",
        "cognitive function; alert and oriented; confusion; cognition; level of consciousness",
    ),
    Topic(
        "abdominal distension",
        f"{_EXAM}.abdominal.distension",
        "distended abdomen; swollen belly; ascites on examination",
    ),
    Topic(
        "abdominal tenderness",
        f"{_EXAM}.abdominal.tenderness",
        "tender abdomen; pain on palpation; guarding or rebound; abdominal examination findings",
    ),
    Topic(
        "abdominal mass",
        f"{_EXAM}.abdominal.mass",
        "palpable mass; lump felt in the abdomen; hepatomegaly on examination",
    ),
    Topic(
        "cachexia",
        f"{_EXAM}.general.cachexia",
        "cachectic; muscle wasting; malnutrition; nutritional status; sarcopenia",
    ),
    Topic(
        "appearance",
        f"{_EXAM}.general.appearance",
        "general appearance; looks well or ill; general physical examination; acute distress",
    ),
    Topic(
        "neutrophils",
        f"{_BLOOD}.neutrophils_abs",
        "absolute neutrophil count; ANC; neutropenia; white blood cell count; WBC",
    ),
    Topic(
        "hemoglobin",
        f"{_BLOOD}.hemoglobin",
        "hemoglobin level; haemoglobin; Hb; Hgb; anemia; hematocrit; complete blood count; CBC",
    ),
    Topic("platelets", f"{_BLOOD}.platelets", "platelet count; PLT; thrombocytopenia"),
    Topic(
        "bilirubin",
        f"{_BLOOD}.bilirubin_total",
        "total bilirubin; serum bilirubin level; T bili; jaundice; liver function tests; LFTs",
    ),
    Topic("AST", f"{_BLOOD}.ast", "aspartate aminotransferase; AST level; SGOT"),
    Topic(
        "ALT",
        f"{_BLOOD}.alt",
        "alanine aminotransferase; ALT level; SGPT; liver enzymes; transaminases",
    ),
    Topic(
        "creatinine",
        f"{_BLOOD}.creatinine",
        "serum creatinine; creatinine level; Cr; renal panel; kidney blood tests",
    ),
    Topic(
        "CEA",
        f"{_BLOOD}.cea",
        "carcinoembryonic antigen; CEA level; preoperative CEA; baseline CEA; CEA trend; "
        "serum tumor markers; CEA tumor marker",
    ),
    Topic(
        "CA 19-9",
        f"{_BLOOD}.ca19_9",
        "carbohydrate antigen 19-9; CA19-9 level; cancer antigen 19-9; CA 19-9 tumor marker",
    ),
    Topic(
        "ECG",
        "investigations.other.ecg",
        "electrocardiogram; EKG; QTc interval; heart rhythm; baseline ECG findings",
    ),
    Topic(
        "imaging",
        "imaging.reports",
        "imaging results; radiology reports; CT scan; CT of the chest, abdomen and pelvis; "
        "staging CT findings; MRI; liver MRI; PET-CT scan; chest X-ray; ultrasound; "
        "what the scans showed; chest CT; colonoscopy findings",
    ),
    Topic(
        "medications",
        "medications",
        "current medications; medication list; home meds; drugs being taken; prescriptions; "
        "anticoagulants or blood thinners; taking warfarin; on steroids or immunosuppressants",
    ),
    Topic(
        "medical history",
        "past_medical_history",
        "past medical history; PMH; comorbidities; chronic conditions; other illnesses; diabetes; "
        "history of heart disease; history of hypertension; autoimmune disease; "
        "chronic kidney disease; lung disease or COPD; stroke or blood clots; "
        "history of other cancers; prior malignancy; history of colon polyps; family history; "
        "relatives with colorectal cancer; inflammatory bowel disease; Lynch syndrome; "
        "past surgical history; synchronous colon cancer",
    ),
    Topic(
        "present illness",
        "history_freetext",
        "history of present illness; HPI; clinical course so far; narrative summary of the case; "
        "how the cancer was discovered",
    ),
    Topic(
        "chief complaint",
        "history.chief_complaint",
        "presenting complaint; reason for the visit; main concern; what brought them in",
    ),
    Topic(
        "symptoms",
        "history.symptoms",
        "current symptoms; presenting symptoms; review of systems; rectal bleeding; blood in the "
        "stool; abdominal pain; change in bowel habits; diarrhea or constipation; fatigue; "
        "nausea or vomiting; symptom onset and duration; shortness of breath; appetite",
    ),
    Topic(
        "allergies",
        "allergies",
        "drug allergies; allergic reactions; hypersensitivity to medications; platinum allergy; "
        "NKDA; adverse drug reactions; allergic to anything",
    ),
    Topic(
        "smoking",
        "social_history.smoking_status",
        "smoking status; tobacco use; smoker; cigarettes; pack-years; smoking history",
    ),
    Topic(
        "alcohol",
        "social_history.alcohol_use",
        "alcohol use; drinking habits; drinks per week; alcohol intake; EtOH",
    ),
    Topic(
        "living situation",
        "social_history.living_situation",
        "lives alone or with family; social support; caregiver at home; housing; social history",
    ),
    Topic(
        "kidney function",
        "organ_function_scores.creatinine_clearance_or_egfr",
        "creatinine clearance; eGFR; CrCl; glomerular filtration rate; GFR; renal function; "
        "Cockcroft-Gault",
    ),
    Topic(
        "Child-Pugh",
        "organ_function_scores.child_pugh_score",
        "Child-Pugh score; Child-Pugh class; severity of cirrhosis; hepatic impairment score",
    ),
    Topic("age", "demographics.age", "how old; age in years; age at diagnosis; elderly"),
    Topic("sex", "demographics.gender", "gender; male or female; man or woman; biological sex"),
    Topic("ethnicity", "demographics.ethnicity", "race; ethnic background; ancestry; Hispanic"),
    Topic(
        "diagnosis",
        "diagnosis",
        "primary diagnosis; ICD-10 code; diagnosis code; date of diagnosis; problem list; "
        "when the cancer was diagnosed",
    ),
)
