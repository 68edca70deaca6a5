package crash

import "log/slog"

// Log runs a function, and logs its panic as what went wrong, with more attributes. It returns that panic, or nil.
func Log(log *slog.Logger, what string, run func(), attributes ...any) error {
	err := Catch(run)
	if err != nil {
		log.With(attributes...).Error(what, "error", err, "stack", Stack(err))
	}
	return err
}
