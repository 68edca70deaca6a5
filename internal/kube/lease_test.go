package kube

import (
	"context"
	"log/slog"
	"net/http"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/headroom/headroom/internal/engine/leader"
)

// aLook is the longest time between two of a standby's requests.
const aLook = 2200 * time.Millisecond

type candidate struct {
	*Lease
	*link
	logged strings.Builder // read it after stop
	stop   func()
}

// join starts a candidate, once prepare has given its link any fault.
func join(t *testing.T, server *apiServer, address string, prepare ...func(*link)) *candidate {
	link, config := server.link()
	for _, f := range prepare {
		f(link)
	}
	c := &candidate{link: link}
	var err error
	if c.Lease, err = NewLease(config, "ns", "headroom", slog.New(slog.NewTextHandler(&c.logged, nil))); err != nil {
		t.Fatal(err)
	}
	ctx, cancel := context.WithCancel(t.Context())
	var running sync.WaitGroup
	running.Go(func() {
		if err := c.Run(ctx, address); err != nil {
			t.Error(err)
		}
	})
	c.stop = func() { cancel(); running.Wait() }
	t.Cleanup(c.stop)
	synctest.Wait()
	return c
}

// after lets time pass on synctest's clock, and checks a candidate's view.
func (c *candidate) after(t *testing.T, d time.Duration, want leader.View) {
	t.Helper()
	time.Sleep(d)
	synctest.Wait()
	if got := c.View(); got != want {
		t.Errorf("the view is %+v, want %+v", got, want)
	}
}

func TestALeaderThatStopsReleasesTheLease(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		server := new(apiServer)
		a, b := join(t, server, "[fd00::1]:9090"), join(t, server, "b:9090")
		a.after(t, time.Minute, leader.View{Term: 1})
		b.after(t, 0, leader.View{Leader: "[fd00::1]:9090"})
		a.stop()
		a.after(t, 0, leader.View{})
		b.after(t, aLook, leader.View{Term: 1})
	})
}

func TestALeaderThatIsCutOffStepsDownBeforeAnotherLeads(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		server := new(apiServer)
		a, b := join(t, server, "a:9090"), join(t, server, "b:9090")
		a.fail(silence)
		a.after(t, cutOffAfter+time.Second, leader.View{Term: 1, CutOff: true})
		a.after(t, renewDeadline-cutOffAfter-time.Second, leader.View{CutOff: true})
		b.after(t, leaseDuration-renewDeadline-time.Second, leader.View{Leader: "a:9090"})
		b.after(t, time.Second+aLook, leader.View{Term: 1})

		a.fail(0)
		a.after(t, leaseTimeout+aLook, leader.View{Leader: "b:9090"})
		a.fail(http.StatusServiceUnavailable)
		a.after(t, cutOffAfter+time.Second, leader.View{Leader: "b:9090", CutOff: true})
		a.fail(0)
		b.stop()
		a.after(t, aLook, leader.View{Term: 2})
	})
}

func TestARenewalAfterTheDeadlineStartsANewTerm(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		a := join(t, new(apiServer), "a:9090")
		a.fail(http.StatusServiceUnavailable)
		a.after(t, renewDeadline, leader.View{CutOff: true})
		a.fail(0)
		a.after(t, aLook, leader.View{Term: 2})
	})
}

func TestADeposedLeaderDoesNotReleaseItsSuccessorsLease(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		server := new(apiServer)
		a, b := join(t, server, "a:9090"), join(t, server, "b:9090")
		a.fail(silence)
		b.after(t, leaseDuration+aLook, leader.View{Term: 1})
		a.fail(0)
		a.stop()
		join(t, server, "c:9090").after(t, 0, leader.View{Leader: "b:9090"})
	})
}

func TestARestartedReplicaDoesNotFollowItself(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		server := new(apiServer)
		killed := join(t, server, "a:9090")
		killed.fail(silence)
		again := join(t, server, "a:9090")
		again.after(t, leaseDuration-time.Second, leader.View{})
		again.after(t, time.Second+aLook, leader.View{Term: 1})
	})
}

func TestWithNoRightsThereIsNoElectionUntilTheyCome(t *testing.T) {
	for name, fault := range map[string]func(*link){
		"no rights":    func(l *link) { l.fail(http.StatusForbidden) },
		"only get":     func(l *link) { l.fail(http.StatusForbidden, http.MethodPost, http.MethodPut) },
		"no namespace": func(l *link) { l.fail(http.StatusNotFound, http.MethodPost) },
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				server := new(apiServer)
				a, b := join(t, server, "a:9090", fault), join(t, server, "b:9090", fault)
				for range 60 {
					a.after(t, time.Second, leader.View{Disabled: true})
				}
				a.fail(0)
				a.after(t, refusedPause+aLook, leader.View{Term: 1})
				b.fail(0)
				b.after(t, refusedPause+aLook, leader.View{Leader: "a:9090"})
				a.stop()
				if log := a.logged.String(); strings.Count(log, "no leader election") != 1 || !strings.Contains(log, "election is on") {
					t.Errorf("logged:\n%s", log)
				}
			})
		})
	}
}

func TestABriefRefusalDoesNotEndTheElection(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		server := new(apiServer)
		a, b := join(t, server, "a:9090"), join(t, server, "b:9090")
		b.after(t, 2*aLook, leader.View{Leader: "a:9090"})
		a.fail(http.StatusForbidden)
		b.fail(http.StatusForbidden)
		a.after(t, 5*time.Second, leader.View{Term: 1})
		b.after(t, 0, leader.View{Leader: "a:9090"})
		a.after(t, refusalGrace, leader.View{Disabled: true})
	})
}
