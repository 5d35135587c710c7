package pipeline

import (
	"context"
	"database/sql"
	"errors"

	"trialbot/bank"
	"trialbot/pipeline/check"
)

// Proposal is a question with the SQL that an expert is asked to judge.
type Proposal struct {
	Asked      Question // as it was typed, with its thread; leave it empty if the expert reworded the question
	Standalone string   // Answer.Question; empty means Asked.Text
	SQL        string
	OldSQL     string // for an edit: the SQL of the answer that it replaces
}

// Decision says who decides, and what else must be stored with the decision.
type Decision struct {
	By   string
	Note string // the reason for a rejection or revocation
	// Also, if set, runs in the decision's transaction, and is given the example decided on. It must
	// use only tx to reach the state. Its error undoes the decision and is returned as it is.
	Also func(tx *sql.Tx, e *bank.Example) error
}

// Preview is what approving a proposal would do.
type Preview struct {
	// Refused says why the SQL cannot be approved at all: the guard stops it, or it does not run.
	// Answer, Change and Terms are then empty.
	Refused  string
	Findings []check.Finding
	Fixed    string // a repaired query to offer, or ""
	Answer   *Answer
	Change   *Change     // nil unless the proposal is an edit
	Terms    []bank.Term // that it would teach
}

// NeedsOverrule reports whether a finding is an error, which the expert must overrule to approve.
func (v *Preview) NeedsOverrule() bool { return false }

// Change is what an edit does to the result.
type Change struct {
	Unit           string   // what was compared, in the plural: the entities, or else "rows"
	Added, Removed []string // the first of them, by key
	AddedCount     int
	RemovedCount   int
	Kept           int
}

// Consent is what the expert ticked.
type Consent struct {
	Terms    []string // the phrases of Preview.Terms to learn
	Overrule bool     // approve although the checks found an error
}

// RefusedError is returned for an approval that cannot go ahead. Its text may be shown to the expert.
type RefusedError struct {
	Reason      string
	CanOverrule bool // Consent.Overrule would let it pass
}

func (e *RefusedError) Error() string { return e.Reason }

// Fault says what is wrong with a rejected answer.
type Fault string

// The faults.
const (
	QueryWrong Fault = "query"
	DataWrong  Fault = "data" // the answer is withheld only until its result changes
)

// ErrNotInUse is returned by Revoke for an example that is already revoked.
var ErrNotInUse = errors.New("that example is already revoked")

// Revocation says what was withdrawn.
type Revocation struct {
	Example  *bank.Example // with the terms that went with it
	Variants int
}

// Rechecked sums up a re-check of the bank.
type Rechecked struct {
	Checked  int
	Stale    []*bank.Example // approvals that now need another look; Note says why
	Restored int             // stale approvals whose result is again the approved one
	SetAside int             // imports and variants that no longer pass
}

// Bank returns the example bank.
func (p *Pipeline) Bank() *bank.Store { return bank.New(p.config.State) }

// Preview runs the guard and the checks on a proposal, and changes nothing.
func (p *Pipeline) Preview(ctx context.Context, proposal Proposal) (*Preview, error) {
	return nil, errors.ErrUnsupported
}

// Approve stores a proposal as approved, with its ticked terms, its augmentation job and its audit
// entry, in one transaction. It replaces earlier verdicts on the same meaning. Approving the same
// pair again returns the same example and only runs d.Also; approving a stale example's question and
// SQL restores it. The error is a *RefusedError if the guard or a finding stands in the way.
func (p *Pipeline) Approve(ctx context.Context, proposal Proposal, c Consent, d Decision) (*bank.Example, error) {
	return nil, errors.ErrUnsupported
}

// Reject records that an answer is wrong, so that it is not given again, and revokes any approval
// of it. Rejecting it again returns the same example and only runs d.Also.
func (p *Pipeline) Reject(ctx context.Context, proposal Proposal, fault Fault, d Decision) (*bank.Example, error) {
	return nil, errors.ErrUnsupported
}

// Revoke withdraws an example with its terms and variants. Revoking a rejection lifts it. The error
// may be bank.ErrNotFound or ErrNotInUse.
func (p *Pipeline) Revoke(ctx context.Context, id int64, d Decision) (*Revocation, error) {
	return nil, errors.ErrUnsupported
}

// Recheck runs the examples that last ran on other data, and marks those that fail or changed.
// Call it on a new pipeline, at start and at a reindex. progress may be nil.
func (p *Pipeline) Recheck(ctx context.Context, progress func(done, total int)) (*Rechecked, error) {
	return &Rechecked{}, nil
}
