package main

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/headroom/headroom/internal/config/yamlcheck"
	"github.com/headroom/headroom/internal/report/notify"
	"github.com/headroom/headroom/internal/server/setup"
)

func notifyCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "notify",
		Short: "Try out notifications",
		Args:  cobra.NoArgs,
		RunE:  func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
	}
	cmd.AddCommand(notifyTestCommand())
	return cmd
}

func notifyTestCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "test [RECEIVER]... --config FILE",
		Short: "Send a sample notification",
		Long:  "Send a sample notification to the receivers named, or to all in the config's notify list. It exits with 1 if any does not take it.",
		Example: `  headroom notify test sre --config headroom.yaml
  headroom notify test --config headroom.yaml --sample digest --dry-run`,
	}
	loader, samples := setup.NewLoader(cmd.Flags(), false), notify.SampleNames()
	sample := cmd.Flags().String("sample", "signal", "`name` of the sample: "+strings.Join(samples, ", "))
	_ = cmd.RegisterFlagCompletionFunc("sample", cobra.FixedCompletions(samples, cobra.ShellCompDirectiveNoFileComp)) // fails only for an unknown flag
	dryRun := cmd.Flags().Bool("dry-run", false, "print the text, and send nothing")
	cmd.RunE = func(cmd *cobra.Command, names []string) error {
		if !slices.Contains(samples, *sample) {
			return fmt.Errorf("--sample: %q is not known; %s", *sample, yamlcheck.Suggest(*sample, samples))
		}
		receivers, err := chooseReceivers(loader, names)
		if err != nil {
			return err
		}
		var errs []error
		for _, r := range receivers {
			outcome := " sent"
			if *dryRun {
				outcome, err = r.Sample(*sample)
				outcome = "\n" + outcome + "\n"
			} else {
				err = r.SendSample(cmd.Context(), *sample)
			}
			if err != nil {
				errs = append(errs, fmt.Errorf("%s (%s): %w", r.Name, r.Type, err))
				continue
			}
			fmt.Fprintf(cmd.OutOrStdout(), "%s (%s):%s\n", r.Name, r.Type, outcome)
		}
		return errors.Join(errs...)
	}
	return cmd
}

func chooseReceivers(loader *setup.Loader, names []string) ([]*notify.Receiver, error) {
	c, err := loader.Load()
	if err != nil {
		return nil, err
	}
	if len(c.Receivers) == 0 {
		return nil, errors.New("there is no receiver to send to; pass --config with a file that has a notify list")
	}
	known := make([]string, len(c.Receivers))
	for i, r := range c.Receivers {
		known[i] = r.Name
	}
	for _, name := range names {
		if !slices.Contains(known, name) {
			return nil, fmt.Errorf("%s has no receiver %q; %s", loader.Path(), name, yamlcheck.Suggest(name, known))
		}
	}
	return slices.DeleteFunc(c.Receivers, func(r *notify.Receiver) bool { return len(names) > 0 && !slices.Contains(names, r.Name) }), nil
}
