package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"time"

	"golang.org/x/time/rate"
)

// pace spaces events out: to the replica's own limit, and to headroom's permitted rate if that is lower.
type pace struct {
	limiter *rate.Limiter
	own     float64 // events per second
}

func newPace(eventsPerSecond float64) *pace {
	// A burst of 2 lets a late event be made up for, so that jitter does not lower the rate.
	return &pace{limiter: rate.NewLimiter(rate.Limit(eventsPerSecond), 2), own: eventsPerSecond}
}

// wait reports true when the next event may start, and false once ctx has ended.
func (p *pace) wait(ctx context.Context) bool {
	// Not limiter.Wait: that would sleep out a rate of 0, or nearly 0, long after it has been raised.
	for ctx.Err() == nil {
		if p.limiter.Allow() {
			return true
		}
		seconds := (1 - p.limiter.Tokens()) / float64(p.limiter.Limit())
		sleep(ctx, time.Duration(min(seconds, 1)*float64(time.Second)))
	}
	return false
}

// obey follows the permitted rate until ctx ends. While headroom does not answer, the last rate
// stays: a scaler that is down is no reason to press harder on the database.
func (p *pace) obey(ctx context.Context, url string) {
	for ctx.Err() == nil {
		permit, err := fetchPermit(ctx, url)
		if err != nil {
			slog.Warn("keeping the last rate", "eventsPerSecond", p.limiter.Limit(), "error", err)
			sleep(ctx, 5*time.Second)
			continue
		}
		p.limiter.SetLimit(rate.Limit(min(p.own, *permit.PerReplica)))
		sleep(ctx, time.Duration(max(1, permit.ValidForSeconds/2)*float64(time.Second)))
	}
}

type permit struct {
	PerReplica      *float64 `json:"perReplica"`
	ValidForSeconds float64  `json:"validForSeconds"`
}

func fetchPermit(ctx context.Context, url string) (permit, error) {
	ctx, cancel := context.WithTimeout(ctx, 5*time.Second)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, url, nil)
	if err != nil {
		return permit{}, err
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return permit{}, err
	}
	defer func() { _ = response.Body.Close() }()
	if response.StatusCode != http.StatusOK {
		return permit{}, fmt.Errorf("headroom answered %s", response.Status)
	}
	var p permit
	if err := json.NewDecoder(response.Body).Decode(&p); err != nil {
		return permit{}, err
	}
	if p.PerReplica == nil {
		return permit{}, errors.New("the answer has no perReplica; -permitted-rate must name headroom's /v1/permitted-rate/NAMESPACE/NAME")
	}
	return p, nil
}

func sleep(ctx context.Context, d time.Duration) {
	select {
	case <-ctx.Done():
	case <-time.After(d):
	}
}
