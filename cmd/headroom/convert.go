package main

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"github.com/headroom/headroom/internal/cli/convert"
	"github.com/headroom/headroom/internal/server/setup"
)

func convertCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "convert -f FILE",
		Short: "Rewrite ScaledObjects so that one headroom trigger scales each target",
		Long: `Rewrite ScaledObjects so that one headroom trigger scales each target, to the same counts.

Prometheus and cron triggers become part of its policy. Any other stays, and the policy reads it by name.
Objects that share a target are merged. The result goes to standard output, with comments kept, and a summary
to standard error. An object that cannot be converted faithfully keeps its content, a file that cannot be read
is left out, and the exit status is then 1.`,
		Example: `  headroom convert -f app.yaml --shadow --config headroom.yaml > app-shadow.yaml
  headroom convert -f manifests/ --in-place --authentication-ref ClusterTriggerAuthentication/headroom`,
		Args: cobra.NoArgs,
	}
	options, flags := convert.Options{Now: time.Now()}, cmd.Flags()
	paths, loader := fileFlag(cmd), setup.NewLoader(flags, false)
	_ = cmd.MarkFlagRequired("filename") // fails only for an unknown flag
	flags.BoolVar(&options.Shadow, "shadow", false, "add the trigger as a shadow, beside the old ones; convert again without this to promote it")
	flags.StringVar(&options.ScalerAddress, "scaler-address", "headroom.headroom.svc:9090", "the `address` at which KEDA reaches headroom")
	flags.BoolVar(&options.TLS, "enable-tls", false, "have KEDA use TLS; --authentication-ref implies this")
	authentication := flags.String("authentication-ref", "", "the `[KIND/]NAME` of the TriggerAuthentication or ClusterTriggerAuthentication with KEDA's certificates")
	flags.BoolVar(&options.InPlace, "in-place", false, "rewrite the files that change, in place of writing to standard output")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		c, err := loader.Load()
		if err = errors.Join(err, options.SetAuthentication(*authentication)); err != nil {
			return err
		}
		switch {
		case c.Server.TLSCert != "" && !options.TLS:
			return fmt.Errorf("%s turns on TLS, and a trigger without it would freeze its object; pass --authentication-ref [KIND/]NAME", loader.Path())
		case options.InPlace && slices.Contains(*paths, "-"):
			return errors.New("--in-place cannot rewrite standard input; name a file or a folder")
		}
		files, errRead := readFiles(cmd, *paths)
		if errRead != nil && len(files) < 2 {
			return errRead
		}
		options.Platform, options.AddressGiven = &c.Platform, flags.Changed("scaler-address")
		summary := convert.Files(files, options)
		if options.InPlace {
			err = summary.Save(files)
		} else {
			err = convert.Write(cmd.OutOrStdout(), files)
		}
		if err = errors.Join(errRead, err); err != nil {
			fmt.Fprintln(cmd.ErrOrStderr(), err)
		}
		if summary.Write(cmd.ErrOrStderr()); err != nil || summary.Refused() > 0 {
			return errReported
		}
		return nil
	}
	return cmd
}
