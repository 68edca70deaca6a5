package main

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/headroom/headroom/internal/cli/convert"
	"github.com/headroom/headroom/internal/config/manifest"
	"github.com/headroom/headroom/internal/server/setup"
)

func convertCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "convert -f FILE",
		Short: "Rewrite KEDA's prometheus and cron triggers as one headroom trigger for each target",
		Long: `Rewrite KEDA's prometheus and cron triggers as one headroom trigger for each target.

The result goes to standard output, with comments and all other fields kept. An object that cannot be
converted faithfully is written as it was; the reason goes to standard error, and the exit status is 1.`,
		Example: "  headroom convert -f app.yaml --shadow --config headroom.yaml > app-shadow.yaml",
		Args:    cobra.NoArgs,
	}
	var options convert.Options
	paths, loader := fileFlag(cmd), setup.NewLoader(cmd.Flags(), false)
	_ = cmd.MarkFlagRequired("filename") // fails only for an unknown flag
	cmd.Flags().BoolVar(&options.Shadow, "shadow", false, "add the trigger as a shadow, beside the old ones")
	cmd.Flags().StringVar(&options.ScalerAddress, "scaler-address", "headroom.headroom.svc:9090", "the `address` at which KEDA reaches headroom")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		c, err := loader.Load()
		if err != nil {
			return err
		}
		files, err := manifest.ReadAll(*paths, cmd.InOrStdin())
		if err != nil {
			return err // half a file must not pass for the whole
		}
		options.Platform = &c.Platform
		notes, refused := convert.Files(files, options)
		for _, note := range notes {
			fmt.Fprintln(cmd.ErrOrStderr(), note)
		}
		return errors.Join(refused, convert.Write(cmd.OutOrStdout(), files))
	}
	return cmd
}
