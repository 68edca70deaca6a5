package lint

import (
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/headroom/headroom/internal/config/decode"
	"github.com/headroom/headroom/internal/config/manifest"
	"github.com/headroom/headroom/internal/text/message"
)

// Finding is an error or a warning.
type Finding struct {
	Place   string `json:"place,omitempty"`  // file:line
	Object  string `json:"object,omitempty"` // namespace/name
	Message string `json:"message"`

	Runs bool `json:"-"` // it is an error, yet the server loads the policy
}

// Text returns the finding without its place.
func (f Finding) Text() string { return joinParts(f.Object, f.Message) }

// Line returns the finding as a compiler would write it. The label may be empty.
func (f Finding) Line(label string) string { return joinParts(f.Place, label, f.Text()) }

func joinParts(parts ...string) string {
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), ": ")
}

// Report is what Check found.
type Report struct {
	Triggers  int       `json:"triggers"`
	Overrides int       `json:"overrides"`
	Errors    []Finding `json:"errors"`
	Warnings  []Finding `json:"warnings"`

	Valid  []*manifest.Trigger `json:"-"` // those that the server loads
	places []string
}

// Check looks at every headroom trigger and override in files, and at the objects that have the triggers.
func Check(files []*manifest.File, platform *decode.Platform, now time.Time) Report {
	r := Report{Errors: []Finding{}, Warnings: []Finding{}}
	_, err := manifest.Overrides(files, now)
	r.Fail(err)
	var ours []manifest.Found
	for _, f := range files {
		for _, o := range f.Overrides {
			r.checkOverride(o, now)
		}
		for _, o := range f.Objects {
			triggers := o.Compile(platform)
			if len(triggers) > 0 {
				ours = append(ours, o)
			}
			if len(triggers) > 0 || len(o.Spec.Triggers) == 0 && o.MentionsScaler() {
				r.checkObject(o)
			}
			for _, t := range triggers {
				r.checkTrigger(o, t, platform, now)
			}
		}
	}
	r.checkTargets(ours, files)
	return r
}

func (r *Report) checkOverride(o manifest.FoundOverride, now time.Time) {
	r.Overrides++
	if o.LimitsAllUnasked() {
		r.reject(o.Place, o.Key(), message.New("override.selectsNothing").At("spec"))
	}
	if !now.Before(o.Until) {
		r.warn(o.Place, o.Key(), message.New("lint.overrideEnded", o.Until))
	}
}

func (r *Report) checkTrigger(o manifest.Found, t *manifest.Trigger, platform *decode.Platform, now time.Time) {
	if r.Triggers++; t.Policy == nil {
		for line := range strings.SplitSeq(t.Err.Error(), "\n") {
			r.Errors = append(r.Errors, Finding{Place: o.Place, Object: o.Key(), Message: strings.TrimPrefix(line, o.Key()+": ")})
		}
		return
	}
	r.Valid, r.places = append(r.Valid, t), append(r.places, o.Place)
	r.CheckQueries(o.Place, o.Key(), platform.QueriesOf(o.Owner(), t.Spec().Metadata))
	r.checkKEDAKeys(o, t, now)
	for _, pitfall := range Pitfalls(t, now) {
		r.warn(o.Place, o.Key(), pitfall)
	}
}

// CheckCounts adds the warnings that need to know what runs now. There is a count, or nil, for each of Valid.
func (r *Report) CheckCounts(counts []*int) {
	for i, t := range r.Valid {
		if most := t.Observe(time.Time{}).HPA.Max; counts[i] != nil && *counts[i] > most && (i == 0 || t.Object != r.Valid[i-1].Object) {
			r.warn(r.places[i], t.Object.Key(), message.New("lint.cutsAtOnce", most, *counts[i]))
		}
	}
}

// Fail adds each line of an error, which names its own place. The error may be nil.
func (r *Report) Fail(err error) {
	if err == nil {
		return
	}
	for line := range strings.SplitSeq(err.Error(), "\n") {
		r.Errors = append(r.Errors, Finding{Message: line})
	}
}

// Err returns the errors as one, or nil.
func (r *Report) Err() error {
	errs := make([]error, len(r.Errors))
	for i, f := range r.Errors {
		errs[i] = errors.New(f.Line(""))
	}
	return errors.Join(errs...)
}

func (r *Report) warn(place, object string, m message.Message) {
	r.Warnings = append(r.Warnings, Finding{Place: place, Object: object, Message: m.String()})
}

// reject adds an error that does not keep the server from loading the policy.
func (r *Report) reject(place, object string, m message.Message) {
	r.Errors = append(r.Errors, Finding{place, object, m.String(), true})
}
