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

# What a question about any field might say.
FILLER = (
    "What is it?",
    "Does the patient have any?",
    "Is she?",
    "Has he ever had?",
    "Was there any?",
    "the patient's",
    "the tumor",
    "cancer",
    "carcinoma",
    "colon cancer",
    "status",
    "most recent result",
    "the pathology report",
    "documented in the record",
)

MARKERS = {
    "MSI": (
        "MSI status; MMR status; microsatellite instability; mismatch repair status; dMMR or "
        "pMMR; MSI-high or MSS; microsatellite stable; mismatch repair protein "
        "immunohistochemistry; MLH1 MSH2 MSH6 PMS2 expression; MMR deficiency; MSI/MMR testing "
        "results; tumor MSS; cancer MSI-H; MSI-low; mismatch repair deficient or proficient "
        "tumor; MMR proteins intact or lost; MMR IHC; MSI PCR; hypermutated microsatellite "
        "unstable tumor; MSIsensor score; DNA mismatch repair; MLH1 loss; MSH6 or PMS2 staining; "
        "instability of microsatellites"
    ),
    "KRAS": (
        "KRAS mutation status; K-ras gene; RAS status; KRAS wild-type; KRAS exon 2 codon 12 or "
        "13; KRAS G12C; KRAS test result; RAS mutation; tumor RAS wild type; KRAS mutant tumor; "
        "extended RAS panel; KRAS G12D, G12V or G13D; KRAS genotype; Kirsten ras oncogene; codon "
        "12 alteration; KRAS mutated or not"
    ),
    "NRAS": (
        "NRAS mutation status; N-ras gene; NRAS wild-type; NRAS codon 61; NRAS test result; NRAS "
        "exon 2, 3 or 4; NRAS mutant tumor; NRAS genotype; NRAS Q61K"
    ),
    "BRAF": (
        "BRAF mutation status; B-raf gene; BRAF V600E; V600E mutation; BRAF wild-type; BRAF test "
        "result; BRAF mutant tumor; BRAF genotype; V600; V600E; BRAF mutated or not"
    ),
    "HER2": (
        "HER2 status; HER2 amplification; ERBB2; HER2/neu overexpression; HER2 IHC or FISH; HER2 "
        "positive tumor; HER-2 receptor; neu oncogene"
    ),
}

TOPICS = (
    Topic(
        "stage",
        f"{_STAGING}.stage_group",
        "stage group; cancer stage; AJCC stage; overall stage; pathologic stage; tumor stage; "
        "stage of the colon cancer; stage at diagnosis; staging; how advanced the disease is; "
        "stage I, II, III or IV; final pathological stage after surgery; disease stage; how far "
        "along the cancer is; extent of disease; early or late stage cancer; stage IIIB; anatomic "
        "stage grouping; Dukes stage; surgical stage; UICC stage; prognostic stage group; "
        "localized or advanced disease; stage assigned after surgery",
    ),
    Topic(
        "TNM",
        f"{_STAGING}.tnm_pathological",
        "TNM staging; pathologic TNM; clinical TNM; pTNM; cTNM; T stage; N stage; M stage; pT "
        "category; pN category; M category; T, N and M classification; T3 or T4; N1 or N2; M0 or "
        "M1; depth of tumor invasion; invasion through the bowel wall; nodal stage; pathologic T "
        "stage; pathologic N stage; clinical stage before surgery; penetration of the serosa or "
        "muscularis propria; tumor-node-metastasis classification; T stage of the primary tumor; "
        "how deep the tumor invades the colon wall; T category; N category; pT4 tumor; invasion "
        "of adjacent organs or visceral peritoneum; pT stage; pN stage; pM stage; cT cN cM; TNM "
        "from the pathology report; extent of local tumor invasion; tumor breaching the serosal "
        "surface; extension into pericolonic fat; nodal category N0, N1 or N2; T4; T3",
        (("", f"{_STAGING}.tnm_pathological"), ("clinical", f"{_STAGING}.tnm_clinical")),
    ),
    Topic(
        "resectability",
        f"{_STAGING}.staging_proxies",
        "staging proxies; resectable or unresectable disease; locally advanced disease; "
        "metastases described as resectable; liver-limited disease; curative or palliative "
        "intent; liver metastases resectable; inoperable; surgical resectability; phrases "
        "describing the extent of disease",
    ),
    Topic(
        "metastatic sites",
        f"{_STAGING}.metastatic_sites",
        "sites of metastasis; distant metastases; liver metastases; lung metastases; peritoneal "
        "carcinomatosis; where the cancer has spread; metastatic disease; organs involved by "
        "metastases; mets; spread to other organs; bone or brain metastases; metastasized; "
        "pulmonary metastases; hepatic metastases; extrahepatic disease; distant spread; lung or "
        "liver mets; secondary tumors; cancer spread to the liver; peritoneal disease; metastatic "
        "burden; location of metastatic lesions; distant disease; spread outside the colon; "
        "omental involvement; metastases; distant organs involved",
    ),
    Topic(
        "histology",
        f"{_HISTOLOGY}.type",
        "histologic type; histological subtype; tumor histology; adenocarcinoma; mucinous or "
        "signet ring cell carcinoma; cell type on biopsy; pathologic diagnosis; type of cancer on "
        "pathology; biopsy result; histopathological type; tumor morphology; kind of carcinoma; "
        "tumor type under the microscope; histology of the resected specimen; mucinous histology; "
        "medullary or neuroendocrine variant; signet ring features; histological diagnosis",
    ),
    Topic(
        "grade",
        f"{_HISTOLOGY}.grade",
        "tumor grade; histologic grade; degree of differentiation; poorly differentiated tumor; "
        "well or moderately differentiated; high grade or low grade; tumor differentiation; G1, "
        "G2 or G3; how differentiated the adenocarcinoma is; grading; pathologic grade; "
        "undifferentiated carcinoma",
    ),
    Topic(
        "primary site",
        f"{_HISTOLOGY}.primary_site",
        "primary tumor location; tumor sidedness; left-sided or right-sided tumor; where in the "
        "colon the tumor is; anatomic site of the tumor; segment of the colon; cecum, ascending, "
        "transverse, descending or sigmoid; laterality; right or left colon; right-sided colon "
        "cancer; left-sided colon cancer; tumor site; side of the primary; proximal or distal "
        "colon; tumor in the sigmoid colon or rectum; hepatic or splenic flexure; where the "
        "cancer started; anatomical subsite; part of the bowel affected; location of the colon "
        "mass; cecal primary; sidedness; tumor location; ascending or descending colon",
    ),
    Topic(
        "nodes examined",
        f"{_HISTOLOGY}.lymph_nodes_examined",
        "number of lymph nodes examined; lymph node yield; lymph nodes harvested; total lymph "
        "nodes removed; lymph nodes sampled; at least 12 nodes retrieved; how many lymph nodes "
        "were examined; total node count in the specimen; adequacy of the lymph node dissection; "
        "lymph nodes evaluated by the pathologist; fewer than 12 lymph nodes; number of nodes "
        "resected; LN harvest; lymphadenectomy node count; nodes retrieved; inadequate nodal "
        "sampling; how many nodes were taken out; adequate nodal harvest; LN examined; nodes "
        "counted in total",
    ),
    Topic(
        "nodes positive",
        f"{_HISTOLOGY}.lymph_nodes_positive",
        "number of positive lymph nodes; lymph node involvement; lymph node status; lymph node "
        "metastases; nodes containing cancer; how many lymph nodes were positive; node-positive "
        "disease; involved nodes; nodal status; spread to regional lymph nodes; number of "
        "metastatic lymph nodes; how many lymph nodes had tumor in them; positive LN count; nodal "
        "burden; lymph node ratio; node negative; malignant nodes; how many nodes were involved; "
        "nodes with carcinoma; cancer in the lymph glands; positive nodes",
    ),
    Topic(
        "lymphovascular invasion",
        f"{_HISTOLOGY}.lymphatic_invasion",
        "LVI; lymphatic invasion; vascular invasion; venous invasion; EMVI; extramural venous "
        "invasion; tumor in blood vessels; tumor in lymphatic channels; angiolymphatic invasion; "
        "LVI status; small vessel invasion on pathology; lymphovascular space invasion; LVSI; "
        "angioinvasion; lymph vessel invasion; tumor invading veins; tumor emboli in vessels; "
        "lymphatic permeation; L1 or V1; LVI present; cancer cells inside vessels",
        (
            ("lymphatic", f"{_HISTOLOGY}.lymphatic_invasion"),
            ("vascular", f"{_HISTOLOGY}.vascular_invasion"),
        ),
    ),
    Topic(
        "perineural invasion",
        f"{_HISTOLOGY}.perineural_invasion",
        "PNI; PNI status; tumor invading nerves; nerve sheath involvement; perineural spread on "
        "pathology; neural invasion; cancer growing along nerves; Pn1; tumor around nerves; PNI "
        "present; nerve invasion",
    ),
    Topic(
        "margin",
        f"{_HISTOLOGY}.resection_margin",
        "resection margin; surgical margin status; clear or positive margins; R0 resection; R0, "
        "R1 or R2; residual tumor after surgery; completeness of resection; circumferential "
        "radial margin; tumor completely removed; R status; CRM involvement; surgeon got all the "
        "tumor out; residual disease; R classification; negative margins; proximal and distal "
        "margins; tumor at the cut edge; tumor left behind; close or involved margin; margins "
        "clear; resection status; microscopic residual cancer",
    ),
    Topic(
        "tumor deposits",
        f"{_HISTOLOGY}.tumor_deposits",
        "extranodal tumor deposits; satellite nodules in pericolic fat; mesenteric deposits; N1c; "
        "discontinuous tumor nodules; non-nodal deposits",
    ),
    Topic(
        "obstruction",
        f"{_HISTOLOGY}.obstruction",
        "bowel obstruction at presentation; obstructing tumor; blocked bowel; colon obstructed; "
        "intestinal obstruction; large bowel blockage; occlusive tumor; emergency surgery for "
        "obstruction",
    ),
    Topic(
        "perforation",
        f"{_HISTOLOGY}.perforation",
        "bowel perforation at presentation; perforated tumor; ruptured colon; colon perforated; "
        "perforation at the tumor site; hole in the bowel",
    ),
    Topic(
        "high tumor budding",
        f"{_HISTOLOGY}.high_tumor_budding",
        "tumor budding; budding score; budding grade; tumor buds at the invasive front",
    ),
    Topic(
        "pathology notes",
        f"{_HISTOLOGY}.notes",
        "pathology report; pathologist's comments; other histology findings; histology notes; "
        "additional microscopic features; surgical pathology comments; tumor-infiltrating "
        "lymphocytes",
    ),
    Topic(
        "biomarkers tested",
        BIOMARKERS,
        "biomarkers; molecular profile; next-generation sequencing panel; NGS; genomic testing; "
        "molecular testing results; tumor mutational burden; TMB; NTRK fusion; PIK3CA mutation; "
        "PD-L1 expression; circulating tumor DNA; ctDNA; DPYD genotype; DPD deficiency; UGT1A1; "
        "POLE mutation; germline genetic testing; tumor sequencing results; mutation panel; "
        "molecular markers; gene alterations; liquid biopsy; TP53 or APC mutation; "
        "pharmacogenomic testing",
    ),
    Topic(
        "prior therapies",
        f"{_PROFILE}.prior_therapies",
        "previous chemotherapy; prior cancer treatment; earlier systemic therapy; treatment "
        "history; neoadjuvant therapy; prior radiation; previous oxaliplatin exposure; response "
        "to previous treatment; why the last regimen was stopped; treatment-naive; date of the "
        "last chemotherapy dose; prior lines of therapy; preoperative chemoradiation; "
        "chemotherapy received before; past anticancer regimens; prior immunotherapy; previously "
        "treated with FOLFOX; cancer treatments already had; past radiotherapy; toxicity of "
        "earlier chemotherapy; previous adjuvant chemotherapy; chemo-naive; past exposure to "
        "platinum agents; treatment before surgery; already treated",
    ),
    Topic(
        "performance status",
        f"{_PROFILE}.performance_status",
        "ECOG; ECOG performance status; ECOG score; ECOG PS; functional status; Karnofsky score; "
        "KPS; activities of daily living; activity level; WHO or Zubrod performance score; "
        "ambulatory or in bed during the day; independent in self-care; frailty; PS; PS score; "
        "functional capacity; how active day to day; ADLs; mobility; exercise tolerance; able to "
        "work; fitness level; bedbound; able to look after themselves; Eastern Cooperative "
        "Oncology Group; needs help with dressing and bathing; up and about; ECOG grade",
    ),
    Topic(
        "height",
        f"{_BODY}.height_cm",
        "height in cm; how tall; body height; stature; Ht; height measurement",
    ),
    Topic(
        "weight",
        f"{_BODY}.weight_kg",
        "body weight; weight in kg; current weight; how much they weigh; BMI; body mass index; "
        "Wt; weigh; kilograms or pounds; obesity; most recent weight; how heavy",
    ),
    Topic(
        "body surface area",
        f"{_BODY}.bsa_m2",
        "BSA; BSA in m2; BSA for dosing; square metres of body surface",
    ),
    Topic(
        "weight change",
        f"{_BODY}.weight_change",
        "weight loss; recent unintentional weight loss; lost weight; weight gain; weight trend; "
        "pounds lost; weight stable over recent months; losing weight",
    ),
    Topic(
        "blood pressure",
        f"{_VITALS}.blood_pressure_systolic",
        "BP; BP reading; systolic blood pressure; diastolic blood pressure; vital signs; vitals; "
        "hypotensive; blood pressure in mmHg; SBP; DBP",
        (
            ("systolic", f"{_VITALS}.blood_pressure_systolic"),
            ("diastolic", f"{_VITALS}.blood_pressure_diastolic"),
            ("", f"{_VITALS}.temporal_notes.blood_pressure_systolic"),
        ),
    ),
    Topic(
        "heart rate",
        f"{_VITALS}.heart_rate",
        "pulse; pulse rate; HR; beats per minute; tachycardia; resting heart rate; bradycardia; "
        "bpm; how fast the heart beats",
        (("", f"{_VITALS}.heart_rate"), ("", f"{_VITALS}.temporal_notes.heart_rate")),
    ),
    Topic(
        "temperature",
        f"{_VITALS}.temperature",
        "body temperature; fever; febrile; temp; afebrile; temperature in degrees; pyrexia",
    ),
    Topic(
        "oxygen saturation",
        f"{_VITALS}.oxygen_saturation",
        "SpO2; O2 sat; pulse oximetry; saturation on room air; hypoxic; sats; blood oxygen level",
    ),
    Topic(
        "neuropathy",
        f"{_EXAM}.neurological.neuropathy",
        "peripheral neuropathy; baseline neuropathy; neuropathy grade; numbness or tingling in "
        "hands or feet; paresthesia; pre-existing nerve damage; sensory deficits; neurological "
        "exam; pins and needles; loss of sensation in fingers or toes; diabetic neuropathy; numb "
        "feet; CIPN; nerve symptoms",
    ),
    Topic(
        "mental status",
        f"{_EXAM}.neurological.mental_status",
        "cognitive function; alert and oriented; confusion; cognition; level of consciousness; "
        "oriented; memory problems or dementia; mentation; delirium; cognitive impairment; mental "
        "state examination; MMSE; thinking clearly",
    ),
    Topic(
        "abdominal distension",
        f"{_EXAM}.abdominal.distension",
        "distended abdomen; swollen belly; ascites on examination; bloating; abdominal swelling",
    ),
    Topic(
        "abdominal tenderness",
        f"{_EXAM}.abdominal.tenderness",
        "tender abdomen; pain on palpation; guarding or rebound; abdominal examination findings; "
        "belly hurts when pressed; abdomen soft and non-tender",
    ),
    Topic(
        "abdominal mass",
        f"{_EXAM}.abdominal.mass",
        "palpable mass; lump felt in the abdomen; hepatomegaly on examination; mass felt on "
        "abdominal exam; masses on palpation; organomegaly",
    ),
    Topic(
        "cachexia",
        f"{_EXAM}.general.cachexia",
        "cachectic; muscle wasting; malnutrition; nutritional status; sarcopenia; wasted or "
        "emaciated; temporal wasting",
    ),
    Topic(
        "appearance",
        f"{_EXAM}.general.appearance",
        "general appearance; looks well or ill; general physical examination; acute distress; how "
        "they look overall; general inspection; well-appearing; physical exam findings",
    ),
    Topic(
        "neutrophils",
        f"{_BLOOD}.neutrophils_abs",
        "absolute neutrophil count; ANC; neutropenia; white blood cell count; WBC; granulocyte "
        "count; white count; leukocytes; neutrophil level",
    ),
    Topic(
        "hemoglobin",
        f"{_BLOOD}.hemoglobin",
        "hemoglobin level; haemoglobin; Hb; Hgb; anemia; hematocrit; complete blood count; CBC; "
        "anemic; red cell count; H&H; Hb in g/dL; blood counts",
    ),
    Topic(
        "platelets",
        f"{_BLOOD}.platelets",
        "platelet count; PLT; thrombocytopenia; thrombocyte count; platelet level",
    ),
    Topic(
        "bilirubin",
        f"{_BLOOD}.bilirubin_total",
        "total bilirubin; serum bilirubin level; T bili; jaundice; liver function tests; LFTs; "
        "hyperbilirubinemia; hepatic panel; hepatic function labs; bili",
    ),
    Topic(
        "AST",
        f"{_BLOOD}.ast",
        "aspartate aminotransferase; AST level; SGOT; aspartate transaminase; AST liver enzyme",
    ),
    Topic(
        "ALT",
        f"{_BLOOD}.alt",
        "alanine aminotransferase; ALT level; SGPT; liver enzymes; transaminases; alanine "
        "transaminase; ALT liver enzyme",
    ),
    Topic(
        "creatinine",
        f"{_BLOOD}.creatinine",
        "serum creatinine; creatinine level; Cr; renal panel; kidney blood tests; SCr; BUN and "
        "creatinine; basic metabolic panel",
    ),
    Topic(
        "CEA",
        f"{_BLOOD}.cea",
        "carcinoembryonic antigen; CEA level; preoperative CEA; baseline CEA; CEA trend; serum "
        "tumor markers; CEA tumor marker; CEA elevated; postoperative CEA; CEA before surgery; "
        "CEA in ng/mL; blood marker of colon cancer; pretreatment CEA",
    ),
    Topic(
        "CA 19-9",
        f"{_BLOOD}.ca19_9",
        "carbohydrate antigen 19-9; CA19-9 level; cancer antigen 19-9; CA 19-9 tumor marker; "
        "CA19.9; CA 199",
    ),
    Topic(
        "ECG",
        "investigations.other.ecg",
        "electrocardiogram; EKG; QTc interval; heart rhythm; baseline ECG findings; 12-lead "
        "tracing; QT prolongation; cardiac tracing; sinus rhythm",
    ),
    Topic(
        "imaging",
        "imaging.reports",
        "imaging results; radiology reports; CT scan; CT of the chest, abdomen and pelvis; "
        "staging CT findings; MRI; liver MRI; PET-CT scan; chest X-ray; ultrasound; what the "
        "scans showed; chest CT; colonoscopy findings; MRI abdomen findings; CT abdomen findings; "
        "CT CAP; radiologist's impression; cross-sectional imaging; computed tomography; PET "
        "scan; staging scans; lung nodules on CT; liver lesions on imaging; magnetic resonance",
    ),
    Topic(
        "medications",
        "medications",
        "current medications; medication list; home meds; drugs being taken; prescriptions; "
        "anticoagulants or blood thinners; taking warfarin; on steroids or immunosuppressants; "
        "takes insulin; pills or tablets; concomitant drugs; medicines; supplements; on aspirin; "
        "opioid painkillers; blood pressure medication; medication doses; currently taking; "
        "anticoagulation",
    ),
    Topic(
        "medical history",
        "past_medical_history",
        "past medical history; PMH; comorbidities; chronic conditions; other illnesses; diabetes; "
        "history of heart disease; history of hypertension; autoimmune disease; chronic kidney "
        "disease; lung disease or COPD; stroke or blood clots; history of other cancers; prior "
        "malignancy; history of colon polyps; family history; relatives with colorectal cancer; "
        "inflammatory bowel disease; Lynch syndrome; past surgical history; synchronous colon "
        "cancer; another cancer in the past; hepatitis B or HIV history; cardiac history; heart "
        "attack or heart failure; coronary artery disease; other medical problems; previous "
        "adenomas; DVT or pulmonary embolism; Crohn's disease or ulcerative colitis; parent or "
        "sibling with bowel cancer; family history of colon cancer; first-degree relatives "
        "affected; diabetic; second primary cancer; liver disease history; coexisting diseases; "
        "organ transplant; personal history of polyps; hereditary cancer syndrome; high blood "
        "pressure as a chronic condition; co-morbid illness; a second tumor elsewhere in the "
        "colon; cancer in the family; cardiovascular disease; rheumatoid arthritis or lupus; "
        "medical conditions",
    ),
    Topic(
        "present illness",
        "history_freetext",
        "history of present illness; HPI; clinical course so far; narrative summary of the case; "
        "how the cancer was discovered; story of the illness; how the illness unfolded; events "
        "leading to the diagnosis; clinical history summary; timeline of the illness",
    ),
    Topic(
        "chief complaint",
        "history.chief_complaint",
        "presenting complaint; reason for the visit; main concern; what brought them in; why they "
        "came in; initial presentation; presented with; reason for referral; main problem; "
        "reason for seeking care",
    ),
    Topic(
        "symptoms",
        "history.symptoms",
        "current symptoms; presenting symptoms; review of systems; rectal bleeding; blood in the "
        "stool; abdominal pain; change in bowel habits; diarrhea or constipation; fatigue; nausea "
        "or vomiting; symptom onset and duration; shortness of breath; appetite; ROS; melena; "
        "hematochezia; in pain; tired; GI symptoms; night sweats; constitutional symptoms; "
        "complaints; cough",
    ),
    Topic(
        "allergies",
        "allergies",
        "drug allergies; allergic reactions; hypersensitivity to medications; platinum allergy; "
        "NKDA; adverse drug reactions; allergic to anything; drug intolerances; reaction to "
        "contrast or antibiotics; penicillin allergy; anaphylaxis; known allergies; allergic to "
        "oxaliplatin or fluorouracil; reacted badly to a drug; allergic",
    ),
    Topic(
        "smoking",
        "social_history.smoking_status",
        "smoking status; tobacco use; smoker; cigarettes; pack-years; smoking history; smoke; "
        "nicotine use; ex-smoker",
    ),
    Topic(
        "alcohol",
        "social_history.alcohol_use",
        "alcohol use; drinking habits; drinks per week; alcohol intake; EtOH; how much they "
        "drink; ethanol consumption; heavy drinker; beer or wine",
    ),
    Topic(
        "living situation",
        "social_history.living_situation",
        "lives alone or with family; social support; caregiver at home; housing; social history; "
        "who they live with; help at home; marital status; home circumstances; living "
        "arrangements; carer; support system",
    ),
    Topic(
        "kidney function",
        "organ_function_scores.creatinine_clearance_or_egfr",
        "creatinine clearance; eGFR; CrCl; glomerular filtration rate; GFR; renal function; "
        "Cockcroft-Gault; estimated GFR; how well the kidneys work; renal impairment; renal "
        "clearance in mL/min",
    ),
    Topic(
        "Child-Pugh",
        "organ_function_scores.child_pugh_score",
        "Child-Pugh score; Child-Pugh class; severity of cirrhosis; hepatic impairment score; "
        "cirrhosis classification; Child-Turcotte-Pugh; hepatic reserve",
    ),
    Topic(
        "age",
        "demographics.age",
        "how old; age in years; age at diagnosis; elderly; date of birth; years old; older than "
        "70; demographics",
    ),
    Topic(
        "sex",
        "demographics.gender",
        "gender; male or female; man or woman; biological sex; female; male; sex at birth; man; "
        "woman",
    ),
    Topic(
        "ethnicity",
        "demographics.ethnicity",
        "race; ethnic background; ancestry; Hispanic; racial background; ethnic origin; race and "
        "ethnicity",
    ),
    Topic(
        "diagnosis",
        "diagnosis",
        "primary diagnosis; ICD-10 code; diagnosis code; date of diagnosis; problem list; when "
        "the cancer was diagnosed; ICD code; coded diagnosis; when diagnosed; diagnosis date",
    ),
)
