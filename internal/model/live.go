package model

import (
	"context"

	"github.com/subtend/subtend/internal/engine"
	"github.com/subtend/subtend/learn"
	"github.com/subtend/subtend/nd"
)

// A Live model learns its user from the recordings that it answers. It is for one goroutine.
type Live struct {
	current *Model
	adapter *engine.Adapter
	waiting int // recordings that the adapter has, and the current model has not
}

// What has been seen is taken in when it would add this share to what the model holds: at once while that is little.
const growthBeforeUpdate = 1.0 / 16

// Live starts from what the model knows already. The model itself does not change.
func (m *Model) Live(ctx context.Context) (*Live, error) {
	if m.fitted == nil {
		return nil, errEmpty
	}
	if !m.fitted.Adapts() {
		return nil, engine.ErrCannotAdapt
	}
	adapter, err := m.fitted.NewAdapter(ctx, nil, learn.Labels{})
	if err != nil {
		return nil, err
	}
	return &Live{current: new(*m), adapter: adapter}, nil
}

// Predict answers from the earlier recordings, and then learns from this one, unless it is unknown.
func (l *Live) Predict(ctx context.Context, recording nd.Array) (Prediction, error) {
	q, err := l.current.queryOf(ctx, recording)
	if err != nil {
		return Prediction{}, err
	}
	return l.Decide(ctx, q)
}

// Try answers as Predict would, and learns nothing.
func (l *Live) Try(ctx context.Context, recording nd.Array) (Prediction, error) {
	p, _, err := l.Ask(ctx, recording)
	return p, err
}

// Ask is Try, and also gives the recording as it was prepared, for Learn.
func (l *Live) Ask(ctx context.Context, recording nd.Array) (Prediction, Query, error) {
	q, err := l.current.queryOf(ctx, recording)
	if err != nil {
		return Prediction{}, q, err
	}
	p, err := l.answer(ctx, q)
	return p, q, err
}

func (l *Live) answer(ctx context.Context, q Query) (Prediction, error) {
	if err := l.catchUp(ctx); err != nil {
		return Prediction{}, err
	}
	predictions, err := l.current.Decide(ctx, []Query{q})
	if err != nil {
		return Prediction{}, err
	}
	return predictions[0], nil
}

// Learn takes in a recording that has been answered, and was not unknown.
func (l *Live) Learn(ctx context.Context, q Query) error {
	l.waiting++
	return l.adapter.Observe(ctx, []engine.Recording{q.Recording})
}

// catchUp takes in what has been seen, if that is enough.
func (l *Live) catchUp(ctx context.Context) (err error) {
	if _, held := l.current.fitted.Own(); float64(l.waiting) > growthBeforeUpdate*float64(held) {
		_, err = l.Model(ctx)
	}
	return err
}

// Decide is Predict for a recording that has been prepared.
func (l *Live) Decide(ctx context.Context, q Query) (Prediction, error) {
	p, err := l.answer(ctx, q)
	if err != nil || p.Unknown {
		return p, err
	}
	return p, l.Learn(ctx, q)
}

// Model returns a model with all that has been learned so far.
func (l *Live) Model(ctx context.Context) (*Model, error) {
	if l.waiting == 0 {
		return l.current, nil
	}
	fitted, err := l.adapter.Fitted(ctx)
	if err != nil {
		return nil, err
	}
	next := *l.current
	next.fitted = fitted
	l.current, l.waiting = &next, 0
	return l.current, nil
}
