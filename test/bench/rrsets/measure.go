package main

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/miekg/dns"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	dnsv1 "github.com/postern-operator/postern/api/dns/v1alpha2"
	"github.com/postern-operator/postern/test/lab/await"
	"github.com/postern-operator/postern/test/lab/pdns"
	"github.com/postern-operator/postern/test/lab/process"
)

// arrival is when the RRsets are created: before the operator starts, or one by one while it runs.
type arrival string

const (
	before arrival = "before"
	live   arrival = "live"
)

type result struct {
	operator         string
	size             int
	arrival          arrival
	took, floor      time.Duration
	requests, writes int64
}

// measureSize takes turns between the floor and the first operator, so that both meet the same load on a shared machine.
// Any other operator is slow enough to average that out, and runs once.
func measureSize(ctx context.Context, size, samples int, operators []operator, timeout time.Duration) (results []result, err error) {
	for _, arrival := range []arrival{before, live} {
		runs := make([][]result, len(operators))
		for sample := range samples {
			floor, err := measure(ctx, result{operator: "the floor", size: size, arrival: arrival}, timeout, floorOf)
			if err != nil {
				return results, err
			}
			for i, o := range operators {
				if i > 0 && sample > 0 {
					break
				}
				run, err := measure(ctx, result{operator: o.name, size: size, arrival: arrival, floor: floor.took}, timeout, o.operate)
				if err != nil {
					return results, err
				}
				runs[i] = append(runs[i], run)
			}
		}
		for _, each := range runs {
			results = append(results, median(each))
		}
	}
	return results, nil
}

// measure fills r in. Each measurement gets a new API server, so that none pays for another's leftovers.
func measure(ctx context.Context, r result, timeout time.Duration, run func(context.Context, *stage, *result) error) (result, error) {
	what := fmt.Sprintf("%s with %d, created %s", r.operator, r.size, r.arrival)
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	s, err := newStage(ctx, r.size)
	if err != nil {
		return r, err
	}
	defer s.cluster.Stop()
	if err := run(ctx, s, &r); err != nil {
		return r, fmt.Errorf("measuring %s: %w", what, err)
	}
	fmt.Fprintf(os.Stderr, "Measured %s: %.1f s\n", what, r.took.Seconds())
	return r, nil
}

func (r result) ratio() float64 { return r.took.Seconds() / r.floor.Seconds() }

// median compares each run with the floor just before it, since a shared machine's speed drifts within a minute.
func median(runs []result) result {
	slices.SortFunc(runs, func(a, b result) int { return cmp.Compare(a.ratio(), b.ratio()) })
	return runs[len(runs)/2]
}

// timed runs work and, if they are to arrive live, creates the RRsets first. The clock stops when all have succeeded.
func (s *stage) timed(ctx context.Context, arrival arrival, work func() error) (time.Duration, error) {
	if arrival == before {
		if err := s.createRRsets(ctx, connections); err != nil {
			return 0, err
		}
	}
	succeeded, err := s.watch(ctx)
	if err != nil {
		return 0, err
	}
	start := time.Now()
	if arrival == live {
		if err := s.createRRsets(ctx, 1); err != nil {
			return 0, err
		}
	}
	if err := work(); err != nil {
		return 0, err
	}
	err = succeeded()
	return time.Since(start), err
}

// floorOf makes the least that any operator must write to each RRset: a finalizer, and then a status.
func floorOf(ctx context.Context, s *stage, r *result) (err error) {
	finalizer := fmt.Appendf(nil, `{"metadata":{"finalizers":[%q]}}`, dnsv1.Finalizer)
	now := time.Now().UTC().Format(time.RFC3339)
	status := fmt.Appendf(nil, `{"status":{"syncStatus":"Succeeded","observedGeneration":1,"dnsEntryName":"host.%s.","lastUpdateTime":%[2]q,
		"conditions":[{"type":"Available","status":"True","reason":"Succeeded","message":"","lastTransitionTime":%[2]q}]}}`, zoneName, now)
	r.took, err = s.timed(ctx, r.arrival, func() error {
		return s.forEach(ctx, connections, func(ctx context.Context, set *dnsv1.RRset) error {
			if err := s.client.Patch(ctx, set, client.RawPatch(types.MergePatchType, finalizer)); err != nil {
				return err
			}
			return s.client.Status().Patch(ctx, set, client.RawPatch(types.MergePatchType, status))
		})
	})
	return err
}

func (o operator) operate(ctx context.Context, s *stage, r *result) error {
	server, err := pdns.Start(ctx, pdns.Options{})
	if err != nil {
		return err
	}
	defer server.Stop()
	proxy := server.Proxy(http.DefaultTransport)
	defer proxy.Close()

	log := filepath.Join(filepath.Dir(s.cluster.Kubeconfig), "operator.log")
	var running *process.Process
	start := func() (err error) {
		running, err = process.Start(process.Spec{
			Path: o.path, Args: append([]string{"--metrics-bind-address=0", "--health-probe-bind-address=0"}, o.args...), Log: log,
			Env: []string{"KUBECONFIG=" + s.cluster.Kubeconfig, "PDNS_API_URL=" + proxy.URL, "PDNS_API_KEY=" + server.APIKey},
		})
		return err
	}
	defer func() {
		if running != nil {
			running.Kill()
		}
	}()
	if err := s.client.Create(ctx, s.zone); err != nil {
		return err
	}
	work := start
	if r.arrival == live {
		if err := start(); err != nil {
			return err
		}
		if err := running.WaitReady(ctx, s.zoneSucceeded); err != nil {
			return err
		}
		work = func() error { return nil }
	}
	if r.took, err = s.timed(ctx, r.arrival, work); err != nil {
		return fmt.Errorf("%w\nthe operator's log ends:\n%s", err, process.Tail(log, 10))
	}
	r.requests = proxy.Reads.Load() + proxy.Writes.Load()
	if r.writes, err = s.writes(ctx); err != nil {
		return err
	}
	return s.verify(ctx, server)
}

// verify makes sure that Succeeded was true, by asking for every name.
func (s *stage) verify(ctx context.Context, server *pdns.Server) error {
	return s.forEach(ctx, 1, func(ctx context.Context, set *dnsv1.RRset) error {
		return await.Success(ctx, time.Second, func(ctx context.Context) error {
			reply, err := server.Query(ctx, set.Spec.FQDN(), dns.TypeA)
			if err == nil && (len(reply.Answer) != 1 || dns.Field(reply.Answer[0], 1) != set.Spec.Records[0]) {
				return fmt.Errorf("%s has succeeded, but PowerDNS answers %v", set.Spec.FQDN(), reply.Answer)
			}
			return err
		})
	})
}
