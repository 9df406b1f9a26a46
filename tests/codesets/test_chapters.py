"""The chapters' rules, on notes whose facts are marked in the text and all chosen. The texts are model-written."""

from dataclasses import replace

import pytest

OUTPATIENT = {
    "typed codes": [
        ("Dx: K21.9, I10", "K21.9 I10"),
        ("[CKD|N18.9] (N18.32), stable.", "N18.32"),
        ("ICD-10 code E039.", "E03.9"),
        ("[Left knee pain|M25.562] M25.561", "M25.562"),
        ("Rule out [pneumonia|J18.9] (J18.9).", ""),
        ("Takes B12. Tender over T12. Gave D50, then C50 mg. P90, R21 today. T37.5", ""),
        ("[Depression|F32.A], F33.1.", "F33.1"),
        ("Diagnoses: R05.9, J20.9", "R05.9 J20.9"),
        ("Family history of colon cancer, Z80.0.", "Z80.0"),
    ],
    "detail from elsewhere": [
        ("[Diastolic heart failure|I50.30]. It is acute on chronic.", "I50.33"),
        ("[Asthma|J45.909]. This is mild intermittent.", "J45.20"),
        ("[Respiratory failure|J96.90]. It is chronic, with [hypoxia|R09.02].", "J96.11"),
        ("[Afib|I48.91]. It is not paroxysmal.", "I48.91"),
        ("[Afib|I48.91] and [cough|R05.9]. It is chronic.", "I48.91 R05.3"),
        ("[Diabetes|E11.9]. She has had type 1 since childhood.", "E10.9"),
        ("[Diabetes|E11.9]. Her son has type 1.", "E11.9"),
        ("[Diabetes|E11.9]. She has type 1 tympanograms.", "E11.9"),
        ("[Left hip pain|M25.552].\nAssessment: [Arthritis|M19.90].", "M16.12"),
        ("[Left hip pain|M25.552], [wrist pain|M25.539]. [Arthritis|M19.90].", "M19.90 M25.552 M25.539"),
        ("Left knee [swelling|M25.462] and [stiffness|M25.662].\nAssessment: [OA|M19.90].", "M17.12"),
        ("[COPD|J44.9]. He is having an exacerbation.", "J44.1"),
        ("[Degenerative joint disease|M19.90] at L4-L5.", "M47.816"),
    ],
    "devices": [
        ("DIAGNOSIS: Infection of the [right knee prosthesis|Z96.651].", "T84.53XA"),
        ("DIAGNOSIS: Clotted AV graft.", "T82.868A"),
        ("DIAGNOSIS: Pacemaker malfunction.", "T82.119A"),
        ("DIAGNOSIS: No pacemaker malfunction.", ""),
        ("DIAGNOSIS: [Pacemaker|Z95.0], [infection|B99.9].", "Z95.0 B99.9"),
    ],
    "infections": [
        ("[Klebsiella pneumonia|B96.1].", "J15.0"),
        ("[UTI|N39.0] with [Klebsiella pneumonia|B96.1].", "N39.0 B96.1"),
        ("[Cellulitis of the face|L03.211] due to MRSA.", "L03.211 B95.62"),
        ("[Cellulitis of the face|L03.211]. Doxycycline to cover MRSA.", "L03.211"),
        ("[UTI|N39.0]. Her culture grew Klebsiella.", "N39.0 B96.1"),
        ("[UTI|N39.0]. Her culture grew Staph epidermidis, a contaminant.", "N39.0"),
        ("[Pneumonia|J18.9] caused by Pseudomonas.", "J15.1"),
        ("[UTI|N39.0] with ESBL E. coli.", "N39.0 B96.20 Z16.12"),
        ("[CAUTI|T83.511A].", "T83.511A N39.0"),
        ("[HIV positive|Z21], with [AIDS|B20].", "B20"),
    ],
    "neoplasms and pain": [
        ("Presents for her second cycle of carboplatin for [ovarian cancer|C56.9].", "C56.9 Z51.11"),
        ("Here for discussion of chemotherapy for [ovarian cancer|C56.9].", "C56.9"),
        ("Encounter for radiation therapy. [Prostate cancer|C61].", "C61 Z51.0"),
        ("[Rectal cancer|C20]. Cycle 2 of FOLFOX today.", "C20 Z51.11"),
        ("[Rectal cancer|C20]. Seen today after cycle 2 of FOLFOX.", "C20"),
        ("[Melanoma|C43.9] that has spread to the brain, liver and left lung.", "C43.9 C79.31 C78.7 C78.02"),
        ("[Prostate cancer|C61] with bone and adrenal metastases.", "C61 C79.51 C79.70"),
        ("[Colon cancer|C18.9] metastatic to the liver, but the lung is clear.", "C18.9 C78.7"),
        ("[Bone metastases|C79.51]: [metastases of lung|C78.00] cancer.", "C79.51"),
        ("[Colon cancer|C18.9]. No liver metastases.", "C18.9"),
        ("History of [colon cancer|C18.9]. Here for surveillance.", "Z85.038 Z08"),
        ("Pain management visit for chronic [hip pain|M25.559].", "M25.559 G89.29"),
        ("[Pain|R52] from her [bone metastases|C79.51].", "C79.51 G89.3"),
        ("[Prostate cancer|C61]. [Back pain|M54.9], not due to the cancer.", "C61 M54.9"),
        ("Assessment: chronic [neck pain|M54.2].", "M54.2 G89.29"),
        ("[Anemia|D64.9] due to chemotherapy.", "D64.81 T45.1X5A"),
    ],
    "diabetes and weight": [
        ("[Type 1 diabetes|E10.9]. [Diabetic polyneuropathy|E11.42].", "E10.42"),
        ("[Diabetes|E11.9]. [Neuropathy|G62.9] secondary to [B12 deficiency|E53.8].", "E11.9 G62.9 E53.8"),
        ("[Diabetes|E11.9]. [Neuropathy|G62.9] secondary to his diabetes.", "E11.40"),
        ("[Diabetes|E11.9]. [Peripheral neuropathy|G62.9].", "E11.42"),
        ("[HTN|I10]. [CKD 2|N18.2], not related to the [HTN|I10] but to her [diabetes|E11.9].", "I10 E11.22 N18.2"),
        ("[Diabetes|E11.9]. [HTN|I10]. [CKD 2|N18.2], not due to diabetes.", "E11.9 I12.9 N18.2"),
        ("[Obesity|E66.9], body mass index of 52.3.", "E66.9 Z68.43"),
        ("[Underweight|R63.6]. BMI: 17", "R63.6 Z68.1"),
        ("[Obesity|E66.9]. Goal BMI 28.", "E66.9"),
        ("A 12-year-old with [obesity|E66.9], BMI 31.", "E66.9"),
        ("[Gout|M10.9]. BMI 31.", "M10.9"),
    ],
    "mind": [
        ("[Cocaine abuse|F14.10] and [cocaine dependence|F14.20].", "F14.20"),
        ("[Alcohol withdrawal|F10.939] in [alcoholism|F10.20].", "F10.239"),
        ("[Alcohol abuse|F10.10]. [Opioid dependence|F11.20].", "F10.10 F11.20"),
        ("[Lewy body disease|G31.83]. [Severe dementia|F03.C0].", "G31.83 F02.C0"),
        ("[Alzheimer's disease|G30.9]. Mild [dementia|F03.90] with agitation.", "G30.9 F02.A11"),
        ("[Lewy body dementia|G31.83], moderate.", "G31.83 F02.B0"),
        ("[Vascular dementia|F01.50] with [anxiety|F41.9].", "F01.54"),
        ("[Dementia|F03.90], severe [anemia|D64.9].", "F03.90 D64.9"),
        ("[Dementia|F03.90]. Her mother had [Alzheimer's|G30.9].", "F03.90 Z82.0"),
    ],
    "heart and strokes": [
        ("[HTN|I10]. [Heart disease|I51.9].", "I11.9 I51.9"),
        ("[HTN|I10]. [CKD 2|N18.2] from reflux, not by hypertension.", "I10 N18.2"),
        ("[HTN|I10]. [LVH|I51.7]. [ESRD|N18.6].", "I13.11 N18.6"),
        ("[HTN|I10]. [CHF|I50.9] due to [aortic stenosis|I35.0], unrelated to hypertension.", "I10 I50.9 I35.0"),
        ("She had a [stroke|I63.9] five years ago. She still has left [hemiparesis|G81.90].", "I69.354"),
        ("[CAD|I25.10]. [Angina|I20.9] due to his coronary disease, i.e. [CAD|I25.10].", "I25.119"),
        ("[CAD|I25.10]. [Angina|I20.9] caused by [anemia|D64.9].", "I25.10 I20.89 D64.9"),
        ("History of [CVA|I63.9] with residual [aphasia|R47.01] and right [hemiplegia|G81.90].", "I69.320 I69.351"),
        ("[Old stroke with dysarthria|I69.322]. [Dysarthria|R47.1].", "I69.322"),
        ("[Dysphagia|R13.10] due to an old [brain hemorrhage|I61.9].", "I69.191 R13.10"),
        ("Left-handed. Left-sided [weakness|R53.1] from a [stroke|I63.9] 3 years ago.", "I69.352"),
        ("History of [stroke|I63.9] with no residual [weakness|R53.1].", "Z86.73"),
        ("Acute [stroke|I63.9] with left [hemiparesis|G81.90].", "I63.9 G81.94"),
    ],
    "ulcers": [
        ("[Bedsore|L89.90] of the right heel, stage II.", "L89.612"),
        ("[Sacral ulcer|L89.159]. [CKD stage 4|N18.4].", "L89.159 N18.4"),
        ("[Diabetic foot ulcer|E11.621] on the right great toe with fat layer exposed.", "E11.621 L97.512"),
    ],
    "injuries": [
        ("[Osteoporosis|M81.0]. [Right hip fracture|S72.001A].", "M80.051A"),
        ("[Osteoporosis|M81.0]. [L1 fracture|S32.019A], healing well.", "M80.08XD"),
        ("[Osteoporosis|M81.0]. Car crash. [Right hip fracture|S72.001A].", "M81.0 S72.001A"),
        ("No [osteoporosis|M81.0]. [Right hip fracture|S72.001A].", "S72.001A"),
        ("[Scalp laceration|S01.01XA] and [scalp bruise|S00.03XA].", "S01.01XA"),
        ("[Right ankle fracture|S82.891A]. [Right ankle bruise|S90.01XA].", "S82.891A"),
        ("[Broken nose|S02.2XXA] and [scalp bruise|S00.03XA].", "S02.2XXA S00.03XA"),
        ("[Left ankle sprain|S93.402A]. [Right ankle bruise|S90.01XA].", "S93.402A S90.01XA"),
        ("[Burn of the thigh|T24.211A], in part [third degree|T24.311A].", "T24.311A"),
        ("She slipped on the ice and has a [wrist sprain|S63.509A].", "S63.509A W00.0XXA"),
        ("Recheck of the [wrist sprain|S63.509A] from a fall.", "S63.509D W19.XXXD"),
        ("[UTI|N39.0] caused by her suprapubic catheter.", "N39.0 T83.510A"),
        ("[UTI|N39.0]. A Foley catheter was placed.", "N39.0"),
    ],
    "drugs": [
        ("Lisinopril-induced [cough|R05.9].", "R05.9 T46.4X5A"),
        ("[Nausea|R11.0], a side effect of Zoloft.", "R11.0 T43.225A"),
        ("[Nausea|R11.0], not caused by Zoloft.", "R11.0"),
        ("[Nausea|R11.0], possibly due to Zoloft.", "R11.0"),
        ("[Nausea|R11.0] from the trip, start Zofran.", "R11.0"),
        ("[Overdose|T50.901A] of Xanax, meant to end her life.", "T42.4X2A"),
        ("[Overdose|T50.901A] of Xanax. She denies any suicide attempt.", "T42.4X1A"),
        ("[Epilepsy|G40.909]. He ran out of Keppra.", "G40.909 T42.6X6A Z91.138"),
        ("He tried to kill himself by taking all his amitriptyline.", "T43.012A"),
        ("[Depression|F32.A]. She took sertraline last year.", "F32.A"),
        ("[Depression|F32.A]. She never filled the sertraline, as it was too expensive.", "F32.A T43.226A Z91.120"),
        ("[Gout|M10.9]. He decided to stop allopurinol.", "M10.9 T50.4X6A Z91.128"),
        ("[Gout|M10.9]. He does not take allopurinol.", "M10.9"),
        ("[Diabetes|E11.9]. [Gastroparesis|K31.84] due to morphine.", "E11.9 K31.84 T40.2X5A"),
        ("[Diabetes|E11.9]. [Hypoglycemia|E16.2] due to glipizide.", "E11.649 T38.3X5A"),
        ("Assessment: chronic [neck pain|M54.2]. Continue oxycodone.", "M54.2 G89.29 Z79.891"),
        ("[Ibuprofen overdose|T39.311A]. She wanted to die.", "T39.312A"),
        ("The boy swallowed his aunt's atenolol by accident.", "T44.7X1A"),
        ("She took her husband's digoxin by mistake.", "T46.0X1A"),
        ("Her brother took digoxin by mistake.", ""),
        ("Her brother swallowed digoxin by accident.", ""),
        ("He took his digoxin and then went to the wrong clinic by mistake.", ""),
        ("The toddler accidentally swallowed his grandmother's atenolol.", "T44.7X1A"),
        ("[Rash|L27.0] on amoxicillin, an [adverse drug effect|T50.905A].", "L27.0 T36.0X5A"),
        ("[Otitis|H66.90] due to a penicillin resistant organism.", "H66.90"),
        ("[Afib|I48.91]. He stopped his Eliquis due to cost.", "I48.91 T45.516A Z91.120"),
        ("[HTN|I10]. She quit amlodipine on her own.", "I10 T46.1X6A Z91.128"),
        ("[HTN|I10]. She stopped amlodipine last month.", "I10"),
        ("[Diabetes|E11.9], not treated with insulin.", "E11.9"),
        ("[Rheumatoid arthritis|M06.9]. Continue prednisone and methotrexate.", "M06.9 Z79.52 Z79.631"),
        ("[Gout|M10.9]. She stopped taking allopurinol as directed.", "M10.9"),
        ("[Gout|M10.9]. Her husband stopped taking allopurinol.", "M10.9"),
        ("[Diabetes|E11.9], on Ozempic and glipizide.", "E11.9 Z79.85 Z79.84"),
        ("[Diabetes|E11.9]. Stop metformin. She is on an insulin drip.", "E11.9"),
        ("[Diabetes|E11.9].\nALLERGIES: metformin", "E11.9"),
        ("[Afib|I48.91].\nMEDICATIONS: Eliquis, omeprazole, metformin", "I48.91 Z79.01"),
        ("[Lupus|M32.9], on long-term prednisone.", "M32.9 Z79.52"),
    ],
    "pregnancy": [
        ("G2P1 at 20w3d with [asthma|J45.909].", "O99.512 J45.909 Z3A.20"),
        ("She is 10 weeks pregnant and has [cystitis|N30.90].", "O23.11 Z3A.10"),
        ("IUP at 35 4/7 weeks. [Preeclampsia|O14.90].", "O14.93 Z3A.35"),
        ("[Routine prenatal care|Z34.90] at 16 weeks gestation.", "Z34.92"),
        ("[Routine prenatal care|Z34.90]. Primigravida at 30 weeks.", "Z34.03"),
        ("She is 30 weeks pregnant. [Gestational diabetes|O24.419], on insulin.", "O24.414 Z3A.30"),
        ("Twin gestation at 20 weeks in a G1P0 who is pregnant.", "O30.002 Z3A.20"),
        ("Three weeks postpartum, with [mastitis|N61.0].", "O91.22"),
        ("Her sister is 30 weeks pregnant. [Asthma|J45.909].", "J45.909"),
        ("A boy who was born at 32 weeks gestation. [Asthma|J45.909].", "J45.909"),
        ("[Asthma|J45.909]. She is 12 weeks pregnant; the pregnancy is incidental.", "J45.909 Z33.1"),
        ("A 5-day-old with [jaundice|R17].", "P59.9"),
        ("A 40-year-old with a newborn at home has [jaundice|R17].", "R17"),
    ],
    "aftercare": [
        ("Two weeks after left hip replacement for [arthritis|M16.12]. Recovering well.", "Z47.1 Z96.642"),
        ("Two months after right knee replacement. Walking well.", "Z47.1 Z96.651"),
        ("Right knee replacement ten years ago. Walking well.", ""),
        ("Two weeks status post cholecystectomy and feels fine.", "Z48.815"),
        ("Postoperative visit after appendectomy for [appendicitis|K37].", "Z48.815"),
        ("Two weeks after appendectomy she has a [wound infection|T81.41XA]. Doing well.", "T81.41XA"),
    ],
    "status": [
        ("ASSESSMENT: [Anemia|D64.9]. Status post gastric bypass.", "D64.9 Z98.84"),
        ("SURGICAL HISTORY: Gastric bypass.\nASSESSMENT: [Gout|M10.9].", "M10.9"),
        ("SURGICAL HISTORY: CABG.\nASSESSMENT: [CAD|I25.10].", "I25.10 Z95.1"),
        ("ASSESSMENT: [CAD|I25.10]. He will need CABG.", "I25.10"),
        ("ASSESSMENT: Status post left hip replacement.", "Z96.642"),
        ("ASSESSMENT: [Rejection|T86.11], status post kidney transplant.", "T86.11"),
        ("[Tracheostomy|Z93.0] with [bleeding from it|J95.01].", "J95.01"),
        ("[ESRD|N18.6], on hemodialysis.", "N18.6 Z99.2"),
        ("[CKD 5|N18.5], not yet on dialysis.", "N18.5"),
        ("[COPD|J44.9]. She uses home oxygen.", "J44.9 Z99.81"),
    ],
    "reasons for an encounter": [
        ("[Well child|Z00.129]. MMR given today.", "Z00.129 Z23"),
        ("[Well child|Z00.129]. Mother declined the flu shot today.", "Z00.129"),
        ("[Well child|Z00.129]. He received MMR last year.", "Z00.129"),
        ("[Well child|Z00.129]. [Otitis|H66.90].", "Z00.121 H66.90"),
        ("[Annual physical|Z00.00]. [Hypertension|I10].", "Z00.00 I10"),
        ("[Well child check|Z00.129] of a 2-week-old.", "Z00.111"),
        ("Routine prenatal visit. G2P1 at 20 weeks.", "Z34.82"),
        ("Here for preoperative cardiac evaluation. [Hernia|K40.90].", "Z01.810 K40.90"),
        ("OPERATIVE REPORT\nINDICATIONS: Preoperative evaluation showed a [hernia|K40.90].", "K40.90"),
        ("PROCEDURE NOTE\nPROCEDURE: Colonoscopy.\nINDICATION: Surveillance, history of polyps.", "Z12.11 Z86.0100"),
        ("OPERATIVE REPORT\nPROCEDURE: Circumcision.", "Z41.2"),
        ("OPERATIVE REPORT\nDIAGNOSIS: [Phimosis|N47.1].\nPROCEDURE: Circumcision.", "N47.1"),
        ("OPERATIVE REPORT\nPROCEDURE: Vasectomy reversal.", "Z31.0"),
    ],
}
INPATIENT = {
    "infections": [
        ("Likely [influenza B|J10.1].", "J11.1"),
        ("[Sepsis|A41.9] with [acute respiratory failure|J96.00].", "A41.9 J96.00 R65.20"),
        ("[Sepsis|A41.9] from a [UTI|N39.0], resulting in [AKI|N17.9].", "A41.9 N39.0 N17.9 R65.20"),
        ("[Septic shock|R65.21].", "A41.9 R65.21"),
        ("[Septic shock|R65.21] from an E. coli [UTI|N39.0].", "A41.51 R65.21 N39.0"),
        ("[Severe sepsis|R65.20]. Blood cultures grew Pseudomonas.", "A41.52 R65.20"),
        ("[Sepsis|A41.9]. [Septic encephalopathy|G93.41].", "A41.9 G93.41 R65.20"),
        (
            "DISCHARGE SUMMARY\nDIAGNOSES: [CAD|I25.10], status post CABG.\nHOSPITAL COURSE: He underwent CABG.",
            "I25.10",
        ),
        ("[Sepsis|A41.9]. [AKI|N17.9] due to [dehydration|E86.0].", "A41.9 N17.9 E86.0"),
        ("[Sepsis|A41.9]. [Shock|R57.9] secondary to [sepsis|A41.9].", "A41.9 R65.21"),
        ("[Sepsis|A41.9]. Blood cultures grew methicillin-resistant Staph aureus.", "A41.02"),
        ("[Sepsis|A41.9]. Blood cultures were negative for MRSA.", "A41.9"),
    ],
    "births": [
        ("Gravida 1 at 39 weeks. Normal vaginal delivery of a viable male infant.", "O80 Z37.0 Z3A.39"),
        ("G3P2 at 37 weeks with [anemia|D64.9]. She delivered a healthy girl.", "O99.02 D64.9 Z37.0 Z3A.37"),
        (
            "Twin pregnancy. [Preeclampsia|O14.90]. Both were liveborn. One baby had [apnea|P28.40].",
            "O14.94 O30.003 Z37.2",
        ),
        ("G1 at 39 weeks. Late decelerations, thick meconium. Liveborn girl.", "O76 O77.0 Z37.0 Z3A.39"),
        ("G1 at 39 weeks. No meconium or nuchal cord. NSVD of a liveborn girl.", "O80 Z37.0 Z3A.39"),
        ("G2P1 at 38-1/7 with a prior C-section. A viable male infant was delivered.", "O34.219 Z37.0 Z3A.38"),
        ("DELIVERY NOTE: 41 weeks. [PROM|O42.90]. Live male infant.", "O42.92 O48.0 Z37.0 Z3A.41"),
        ("G1 at 39 weeks. Liveborn girl. The baby had [low blood sugar|E16.2].", "Z37.0 Z3A.39"),
        ("G1 at 33 weeks in [preterm labor|O60.00]. She delivered a viable boy.", "O60.14X0 Z37.0 Z3A.33"),
        ("Liveborn male infant delivered in this hospital by cesarean. [Hypoglycemia|E16.2].", "Z38.01 P70.4"),
        ("Baby girl born today at 34 weeks, birth weight 1900 g. [Prematurity|P07.30].", "Z38.00 P07.17 P07.37"),
        ("Baby girl born by [vaginal delivery|10E0XZZ] to a mother with [GDM|O24.419].", "Z38.00 Z83.3"),
        ("[Preterm|P07.30] male newborn, born at 33 weeks gestation by C-section.", "Z38.01 P07.36"),
        ("Newborn, born yesterday and transferred from another hospital with [sepsis|A41.9].", "P36.9"),
    ],
}


def cases(table, setting):
    return [pytest.param(*case, setting, id=f"{kind}: {case[0]}") for kind, rows in table.items() for case in rows]


@pytest.fixture
def settled(guidelines, marked_case):
    def settle(marked, setting="outpatient", score=0.9):
        case = marked_case(marked, setting)
        return guidelines.settle(case, [replace(proposal, score=score) for proposal in guidelines.propose(case)], 0.5)

    return settle


@pytest.mark.parametrize(
    ("marked", "wanted", "setting"), cases(OUTPATIENT, "outpatient") + cases(INPATIENT, "inpatient")
)
def test_codes(settled, marked, wanted, setting):
    proposals = settled(marked, setting)
    assert {proposal.code for proposal in proposals} == set(wanted.split())
    assert all(proposal.facts or proposal.words for proposal in proposals)


def test_a_code_that_replaces_others_names_them(settled):
    (proposal,) = settled("[Osteoporosis|M81.0]. [Right hip fracture|S72.001A].")
    assert {code for flag in proposal.flags if flag.kind == "combination" for code in flag.codes} == {
        "M81.0",
        "S72.001A",
    }


def test_a_drugs_name_is_its_codes_evidence(settled):
    words = {p.code: [evidence.text for evidence in p.words] for p in settled("[Diabetes|E11.9], on Tresiba.")}
    assert words == {"E11.9": [], "Z79.4": ["Tresiba"]}


@pytest.mark.parametrize(
    ("marked", "doubted", "wanted"),
    [
        ("History of [diabetes|E11.9]. [Heel ulcer|L97.409].", "E11.9", "E11.621 L97.409"),
        ("History of [diabetes|E11.9]. [Gout|M10.9].", "E11.9", "M10.9"),
        ("History of [hypertension|I10]. [ESRD|N18.6].", "I10", "I12.0 N18.6"),
        ("History of [heart failure|I50.9]. [HTN|I10]. [CKD 2|N18.2].", "I50.9", "I13.0 I50.9 N18.2"),
        ("ASSESSMENT: Now pregnant, with [preeclampsia|O14.90].", "O14.90", "O14.90"),
        ("History of [lymphoma|C85.90], currently under treatment.", "C85.90", "C85.90"),
    ],
)
def test_a_doubted_code_is_chosen_where_a_guideline_calls_for_it(guidelines, marked_case, marked, doubted, wanted):
    case = marked_case(marked)
    scored = [replace(p, score=0.1 if p.code == doubted else 0.9) for p in guidelines.propose(case)]
    assert {p.code for p in guidelines.settle(case, scored, 0.5) if p.score >= 0.5} == set(wanted.split())


def test_a_listed_drug_is_coded_only_beside_a_condition_that_is_surely_addressed(settled):
    marked = "MEDICATIONS: Tresiba.\nASSESSMENT: [Diabetes|E11.9]."
    assert [[p.code for p in settled(marked, score=score)] for score in (0.6, 0.9)] == [["E11.9"], ["E11.9", "Z79.4"]]


def test_an_unsure_code_brings_no_companion(settled):
    assert [proposal.code for proposal in settled("[Diabetes|E11.9], on Tresiba.", score=0.2)] == ["E11.9"]


@pytest.mark.parametrize(
    ("learned", "wanted"),
    [
        ("J45.909 I10", "J45.909 I10"),
        ("N18.4 M10.9 E11.22 I12.9", "E11.22 I12.9 N18.4 M10.9"),
        ("F02.80 G30.9", "G30.9 F02.80"),
        ("R65.21 N39.0 A41.9", "A41.9 R65.21 N39.0"),
        ("W19.XXXA Z79.01 S72.001A", "S72.001A Z79.01 W19.XXXA"),
        ("B96.20 N39.0", "N39.0 B96.20"),
        ("T50.1X5A E87.6", "E87.6 T50.1X5A"),
        ("J96.00 T40.2X1A", "T40.2X1A J96.00"),
        ("Z3A.20 J45.909 O99.512", "O99.512 J45.909 Z3A.20"),
        ("I10 Z00.00", "Z00.00 I10"),
        ("Z80.0 Z12.11", "Z12.11 Z80.0"),
        ("P07.37 P07.17", "P07.17 P07.37"),
        ("P59.9 Z38.00", "Z38.00 P59.9"),
    ],
)
def test_the_sequence(guidelines, code_set, marked_case, learned, wanted):
    chosen = [code_set.proposal(code, [0], []) for code in learned.split()]
    assert [proposal.code for proposal in guidelines.ordered(marked_case("[It|R69]"), chosen)] == wanted.split()


@pytest.mark.parametrize(
    ("marked", "first"),
    [
        ("[Lymphoma|C85.90]. Admitted for chemotherapy.", "Z51.11"),
        ("Chronic [neck pain|M54.2]. Referred for pain control.", "G89.29"),
        ("Assessment: chronic [neck pain|M54.2].", "M54.2"),
    ],
)
def test_the_reason_for_an_encounter_stands_first(guidelines, marked_case, settled, marked, first):
    assert guidelines.ordered(marked_case(marked), settled(marked))[0].code == first
