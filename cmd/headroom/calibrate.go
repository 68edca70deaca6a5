package main

import (
	"errors"
	"time"

	"github.com/spf13/cobra"

	"github.com/headroom/headroom/internal/cli/calibrate"
	"github.com/headroom/headroom/internal/config/yamlcheck"
	"github.com/headroom/headroom/internal/report/history"
	"github.com/headroom/headroom/internal/server/setup"
)

type calibrateFlags struct {
	calibrate.Flags
	paths         *[]string
	loader        *setup.Loader
	asJSON        func() (bool, error)
	report, check string
}

func calibrateCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "calibrate -f FILE (--days N | --trace READING=CSV)",
		Short: "Estimate perReplica and a budget's accesses, reserved and capacity from history",
		Example: `  headroom calibrate -f orders.yaml --config headroom.yaml --days 14 --report fits.html
  headroom calibrate -f cart.yaml --trace qps=qps.csv --trace p99=p99.csv --trace ready=pods.csv
  headroom calibrate -f manifests/ --config headroom.yaml --days 7 --check 20%`,
		Args: cobra.NoArgs,
	}
	flags := cmd.Flags()
	flags.SortFlags = false
	f := calibrateFlags{paths: fileFlag(cmd)}
	flags.StringVar(&f.Days, "days", "", "read each query from its source, over the last `N` days")
	flags.StringVar(&f.Since, "since", "", "in place of --days, over this `duration`, such as that of a load test")
	flags.StringVar(&f.Step, "step", "", "the `time` between samples (default 1m, or that of the files)")
	flags.StringArrayVar(&f.Traces, "trace", nil, "take a reading from a file, as `[OBJECT:]READING=FILE[#COLUMN]`; ready is the ready replicas, and a podUsage is the sum over the pods")
	flags.StringVar(&f.CountsPer, "counts-per", "", "the rates' files have a count for each `interval`, such as 5m, and not a rate per second")
	flags.StringVar(&f.check, "check", "", "exit with 1 if a declared figure is this `share` on the unsafe side")
	flags.StringVar(&f.report, "report", "", "draw each fit in this HTML `file`")
	f.asJSON, f.loader = outputFlag(cmd), setup.NewLoader(flags, false)
	flags.Lookup("timezone").Usage = "IANA `zone` of times in a trace that name none (default the policy's, or UTC)"
	hideFlags(cmd, "hpa-sync-period", "hpa-tolerance", "keda-metrics")
	_ = cmd.MarkFlagRequired("filename") // fails only for an unknown flag
	cmd.MarkFlagsMutuallyExclusive("days", "since")
	cmd.RunE = f.run
	return cmd
}

func (f *calibrateFlags) run(cmd *cobra.Command, _ []string) error {
	var problems yamlcheck.Problems
	share, checks := problems.Option("--check", f.check).Share()
	asJSON, errFormat := f.asJSON()
	c, errConfig := f.loader.Load()
	if err := errors.Join(problems.Err(), errFormat, errConfig); err != nil {
		return err
	}
	_, triggers, err := readTriggers(cmd, *f.paths, c)
	if err != nil {
		return err
	}
	meter := newMeter(cmd.ErrOrStderr())
	result, err := f.Run(cmd.Context(), calibrate.Setting{
		Triggers: triggers, Recorded: history.Reader{History: c.History, Sources: c.Clients},
		Zone: traceZone(cmd, c, triggers), Now: time.Now(), Progress: meter.track("reading history"),
	})
	if meter.clear(); err != nil {
		return err
	}
	if checks {
		result.NoteUnchecked()
	}
	if asJSON {
		err = encodeJSON(cmd.OutOrStdout(), result)
	} else {
		result.Text(cmd.OutOrStdout())
	}
	if err = errors.Join(err, save(f.report, result.HTML)); checks {
		err = errors.Join(err, result.Check(share))
	}
	return err
}
