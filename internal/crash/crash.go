// Package crash turns a panic into an error, so that a bug which one object sets off stops only that object. Every
// replica of headroom would meet the same object, so a panic that ended the process would end each leader in turn.
//
// It imports only the standard library and the messages.
package crash

import (
	"errors"
	"fmt"
	"path"
	"runtime"
	"runtime/debug"
	"strings"

	"github.com/headroom/headroom/internal/text/format"
	"github.com/headroom/headroom/internal/text/message"
)

// Error is a panic that was caught.
type Error struct {
	message.Message
	stack []byte
}

func (e *Error) Error() string { return e.String() }

// Catch runs a function, and returns its panic as an *Error.
// The function must defer the release of any lock that it takes.
func Catch(run func()) (err error) {
	defer func() {
		cause := recover()
		if cause != nil {
			what := message.Private(format.Clip(fmt.Sprint(cause), 200))
			err = &Error{message.New("crash.caught", what, origin()), debug.Stack()}
		}
	}()
	run()
	return nil
}

// origin returns the file and the line that are panicking. The stack still has them while deferred calls run.
func origin() string {
	var callers [16]uintptr
	const ownFrames = 3 // Callers, origin and the deferred call
	frames := runtime.CallersFrames(callers[:runtime.Callers(ownFrames, callers[:])])
	for {
		frame, more := frames.Next()
		if !more || !strings.HasPrefix(frame.Function, "runtime.") {
			return fmt.Sprintf("%s:%d", path.Base(frame.File), frame.Line)
		}
	}
}

// Is reports whether an error comes from a panic.
func Is(err error) bool {
	_, is := errors.AsType[*Error](err)
	return is
}

// Stack returns the stack of an error that comes from a panic, for the log.
func Stack(err error) string {
	caught, is := errors.AsType[*Error](err)
	if !is {
		return ""
	}
	return string(caught.stack)
}
