package finding

import "runtime/debug"

// Recover runs work, and turns a panic into a failure that asks for a bug report.
// A panic that leaves a goroutine ends the process with no result, so each goroutine needs this.
func Recover(work func() error) (err error) {
	defer func() {
		switch cause := recover().(type) {
		case nil:
		case *Failure:
			// It was recovered in another goroutine, and has that one's stack.
			err = cause
		default:
			err = Failf(Unexpected, "This is a bug in daytwo.talos, please report it. panic: %v\n%s", cause, debug.Stack())
		}
	}()

	return work()
}
