// Package kubeconfig finds the user's own cluster, as kubectl does.
package kubeconfig

import (
	"fmt"
	"io"
	"time"

	"github.com/spf13/pflag"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
)

// Flags are kubectl's --kubeconfig and --context.
type Flags struct{ file, context string }

// AddTo adds them to a command's.
func (f *Flags) AddTo(flags *pflag.FlagSet) {
	flags.StringVar(&f.file, "kubeconfig", "", "the kubeconfig `file` (default kubectl's)")
	flags.StringVar(&f.context, "context", "", "the `name` of a context in it")
}

func (f *Flags) load() clientcmd.ClientConfig {
	rules := clientcmd.NewDefaultClientConfigLoadingRules()
	rules.ExplicitPath = f.file
	return clientcmd.NewNonInteractiveDeferredLoadingClientConfig(rules, &clientcmd.ConfigOverrides{CurrentContext: f.context})
}

// DefaultNamespace returns the context's namespace.
func (f *Flags) DefaultNamespace() (string, error) {
	namespace, _, err := f.load().Namespace()
	if err != nil {
		return "", fmt.Errorf("cannot read the kubeconfig: %w; pass -n NAMESPACE or -A, and --kubeconfig FILE", err)
	}
	return namespace, nil
}

// Config returns how to reach the API server, whose warnings go to a writer.
func (f *Flags) Config(warnings io.Writer) (*rest.Config, error) {
	config, err := f.load().ClientConfig()
	if err != nil {
		return nil, fmt.Errorf("cannot read the kubeconfig: %w; pass --kubeconfig FILE", err)
	}
	config.Timeout, config.WarningHandler = 30*time.Second, rest.NewWarningWriter(warnings, rest.WarningWriterOptions{})
	return config, nil
}
