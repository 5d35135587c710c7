package plan_test

import (
	"os"
	"strings"
	"testing"

	"trialbot/internal/profile/profiletest"
	"trialbot/pipeline/plan"
)

// pass is the outcome of a question that the planner must not answer.
const pass = "pass"

// expect asks each question, in which " > " parts the turns of a thread, of a fixture with no notes.
func expect(t *testing.T, fixture string, cases map[string]string) {
	t.Helper()
	script, err := os.ReadFile("testdata/" + fixture)
	if err != nil {
		t.Fatal(err)
	}
	s := newSubject(profiletest.Script(t, string(script), ""))
	for thread, want := range cases {
		turns := strings.Split(thread, " > ")
		result := s.reader.Read(turns[len(turns)-1], turns[:len(turns)-1]...)
		got, sql := pass, ""
		if result.Complete() {
			if sql, err = plan.SQL(s.profile, &result.Reading); err == nil {
				got = strings.NewReplacer("T-0", "", "NCT9000000", "").Replace(s.keys(t, result))
			}
		}
		if got != want {
			t.Errorf("%s: got %q, want %q\n%s %v %v", thread, got, want, sql, result.Unplaced, result.Tie)
		}
	}
}

func TestValues(t *testing.T) {
	expect(t, "traps.sql", map[string]string{
		"nsclc trials":                                 "1, 2",
		"small cell lung cancer":                       "3",
		"lung trials":                                  "1, 2, 3",
		"melanoma":                                     "4, 5",
		"yervoy studies":                               "1, 4, 5",
		"pembrolizimab in kidney cancer":               "6, 7",
		"PD-1 inhibitors in melanoma":                  "5",
		"PD-L1 inhibitors":                             "8, 9",
		"PD-(L)1 inhibitors in phase 2":                "3, 9",
		"any ovarian trials?":                          "",
		"relatlimab":                                   "",
		"phase III nsclc":                              "1, 2",
		"phase 1 or 2":                                 "3, 4, 8, 9",
		"1L melanoma":                                  "5",
		"placebo-controlled trials":                    "2, 3",
		"pmid 90000004 sample size":                    "3",
		"a comparator other than placebo, phase 2":     "4, 9",
		"vs placebo":                                   "2, 3",
		"docetaxel as the comparator":                  "1",
		"pembro + docetaxel":                           "2",
		"sunitinib trials":                             "6, 7",
		"docetaxel in any arm":                         "1, 2",
		"OS as a primary endpoint":                     "1, 2, 5, 7",
		"OS and PFS as primary":                        "2, 5, 7",
		"PFS as the only primary endpoint":             "3, 6, 9",
		"trials that required a biomarker":             "2, 5, 9",
		"biomarker not required in melanoma":           "4",
		"trials not marked yes for biomarker required": "1, 3, 4, 6, 7, 8",
		"papers by quill":                              "1, 8",
		"alder 7":                                      "1",
		"alder-070":                                    "2",
		"pmid 90000004":                                "3",
		"the CLEAN trial":                              "4",
		`study name contains "wood"`:                   "6",
		"was BIRCH phase 3":                            "3",
		"trials with no study name":                    "5",
		"trials where sample size is missing":          "7",
		`trials where Phase is not "Phase 3"`:          "3, 4, 8, 9",
		`trials where Comparator is "x'); --"`:         "",
	})
}

func TestNumbers(t *testing.T) {
	expect(t, "traps.sql", map[string]string{
		"over 600 patients":                              "1, 6",
		"at least 600 pts":                               "1, 2, 6",
		"follow-up of less than a year":                  "2, 8",
		"follow-up over 20 months and over 500 patients": "1",
		"600+ patients":                                  "1, 2, 6",
		"100-300 patients":                               "3, 4, 9",
		"n>300 and follow-up under 10 months":            "2",
		"follow-up over 24 months":                       "1, 3, 5, 7",
		"follow-up under 10 months":                      "2, 8",
		"at least 3 years of follow-up":                  "1, 3",
		"published in 2019":                              "2, 3",
		"papers since 2021":                              "4, 6, 7, 8",
		"papers after 2021":                              "7, 8",
		"published between 2017 and 2018":                "1, 9",
		"2015 or 2017":                                   "5, 9",
		"small trials (<100 pts)":                        "8",
	})
}

func TestLogic(t *testing.T) {
	expect(t, "traps.sql", map[string]string{
		"PFS but not OS as primary":                      "3, 6, 9",
		"nivo without ipi in the same arm":               "1",
		"solid tumours in phase 2":                       "3, 4, 9",
		"nivo/ipi":                                       "1, 5",
		"nivo trials without ipi":                        "",
		"ipi outside melanoma":                           "1",
		"trials not in lung or melanoma":                 "6, 7, 9",
		"melanoma and breast trials":                     "4, 5, 9",
		"pembro plus axitinib or lenvatinib":             "6, 7",
		"ipi in melanoma or pembro in rcc":               "4, 5, 6, 7",
		"rcc trials where OS was not a primary endpoint": "6",
		"melanoma, phase 2 or 3 doesn't matter":          "4, 5",
	})
}

func TestFiguresAreOfTrialsNotRows(t *testing.T) {
	expect(t, "traps.sql", map[string]string{
		"how many trials":                          "9",
		"row count for nsclc":                      "4",
		"count of melanoma studeis":                "2",
		"how many papers":                          "10",
		"how many rows":                            "11",
		"total patients across the nsclc trials":   "1500",
		"average sample size of nsclc trials":      "750",
		"min and max follow-up":                    "6 100",
		"what percent of lung trials are phase 2":  "33.333333333333336",
		"lung trials by tumour type":               "Non-Small Cell Lung 2, Small Cell Lung 1",
		"how many different tumour types":          "5",
		"how many trials are phase 1 vs phase 2":   "Phase 1 1, Phase 2 3",
		"which tumour type has the most papers":    "Non-Small Cell Lung 3",
		"trials with more than one paper":          "1 2",
		"how many trials have more than one paper": "1",
		"the 2 largest trials":                     "1, 6",
		"patients per phase":                       "Phase 1 40, Phase 2 600, Phase 3 2700",
		"papers per year since 2021":               "2021 2, 2022 2",
		"how many phase 1 and how many phase 2":    "Phase 1 1, Phase 2 3",
		"median sample size":                       "350",
		"smallest trial":                           "8",
		"longest follow-up":                        "3",
	})
}

func TestThreads(t *testing.T) {
	expect(t, "traps.sql", map[string]string{
		"lung trials > only phase 3":                            "1, 2",
		"lung trials > only phase 3 > any phase is fine":        "1, 2, 3",
		"phase 3 lung trials > drop the phase 3 filter":         "1, 2, 3",
		"pembro in rcc > what about lung":                       "2, 3",
		"count the melanoma trials > ok show me them":           "4, 5",
		"how many pembro trials > and nivo > and both":          pass,
		"pembro in rcc > also lung":                             "2, 3, 6, 7",
		"pembro trials > exclude lung":                          "6, 7",
		"nivo trials > which of those also had ipi":             "1, 5",
		"melanoma trials > how many is that":                    "2",
		"how many melanoma trials > and breast?":                "1",
		"how many melanoma trials > list them":                  "4, 5",
		"melanoma trials > break it down by phase":              "Phase 2 1, Phase 3 1",
		"trials over 800 patients > what about over 500":        "1, 2, 6",
		"tell me about BIRCH > how many patients did it have":   "3",
		"alder 007 sample size > same for 070":                  "2",
		"phase 3 melanoma trials > breast cancer trials":        "9",
		"frail melanoma trials > only phase 3":                  pass,
		"the 2 largest trials > how many of those are in nsclc": pass,
	})
}

func TestPassesWhatItCannotBeSureOf(t *testing.T) {
	cases := map[string]string{}
	for _, question := range []string{
		"melanoma trials in frail people", "docetaxel trials", "TNBC trials", "median OS in BIRCH", "trials that began in 2019",
		"trials published this year", "trials in the last 5 years", "pembro and atezo trials", "how many patients received nivolumab",
		"trials with the same comparator", "patients who had at least 2 treatments", "how many of those", "nivo vs pembro",
		"large melanoma trials", "trials that allowed brain mets", "EGFR mutant nsclc", "phase 1-3", "trials over 500", "alder 71", "nivolumab is better than docetaxel",
	} {
		cases[question] = pass
	}
	expect(t, "traps.sql", cases)
}

func TestRegistryDownload(t *testing.T) {
	expect(t, "registry.sql", map[string]string{
		"recruiting trials":               "1",
		"not yet recruiting":              "2",
		"hodgkin lymphoma":                "1, 4",
		"AML":                             "2, 3, 4",
		"venetoclax":                      "1, 2, 3",
		"ven without aza":                 "2",
		"phase 1":                         "1, 5",
		"phase 1 only":                    "5",
		"phase 1/2":                       "1",
		"phase 2 and phase 3 trials":      "1, 3, 4",
		"randomised, open label":          "4",
		"kids only":                       "2",
		"adults only":                     "1, 4, 5",
		"completed but no results posted": "5",
		"example pharma trials":           "1, 2",
		"example pharma as sponsor or collaborator": "1, 2, 4",
		"trials with a collaborator":                "2, 4, 5",
		"started in 2020":                           "1, 3",
		"started after 2020":                        "2, 5",
		"started before june 2020":                  "1, 4",
		"completed in 2020":                         "4",
		"title mentions frailty":                    "1",
		"nct90000003":                               "3",
		"NCT90000009":                               "",
		"trials by start year":                      "2018 1, 2020 2, 2021 1, 2024 1",
		"sponsors with 3+ trials":                   "Sample University 3",
		"trials w/ results posted":                  "4",
		"trials with NCI as a collaborator":         "",
		"status counts for sample university":       "ACTIVE_NOT_RECRUITING 1, COMPLETED 2",
		"phase 2 trials, incl 1/2 and 2/3":          "1, 3",
		"journal club prep: AML trials":             "2, 3, 4",
		"frail patients: AML trials":                pass,
		"most common status":                        "COMPLETED 2",
		"venetoclax trials, check the titles too":   pass,
		`"frailty in" in the title`:                 "1",
		"which year had the most trials start":      "2020 2",
		"cytarabine in completed status":            "4, 5",
		"venetoclax in recruiting status":           "1",
		"completed trials > randomized only":        "4",
		"how many combined phase 1/2 trials":        "1",
		"trials per start year, 2020 through 2021":  "2020 2, 2021 1",
		"trial starts per year":                     "2018 1, 2020 2, 2021 1, 2024 1",
		"placebo controlled trials":                 "",
		"cytarabine as the study design":            pass,
		"trials from 2020":                          pass,
		"trials with over 100 patients":             pass,
	})
}

func TestJoins(t *testing.T) {
	expect(t, "library.sql", map[string]string{
		"how many members are in Eastmere":                   "2",
		"how many members have a loan":                       "2",
		"members without any loan":                           "3",
		"average age of members with a poetry loan":          "30",
		"number of members for each town":                    "Eastmere 2, Westmere 1",
		"total fee of loans of members in Eastmere":          "7",
		"the name of the oldest member":                      "3",
		"members who do not have a loan with fee over 3":     pass,
		"the age of the oldest member for each town":         pass,
		`members whose name contains "Eastmere"`:             pass,
		"the good loans":                                     pass,
		"transfers in Eastmere":                              pass,
		"members with loans whose genre is poetry and crime": pass,
	})
}
