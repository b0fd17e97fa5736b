package board

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/rankcast/rankcast/rank/internal/fault"
	"github.com/rankcast/rankcast/rank/internal/input"
	"github.com/rankcast/rankcast/rank/internal/window"
	"github.com/rankcast/rankcast/rank/store"
)

// A WindowSpec is a window as an admin writes it.
type WindowSpec struct {
	Name  string `json:"name"`
	Title string `json:"title,omitzero"` // what pages call the window

	Every string       `json:"every,omitzero"`
	Carry input.Number `json:"carry,omitzero"`
	Grace *input.Delay `json:"grace,omitzero"`
	Keep  *int         `json:"keep,omitzero"`

	Last *input.Duration `json:"last,omitzero"`
	Step *input.Duration `json:"step,omitzero"`

	Decay input.Number    `json:"decay,omitzero"`
	Per   *input.Duration `json:"per,omitzero"`

	Sum     string         `json:"sum,omitzero"`
	Weights []input.Number `json:"weights,omitzero"`
	Periods *int           `json:"periods,omitzero"`

	// Features has the settings that features add, each as JSON under its name.
	Features map[string]jsontext.Value `json:",embed"`
}

const (
	maxKeep    = 10_000
	maxSteps   = 1440
	maxWeights = 366
	day        = 24 * time.Hour
)

func (b *Board) compileWindows() error {
	for _, spec := range b.Settings.Windows {
		if err := input.CheckName("a window's name", spec.Name); err != nil {
			return err
		}
		if existing, _ := b.Window(spec.Name); existing != nil {
			return fault.Invalid.New("windows has %q twice", spec.Name)
		}
		b.Windows = append(b.Windows, &Window{WindowSpec: spec, ID: b.WindowIDs[spec.Name], Board: b})
	}
	// Sums are compiled last, because they depend on other windows.
	for _, sums := range []bool{false, true} {
		for _, w := range b.Windows {
			if sums != (w.Sum != "") {
				continue
			}
			if err := cmp.Or(w.compile(), w.checkCounting()); err != nil {
				return within(err, "window %q", w.Name)
			}
			w.rows, w.tallies = w.rowTable(), store.Table{Name: Slot{Window: w}.name(wholeTallies)}
		}
	}
	return nil
}

func (w *Window) compile() error {
	fixed, sliding, decaying, summed := w.Every != "", w.Last != nil, w.Decay != "", w.Sum != ""
	kinds := slices.DeleteFunc([]bool{fixed, sliding, decaying, summed}, func(is bool) bool { return !is })
	err := cmp.Or(
		input.CheckText("title", w.Title, maxTitle),
		refuse(len(kinds) > 1, "give only one of every, last, decay and sum: each is a different kind of window"),
		refuse(!fixed && (w.Carry != "" || w.Grace != nil || w.Keep != nil), "carry, grace and keep are about periods, so they need every"),
		refuse(!sliding && w.Step != nil, "step needs last"),
		refuse(decaying != (w.Per != nil), `decay and per go together, as in "decay":0.9,"per":"24h"`),
		refuse(!summed && (w.Weights != nil || w.Periods != nil), "weights and periods need sum"),
		refuse((w.Carry != "" || decaying || summed) && (w.Board.Operator != Add || len(w.Board.Tiebreak) > 0),
			"carry, decay and sum need operator add and no tiebreak, as only points that add up can be scaled"),
	)
	switch {
	case err != nil:
		return err
	case fixed:
		return w.compileFixed()
	case sliding:
		return w.compileSliding()
	case summed:
		return w.compileSum()
	case decaying:
		w.Kind = Decaying
		w.DecayRate, err = window.NewDecay(w.Decay, w.Per.Duration)
	}
	return err
}

func (w *Window) compileFixed() (err error) {
	w.Kind, w.every = Fixed, w.Every
	var length input.Duration
	if length.UnmarshalText([]byte(w.Every)) == nil {
		w.every = length.String()
	}
	if w.Calendar, err = window.NewCalendar(w.Every, w.Board.Zone); err != nil {
		return err
	}
	if w.Keep != nil {
		err = input.CheckRange("keep", *w.Keep, 1, maxKeep)
	}
	if err != nil || w.Carry == "" {
		return err
	}
	if w.CarryFactor, err = window.ParseFactor("carry", w.Carry); w.CarryFactor > 0 {
		w.Kind = Carried
	}
	return cmp.Or(err, refuse(w.CarryFactor < 0 || w.CarryFactor > window.One, "carry is a share, from 0 to 1, not %.64s", w.Carry))
}

func (w *Window) compileSliding() (err error) {
	last := w.Last.Duration
	step := defaultStep(last)
	if w.Step != nil {
		step = w.Step.Duration
	}
	w.Kind, w.Steps, w.every = Sliding, int(last/step), step.String()
	if err = cmp.Or(
		refuse(step%time.Second != 0, "step must be whole seconds"),
		refuse(last%step != 0, "last must be a whole number of steps of %s", step),
		refuse(w.Steps > maxSteps, "last is %d steps of %s, and the limit is %d; give a longer step", w.Steps, step, maxSteps),
	); err != nil {
		return err
	}
	// Steps of an hour or a day follow the board's time zone.
	w.Calendar, err = window.NewCalendar(cmp.Or(map[time.Duration]string{time.Hour: "hour", day: "day"}[step], w.every), w.Board.Zone)
	return err
}

// defaultStep returns the step of a sliding window whose spec has none.
func defaultStep(last time.Duration) time.Duration {
	switch {
	case last > maxSteps*time.Hour:
		return day
	case last > maxSteps*time.Minute:
		return time.Hour
	case last > time.Minute && last%time.Minute == 0:
		return time.Minute
	default:
		return time.Second
	}
}

func (w *Window) compileSum() (err error) {
	w.Kind = Summed
	w.Source, _ = w.Board.Window(w.Sum)
	count := len(w.Weights)
	if w.Periods != nil {
		count = *w.Periods
	}
	if w.Source == nil || !w.Source.HasPeriods() {
		return fault.Invalid.New("sum must name another window of this board that has every, not %.70q", w.Sum)
	}
	if err = cmp.Or(
		refuse(w.Source.Kind == Carried, "a sum of %q would count its carried points again in each period", w.Sum),
		refuse((w.Weights == nil) == (w.Periods == nil), "sum needs one of weights and periods"),
		input.CheckRange("the number of periods", count, 1, maxWeights),
		refuse(w.Source.Keep != nil && *w.Source.Keep <= count, "%q must keep at least %d periods: the %d summed and the open one", w.Sum, count+1, count),
	); err != nil {
		return err
	}
	w.Calendar, w.Factors = w.Source.Calendar, slices.Repeat([]window.Factor{window.One}, count)
	for i, weight := range w.Weights {
		if w.Factors[i], err = window.ParseFactor(fmt.Sprintf("weights.%d", i), weight); err != nil {
			return err
		}
	}
	for _, factor := range w.Factors {
		w.TotalWeight += max(factor, -factor)
	}
	w.Source.Sums = append(w.Source.Sums, w)
	return nil
}
