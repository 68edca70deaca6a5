// Command headroom is a KEDA external scaler, and the tools to write, check and rehearse its policies.
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"
)

func main() {
	os.Exit(run(context.Background(), os.Args[1:], os.Stdin, os.Stdout, os.Stderr))
}

// errReported is the failure of a command that has already said why.
var errReported = errors.New("failed")

// graceful makes a signal end cmd's context, for a command that has servers to shut down.
// The others do not catch signals, so they end at once even in the middle of a computation.
func graceful(cmd *cobra.Command) *cobra.Command {
	runE := cmd.RunE
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		ctx, stop := signal.NotifyContext(cmd.Context(), os.Interrupt, syscall.SIGTERM)
		defer stop()
		context.AfterFunc(ctx, stop) // a second signal ends the process at once
		cmd.SetContext(ctx)
		return runE(cmd, args)
	}
	return cmd
}

func run(ctx context.Context, args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	root := &cobra.Command{
		Use:           "headroom",
		Short:         "A KEDA external scaler that works out the replicas to run, and says why",
		SilenceUsage:  true,
		SilenceErrors: true,
	}
	root.AddCommand(
		graceful(serveCommand()),
		explainCommand(),
		validateCommand(),
		diffCommand(), preflightCommand(),
		overrideCommand(),
		historyCommand(),
		convertCommand(),
		versionCommand(),
		simulateCommand(),
		calibrateCommand(),
		graceful(demoCommand()),
		notifyCommand(),
	)
	root.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		return fmt.Errorf("%w; see %s --help", err, cmd.CommandPath())
	})
	root.SetArgs(args)
	root.SetIn(stdin)
	root.SetOut(stdout)
	root.SetErr(stderr)
	if err := root.ExecuteContext(ctx); err != nil {
		if !errors.Is(err, errReported) {
			fmt.Fprintln(stderr, err)
		}
		return 1
	}
	return 0
}
