package pipeline

import (
	"github.com/vmaf-pipe/vmaf-pipe/pipeline/plan"
)

// residualWorker runs the host residual, for one goroutine. The zero value is ready.
type residualWorker struct {
	residual plan.Residual
	rows     []float64
}

// run gives an item its row.
func (w *residualWorker) run(p *plan.Plan, it *item, results [][]byte) error {
	if w.residual == nil {
		w.residual = p.NewResidual()
	}
	// Rows go to the consumer, and so cannot be reused. Many are allocated at a time.
	if w.rows == nil || len(w.rows) < p.Width {
		w.rows = make([]float64, 64*p.Width)
	}
	it.Row, w.rows = w.rows[:p.Width:p.Width], w.rows[p.Width:]
	return w.residual(it.Index, it.sampled, results, it.Row)
}
