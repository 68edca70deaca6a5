package main

import (
	"log/slog"

	"github.com/spf13/cobra"
	"k8s.io/klog/v2"

	"github.com/headroom/headroom/internal/server"
	"github.com/headroom/headroom/internal/server/setup"
)

func serveCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "serve",
		Short: "Run the scaler",
		Long: `Run the scaler. It watches the cluster when it runs in one or is given a kubeconfig.

Each flag is also a variable (HEADROOM_GRPC_ADDRESS) and a key of the config (grpcAddress).`,
		Example: "  headroom serve --kubeconfig ~/.kube/config --prometheus http://localhost:9091",
		Args:    cobra.NoArgs,
	}
	loader := setup.NewLoader(cmd.Flags(), true)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		return server.Run(cmd.Context(), loader, func(level slog.Level) *slog.Logger {
			// client-go's debug output can contain whole objects, so it stays at info whatever our level.
			klog.SetSlogLogger(slog.New(slog.NewTextHandler(cmd.ErrOrStderr(), &slog.HandlerOptions{Level: max(level, slog.LevelInfo)})))
			return slog.New(slog.NewTextHandler(cmd.ErrOrStderr(), &slog.HandlerOptions{Level: level}))
		})
	}
	return cmd
}
