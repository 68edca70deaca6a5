package main

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/headroom/headroom/internal/cli/diff"
	"github.com/headroom/headroom/internal/config/yamlcheck"
	"github.com/headroom/headroom/internal/server/setup"
)

func diffCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "diff -f FILE --server ADDRESS",
		Short: "Show each live object's count under its present policy and under the one in a file",
		Long: `Show each live object's count under its present policy and under the one in a file. Nothing is changed.

It goes by the server's config, readings and replicas. A query that the server does not have yet is run here,
on --prometheus or on the sources of --config.`,
		Example: "  headroom diff -f manifests/ --server localhost:9090 --max-change 30%",
		Args:    cobra.NoArgs,
	}
	paths, loader, edit := fileFlag(cmd), setup.NewLoader(cmd.Flags(), false), diff.Edit{Server: serverFlags(cmd)}
	cmd.Flags().StringArrayVar(&edit.Set, "set", nil, "replace a reading of the new policies, as `[OBJECT:]READING=VALUE`")
	cmd.Flags().StringVarP(&edit.Namespace, "namespace", "n", "", "the `namespace` of ScaledObjects that name none (default \"default\")")
	maxChange := cmd.Flags().String("max-change", "", "exit with 1 if a count moves by more than this `share`")
	_ = cmd.MarkFlagRequired("filename") // these fail only for an unknown flag
	_ = cmd.MarkFlagRequired("server")
	hideFlags(cmd, "timezone", "hpa-sync-period", "hpa-tolerance") // the server's own apply
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		most, percent, ok := yamlcheck.ParseNumber(*maxChange)
		limited := cmd.Flags().Changed("max-change")
		if limited && (!ok || most < 0 || most > 1 && !percent) {
			return fmt.Errorf("--max-change: %q is not a share; write one like 30%%", *maxChange)
		}
		c, err := loader.Load()
		if err != nil {
			return err
		}
		if edit.Files, err = readFiles(cmd, *paths); err != nil {
			return err
		}
		edit.Sources = c.Clients
		changes, err := edit.Try(cmd.Context())
		diff.Write(cmd.OutOrStdout(), changes)
		if err = errors.Join(err, diff.Faults(changes)); limited {
			return errors.Join(err, diff.Over(changes, most))
		}
		if err == nil && len(changes) == 0 {
			fmt.Fprintln(cmd.OutOrStdout(), "no count would change")
		}
		return err
	}
	return cmd
}
