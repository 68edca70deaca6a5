package main

import (
	"errors"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"github.com/headroom/headroom/internal/config/lint"
	"github.com/headroom/headroom/internal/config/manifest"
	"github.com/headroom/headroom/internal/config/yamlcheck"
	"github.com/headroom/headroom/internal/engine/whatif"
	"github.com/headroom/headroom/internal/server/setup"
)

func validateCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "validate [-f FILE] [--config FILE]",
		Short:   "Check ScaledObjects and the platform's config for errors and common mistakes",
		Long:    "Check ScaledObjects and the platform's config. Errors exit with 1; likely mistakes are warnings, and do not.",
		Example: "  headroom validate -f manifests/ --config headroom.yaml",
		Args:    cobra.NoArgs,
	}
	paths, loader := fileFlag(cmd), setup.NewLoader(cmd.Flags(), false)
	replicas := cmd.Flags().StringArray("replicas", nil, "the current `count`, or NAME=COUNT for one object, to check the bounds against")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		c, err := loader.Load()
		switch {
		case err != nil:
			return err
		case len(*paths) == 0 && loader.Path() == "":
			return errors.New("nothing to check; pass -f FILE, --config FILE or both")
		case len(*paths) == 0:
			fmt.Fprintln(cmd.OutOrStdout(), loader.Path(), "is valid")
			return nil
		}
		files, errRead := manifest.ReadAll(*paths, cmd.InOrStdin())
		report := lint.Check(files, &c.Platform, time.Now())
		counts := whatif.Flags{Triggers: report.Valid, Problems: new(yamlcheck.Problems)}
		if len(report.Valid) > 0 {
			report.CheckCounts(counts.Replicas(*replicas))
		}
		for _, warning := range report.Warnings {
			fmt.Fprintln(cmd.OutOrStdout(), warning)
		}
		if err := errors.Join(append(report.Errors, errRead, counts.Problems.Err())...); err != nil {
			return err
		}
		checked := fmt.Sprint("headroom triggers: ", report.Triggers)
		if report.Overrides > 0 {
			checked += fmt.Sprint(", overrides: ", report.Overrides)
		}
		fmt.Fprintf(cmd.OutOrStdout(), "%s, errors: 0, warnings: %d\n", checked, len(report.Warnings))
		return nil
	}
	return cmd
}
