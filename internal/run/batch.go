package run

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"iter"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/vmaf-pipe/vmaf-pipe/decode"
	"github.com/vmaf-pipe/vmaf-pipe/internal/fault"
	"github.com/vmaf-pipe/vmaf-pipe/internal/pairs"
	"github.com/vmaf-pipe/vmaf-pipe/report"
	"github.com/vmaf-pipe/vmaf-pipe/report/table"
)

// Batch is many pairs. Fields mean what the root package's Batch says.
type Batch struct {
	Pairs iter.Seq2[pairs.Pair, error]
	// Count is their number, or 0 if they come one by one.
	Count         int
	List, Journal string
	Jobs          int
	Memory        int64
	OnRow         func(Progress)
}

// Progress tells of a row of a batch.
type Progress struct {
	Row table.Row
	// Skipped says that the row is the journal's.
	Skipped bool
	// Done counts the pairs that have ended. Total is the number of all, or 0 if they come one by one.
	Done, Total int
}

// batch is one that runs.
type batch struct {
	Batch
	session *Session
	call    Call // all but the videos
	journal *journal
	stems   map[string]bool // that logs have been named after

	mu       sync.Mutex // for the callbacks, and what follows
	rows     [][]table.Row
	done     int
	retrying bool // may help a pair that has failed
}

// ScoreBatch runs a call, which names no videos, on each pair.
func (s *Session) ScoreBatch(ctx context.Context, call Call, given Batch) (_ table.Table, err error) {
	// What would fail every pair is found before the first.
	call.list = given.List
	shared := call
	shared.Renditions = []Rendition{{}}
	p, err := s.prepare(ctx, shared, given.Journal)
	if err != nil {
		return table.Table{}, err
	}
	defer p.discard()
	m, err := s.machine(call.Device)
	if err != nil {
		return table.Table{}, err
	}
	b := &batch{Batch: given, session: s, call: call, stems: map[string]bool{}}
	if b.journal, err = openJournal(given.Journal, &call, p.request); err != nil {
		return table.Table{}, err
	}
	defer b.journal.close()
	// While some pairs are opened and surveyed, the others keep the cores or the card busy.
	b.Jobs = cmp.Or(b.Jobs, max(call.Threads/4, 2))
	if given.Jobs == 0 && m.Device != nil {
		b.Jobs = min(max(call.Threads/2, 2), 8)
	}
	b.call.Threads = min(call.Threads, divideUp(2*call.Threads, b.Jobs))
	b.call.Table, b.call.HTML, b.call.memory = "", "", newBudget(cmp.Or(b.Memory, min(4<<30, machineMemory()/2)))

	err = b.run(ctx)
	rows := slices.Concat(b.rows...)
	scores := table.New(rows)
	if err == nil && len(rows) > 0 {
		err = errors.Join(p.writeRows(rows), p.writeBatchPage(scores, m))
	}
	return scores, cmp.Or(err, b.verdict(rows))
}

// run returns what has ended the batch early.
func (b *batch) run(parent context.Context) error {
	type listed struct {
		pairs.Pair
		err error
	}
	group, ctx := errgroup.WithContext(parent)
	group.SetLimit(b.Jobs)
	// The next pair may be long in coming, and a signal must not wait for it.
	coming := make(chan listed)
	go func() {
		defer close(coming)
		for pair, err := range b.Pairs {
			select {
			case coming <- listed{pair, err}:
			case <-ctx.Done():
				return
			}
		}
	}()
	for place := 0; ; place++ {
		select {
		case next, more := <-coming:
			if more {
				call := b.callOf(next.Pair, place)
				group.Go(func() error { return b.score(ctx, place, call, next.err) })
				continue
			}
		case <-ctx.Done():
		}
		return cmp.Or(group.Wait(), context.Cause(parent))
	}
}

// callOf completes the call for the next pair.
func (b *batch) callOf(pair pairs.Pair, place int) Call {
	c, r := b.call, b.call.Renditions[0]
	for in, name := range map[*Input]string{&c.Reference: pair.Reference, &r.Input: pair.Distorted} {
		if in.Name, in.Title = name, decode.Redact(name); name == "-" {
			in.Name = "./-" // a file, not standard input
		}
	}
	stem := report.Stem(pair.Distorted)
	for b.stems[strings.ToLower(stem)] {
		stem = fmt.Sprintf("%d-%s", place+1, stem)
	}
	b.stems[strings.ToLower(stem)] = true
	r.Group, r.Logs = pair.Group, slices.Clone(r.Logs)
	for i := range r.Logs {
		r.Logs[i].Path = strings.ReplaceAll(report.Marked(r.Logs[i].Path), report.NameMark, stem)
	}
	c.Renditions = []Rendition{r}
	if tell := c.OnNotice; tell != nil {
		c.OnNotice = func(n report.Notice) {
			b.mu.Lock()
			defer b.mu.Unlock()
			if name := fault.Name(r.Title); !strings.Contains(n.Text, name) {
				n.Text = name + ": " + n.Text
			}
			tell(n)
		}
	}
	return c
}

// score enters a pair's rows. listErr is what is wrong with its line of the list, or nil. Only the journal can make it fail.
func (b *batch) score(ctx context.Context, place int, c Call, listErr error) error {
	r, results, key := c.Renditions[0], []report.Result{}, ""
	err := listErr
	if err == nil {
		key = b.journal.key(ctx, &c)
		if row, done := b.journal.find(key, &c); done {
			b.enter(place, []table.Row{row}, true, false)
			return nil
		}
		results, err = b.session.Score(ctx, c, nil)
	}
	if ctx.Err() != nil && err != nil {
		return nil
	} else if len(results) == 0 {
		results = []report.Result{{Name: r.Title, Group: r.Group, Err: err}}
	}
	rows := table.RowsOf(results)
	for i := range rows {
		rows[i].Reference = c.Reference.Title
	}
	if len(rows) == 1 {
		if err := b.journal.add(key, &c, rows[0]); err != nil {
			return err
		}
	}
	b.enter(place, rows, false, slices.ContainsFunc(results, func(r report.Result) bool {
		return r.Err != nil && !errors.Is(r.Err, fault.ErrInput) && !errors.Is(r.Err, fault.ErrGate) && !errors.Is(r.Err, fault.ErrUsage)
	}))
	return nil
}

func (b *batch) enter(place int, rows []table.Row, skipped, retrying bool) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.rows = append(b.rows, make([][]table.Row, max(place+1-len(b.rows), 0))...)
	b.rows[place], b.done, b.retrying = rows, b.done+1, b.retrying || retrying
	for _, row := range rows {
		if b.OnRow != nil {
			b.OnRow(Progress{row, skipped, b.done, b.Count})
		}
	}
}

// verdict is the error of a batch that has come to its end. It is an input's only if another try would be of no use.
func (b *batch) verdict(rows []table.Row) error {
	count := map[string]int{}
	for _, row := range rows {
		count[row.Result]++
	}
	switch {
	case len(rows) == 0:
		return fault.Input("the batch has no pair")
	case b.retrying:
		return fmt.Errorf("%d of %d videos could not be scored; another try may succeed", count[table.Failed], len(rows))
	case count[table.Failed] > 0:
		return fault.Input("%d of %d videos could not be scored", count[table.Failed], len(rows))
	case count[table.FailedGate] > 0:
		return fault.Gate(fmt.Errorf("%d of %d videos failed a gate", count[table.FailedGate], len(rows)))
	}
	return nil
}
