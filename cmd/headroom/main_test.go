package main

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

// outcome is what a run of the command left behind.
type outcome struct {
	code           int
	stdout, stderr string
}

func headroom(t testing.TB, stdin string, args ...string) outcome {
	t.Helper()
	var stdout, stderr strings.Builder
	code := run(t.Context(), args, strings.NewReader(stdin), &stdout, &stderr)
	return outcome{code, stdout.String(), stderr.String()}
}

func tempFile(t *testing.T, name, text string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func wantMatches(t testing.TB, text string, patterns ...string) {
	t.Helper()
	for _, pattern := range patterns {
		if !regexp.MustCompile("(?i)" + pattern).MatchString(text) {
			t.Errorf("no match for /%s/ in:\n%s", pattern, text)
		}
	}
}
