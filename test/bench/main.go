// Command bench measures Postern against its targets, and prints one table. docs/performance.md gives the method.
// A missed target is reported, and is not an error: this is a benchmark, not a test.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"runtime"
	"slices"
	"strings"
	"sync"
	"syscall"
	"time"

	"github.com/go-logr/logr"
	"github.com/spf13/pflag"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/postern-operator/postern/test/lab/programs"
)

// bench holds the settings that benchmarks share.
type bench struct {
	bin     string
	dir     string
	verbose bool

	samples, fleet, largeFleet, members, records int
	resync                                       time.Duration
	speed                                        float64
}

type benchmark struct {
	name string
	// waits is true of one that spends its time on a cloud's delays, and so can run beside another that does.
	waits bool
	run   func(*bench, context.Context) ([]row, error)
}

var benchmarks = []benchmark{
	{"connect", false, (*bench).connect},
	{"delays", true, (*bench).delays},
	{"calls", false, (*bench).calls},
	{"rest", false, (*bench).rest},
	{"checks", false, (*bench).checks},
	{"memory", true, (*bench).memory},
	{"limits", true, (*bench).limits},
	{"scale", false, (*bench).scale},
	{"router", false, (*bench).router},
	{"joining", false, (*bench).joining},
	{"rrsets", false, (*bench).rrsets},
}

func main() {
	var b bench
	pflag.IntVar(&b.samples, "samples", 5, "clusters on each platform, for connect")
	pflag.IntVar(&b.fleet, "fleet", 100, "clusters, for rest, checks, limits and scale")
	pflag.IntVar(&b.largeFleet, "large-fleet", 1000, "clusters in the larger fleet of scale")
	pflag.IntVar(&b.members, "members", 1000, "members of a shared router, for router and joining")
	pflag.IntVar(&b.records, "rrsets", 1000, "RRsets, for rrsets, which then tries ten times as many")
	pflag.DurationVar(&b.resync, "resync", 10*time.Second, "the operators' --resync-period, for rest and memory")
	pflag.Float64Var(&b.speed, "speed", 1, "run the cloud's delays and rate limits this many times faster; Postern's own waits stay as they are")
	pflag.StringVar(&b.bin, "bin", "", "directory of the operators' binaries; by default the checkout's are built")
	pflag.StringVar(&b.dir, "dir", "", "directory in which to keep the logs")
	pflag.BoolVarP(&b.verbose, "verbose", "v", false, "list the calls and requests behind each figure, and serve profiles")
	timeout := pflag.Duration("timeout", 40*time.Minute, "limit for each benchmark; scale can take over 20 minutes on two cores")
	pflag.Usage = func() {
		fmt.Fprintf(os.Stderr, "Usage: bench [flags] [%s]...\n%s", strings.Join(names(), "|"), pflag.CommandLine.FlagUsages())
	}
	pflag.Parse()
	log.SetLogger(logr.Discard())

	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err := b.run(ctx, pflag.Args(), *timeout)
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func names() []string {
	var all []string
	for _, each := range benchmarks {
		all = append(all, each.name)
	}
	return all
}

func (b *bench) run(ctx context.Context, chosen []string, timeout time.Duration) error {
	for _, name := range chosen {
		if !slices.Contains(names(), name) {
			return fmt.Errorf("there is no benchmark %q: choose from %s", name, strings.Join(names(), ", "))
		}
	}
	if min(b.samples, b.fleet, b.largeFleet, b.members, b.records) < 1 || b.speed <= 0 || b.resync < time.Second {
		return errors.New("sizes and --speed must be above zero, and --resync at least 1s")
	}
	cleanUp, err := b.prepare(ctx)
	if err != nil {
		return err
	}
	defer cleanUp()

	rows, problems := make([][]row, len(benchmarks)), make([]error, len(benchmarks))
	measure := func(i int) {
		if len(chosen) > 0 && !slices.Contains(chosen, benchmarks[i].name) || ctx.Err() != nil {
			return
		}
		ctx, cancel := context.WithTimeout(ctx, timeout)
		defer cancel()
		fmt.Fprintf(os.Stderr, "Measuring %s, at a load average of %s\n", benchmarks[i].name, loadAverage())
		if rows[i], problems[i] = benchmarks[i].run(b, ctx); problems[i] != nil {
			problems[i] = fmt.Errorf("%s: %w", benchmarks[i].name, problems[i])
		}
	}
	for i := range benchmarks {
		if !benchmarks[i].waits {
			measure(i)
		}
	}
	var waiting sync.WaitGroup
	for i := range benchmarks {
		if benchmarks[i].waits {
			waiting.Go(func() { measure(i) })
		}
	}
	waiting.Wait()

	// What was measured is worth showing even if another benchmark failed.
	fmt.Printf("\n%s/%s, %d cores, %s\n\n", runtime.GOOS, runtime.GOARCH, runtime.NumCPU(), runtime.Version())
	return errors.Join(printTable(os.Stdout, slices.Concat(rows...)), errors.Join(problems...), ctx.Err())
}

func (b *bench) prepare(ctx context.Context) (cleanUp func(), err error) {
	if b.bin == "" {
		root, err := programs.Root()
		if err != nil {
			return nil, err
		}
		if b.bin, err = programs.Postern(ctx, root); err != nil {
			return nil, err
		}
	}
	if b.dir != "" {
		return func() {}, os.MkdirAll(b.dir, 0o750)
	}
	b.dir, err = os.MkdirTemp("", "postern-bench-")
	return func() { _ = os.RemoveAll(b.dir) }, err
}

// explain prints what stands behind a figure, if that was asked for.
func (b *bench) explain(subject string, detail fmt.Stringer) {
	if b.verbose {
		fmt.Fprintf(os.Stderr, "%s: %s\n", subject, detail)
	}
}
