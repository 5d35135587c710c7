# Notes for the IOTOX table (Chowdhury and colleagues, Arizona State University and Mayo Clinic).
about: Randomised phase 2 and 3 trials of immune checkpoint inhibitors in cancer, and their publications.
tables:
  clinical_trials:
    row: one treatment comparison in one publication
    entity: {name: trial, key: NCT, words: [study]}
    units:
      - {name: publication, key: PubMed ID, words: [paper, article, pub]}
    show: [NCT, Trial name, PubMed ID]
    always: [randomized, immune checkpoint inhibitor, immunotherapy, oncology]
    columns:
      NCT: {means: the registry id; a trial has a row for each comparison and publication}
      Trial name: {means: "varies in case, spaces and hyphens; some trials have none"}
      Author: {label: First author}
      Year:
        label: Publication year
        means: the year of each publication; the table has no start or end dates
      Total sample size: {means: "patients in all arms of the trial, repeated on each of its rows"}
      Originial publication or Follow-up:
        label: Publication type
        means: whether the row is from a trial's first report or a later update
      Cancer type:
        same:
          - [Non-Small Cell Lung, NSCLC]
          - [Urothelial, Bladder]
      Treatment regimen:
        means: the experimental arm, its drugs joined by "+"; the place to look for any drug
      Name of ICI:
        means: the checkpoint inhibitors; a few rows hold the comparator by mistake, so prefer the regimen
        words: [which ICI, checkpoint inhibitor used]
      Class of ICI: {means: "PD1, PD-L1 or CTLA-4; two of them when two inhibitors are combined"}
      Monotherapy/combination: {means: whether the experimental arm had one drug or several}
      Type of combination:
        means: the kinds of treatment in the experimental arm; blank for monotherapy
        words: [combination partner]
        values:
          RadiatICIn: [radiotherapy]
          Chemoradiotherapy: [radiotherapy]
      Control regimen: {means: the drugs of the control arm}
      Type of control:
        means: the kind of control arm; Placebo means placebo alone, and placebo with a drug is filed under the drug's kind
        values:
          Chemoradio: [chemoradiotherapy]
      Lines of treatment:
        label: Line of treatment
        means: first line only, second or later line only, or both; blank outside metastatic disease
      Clincal setting in relation to surgery: {label: Clinical setting}
      Primary endpoint: {means: 'one or more, joined by "+"'}
      Priamry Multiple, composite, or co-primary endpoints?:
        label: Arrangement of primary endpoints
        means: how several primary endpoints were arranged; blank when there is one
        role: endpoint structure
      Secondary endpoint: {means: "free text, as the publication gives it"}
      Is PD-L1 positivity inclusion criteria:
        label: PD-L1 positivity required
        means: whether patients had to be PD-L1 positive to enrol
      Is any other biomarker used for inclusion:
        label: Other biomarker required
        means: whether a biomarker other than PD-L1 was needed to enrol; the table does not say which
      Type of follow-up given: {means: "whether the follow-up figures are a median, a minimum or an upper limit"}
      Follow-up duration for primary endpoint(s) in months | Overall:
        label: Overall follow-up (months)
        means: text; a few cells hold several figures, and some rows give only the arms' figures
        words: [follow-up, follow-up duration, follow-up time, median follow-up, minimum follow-up, months of follow-up]
      Follow-up duration for primary endpoint(s) in months | Rx:
        label: Treatment arm follow-up (months)
        words: [follow-up by arm, months by arm, by treatment arm, for each treatment arm, for each arm]
      Follow-up duration for primary endpoint(s) in months | Control:
        label: Control arm follow-up (months)
        words: [follow-up by arm, months by arm, by treatment arm, for each treatment arm, for each arm]
      Included in MA:
        label: Included in meta-analysis
        means: whether the comparison is in the authors' meta-analysis; blank when not recorded
