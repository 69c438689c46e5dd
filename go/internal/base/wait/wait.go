// Package wait pauses and polls under a context.
package wait

import (
	"context"
	"time"
)

// Pause waits for the duration, and reports false if ctx ended first.
func Pause(ctx context.Context, duration time.Duration) bool {
	select {
	case <-ctx.Done():
		return false
	case <-time.After(duration):
		return true
	}
}
