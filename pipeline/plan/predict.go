package plan

import (
	"fmt"

	"github.com/vmaf-pipe/vmaf-pipe/internal/model"
)

// predictor is a model with its places in a row.
type predictor struct {
	members       []*model.Model
	inputs        [][]int
	score, others int // the first member's score; the other members' and then the interval
	features, raw []float64
}

func (p *Plan) addColumn(key string) int {
	p.Keys, p.Columns, p.Width = append(p.Keys, key), append(p.Columns, p.Width), p.Width+1
	return p.Width - 1
}

func (p *Plan) addModels(models []Model) {
	for _, m := range models {
		predictor := predictor{members: m.Members()}
		for _, inputs := range m.inputs {
			var places []int
			for _, in := range inputs {
				s := &p.steps[in.wanted]
				places = append(places, s.first+s.placeOf(in.key))
			}
			predictor.inputs = append(predictor.inputs, places)
		}
		predictor.score = p.addColumn(m.Name)
		p.predictors = append(p.predictors, predictor)
	}
	for i, m := range models {
		if p.predictors[i].others = p.Width; len(m.Bootstrap) == 0 {
			continue
		}
		for member := range m.Bootstrap {
			p.addColumn(fmt.Sprintf("%s_%04d", m.Name, member+1))
		}
		for _, suffix := range model.IntervalSuffixes {
			p.addColumn(m.Name + suffix)
		}
	}
}

func (p *predictor) predict(row []float64) {
	p.raw = p.raw[:0]
	for i, member := range p.members {
		p.features = p.features[:0]
		for _, place := range p.inputs[i] {
			p.features = append(p.features, row[place])
		}
		raw := member.Raw(p.features)
		if i == 0 {
			row[p.score] = member.Finish(raw)
		} else {
			row[p.others+i-1], p.raw = member.Finish(raw), append(p.raw, raw)
		}
	}
	if len(p.raw) > 0 {
		interval := p.members[0].Interval(p.raw)
		copy(row[p.others+len(p.raw):], interval[:])
	}
}
