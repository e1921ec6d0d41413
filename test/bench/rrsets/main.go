// Command rrsets measures how long an operator takes to bring many RRsets of one zone to Succeeded,
// against the floor: the time that the same API server needs for just two writes to each.
package main

import (
	"context"
	"fmt"
	"io"
	"os"
	"os/signal"
	"path/filepath"
	"runtime"
	"syscall"
	"text/tabwriter"
	"time"

	"github.com/spf13/pflag"

	"github.com/postern-operator/postern/test/lab/programs"
)

// operator is a program that takes PowerDNS-Operator's settings.
type operator struct {
	name, path string
	args       []string
}

func main() {
	sizes := pflag.IntSlice("sizes", []int{1000, 10000}, "numbers of RRsets")
	peer := pflag.String("peer", "", "path of another operator binary, such as PowerDNS-Operator's, to measure at the first size")
	samples := pflag.Int("samples", 7, "pairs of runs, the floor's and Postern's, at the first size; the pair with the median ratio counts")
	timeout := pflag.Duration("timeout", 15*time.Minute, "limit for each measurement")
	pflag.Parse()

	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err := run(ctx, *sizes, max(*samples, 1), *peer, *timeout)
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func run(ctx context.Context, sizes []int, samples int, peer string, timeout time.Duration) error {
	root, err := programs.Root()
	if err != nil {
		return err
	}
	bin, err := programs.Postern(ctx, root)
	if err != nil {
		return err
	}
	operators := []operator{{"Postern", filepath.Join(bin, "hypershift-operator"), []string{"--controllers=dns"}}}
	if peer != "" {
		if peer, err = filepath.Abs(peer); err != nil {
			return err
		}
		operators = append(operators, operator{name: filepath.Base(peer), path: peer})
	}
	var results []result
	// What was measured is worth showing even if a later run fails.
	defer func() { report(os.Stdout, results) }()
	for _, size := range sizes {
		measured, err := measureSize(ctx, size, samples, operators, timeout)
		if results = append(results, measured...); err != nil {
			return err
		}
		operators, samples = operators[:1], 1
	}
	return nil
}

func report(out io.Writer, results []result) {
	fmt.Fprintf(out, "\nRRsets of one zone, until all are Succeeded (%d cores, PowerDNS on SQLite)\n", runtime.NumCPU())
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "OPERATOR\tRRSETS\tCREATED\tTIME\tFLOOR\tTIME/FLOOR\tPOWERDNS REQUESTS\tWRITES EACH")
	for _, r := range results {
		fmt.Fprintf(table, "%s\t%d\t%s\t%.1f s\t%.1f s\t%.2f\t%d\t%.2f\n",
			r.operator, r.size, r.arrival, r.took.Seconds(), r.floor.Seconds(), r.ratio(), r.requests, float64(r.writes)/float64(r.size))
	}
	table.Flush()
	fmt.Fprint(out, `
CREATED before: the objects exist, and the clock starts with the operator's process.
CREATED live:   the zone is ready, and the clock starts with the first of the serial creates, which the floor includes.
WRITES EACH:    the API server's own count of patches and updates to RRsets.
Targets: 1,000 in at most 50 requests and 1.5 times the floor; 10,000 in at most 12 times as long.
`)
}
