package finding

import (
	"errors"
	"fmt"
	"runtime/debug"
)

type panicError struct {
	value any
	stack []byte
}

func (e *panicError) Error() string {
	return fmt.Sprintf("This is a bug in daytwo.talos, please report it. panic: %v\n%s", e.value, e.stack)
}

// Recover runs work, and turns a panic into a failure that asks for a bug report.
func Recover(work func() error) (err error) {
	defer func() {
		value := recover()

		// A panic that was passed on from another goroutine keeps that one's stack.
		if passedOn, ok := value.(error); ok && IsPanic(passedOn) {
			err = passedOn
		} else if value != nil {
			err = Failf(Unexpected, "%w", &panicError{value: value, stack: debug.Stack()})
		}
	}()

	return work()
}

// IsPanic reports whether an error comes from Recover.
func IsPanic(err error) bool {
	_, found := errors.AsType[*panicError](err)

	return found
}
