package image

import (
	"context"
	"regexp"
	"time"

	"github.com/siderolabs/talos/pkg/machinery/client"
	"google.golang.org/grpc/codes"

	"daytwo.talos/internal/base/finding"
	"daytwo.talos/internal/base/wait"
)

// pullPauses are the waits between attempts. Up to 1.13 Talos retries a pull itself; from 1.14 that is left to the caller.
var pullPauses = []time.Duration{time.Second, 4 * time.Second, 10 * time.Second}

// permanentFailure is in the errors of a registry that has answered with a refusal, or of a node that has given up.
var permanentFailure = regexp.MustCompile(`(?i)not found|unauthorized|forbidden|denied|x509|failed to parse|verification|error\(s\) occurred`)

// retryPull repeats a pull that a registry or the network failed in passing. Talos gives such an error no code.
func retryPull(ctx context.Context, pull func() error) error {
	err := pull()

	for _, pause := range pullPauses {
		passing := err != nil && client.StatusCode(err) == codes.Unknown && finding.Reason(err) == finding.Unexpected && !permanentFailure.MatchString(err.Error())
		if !passing || !wait.Pause(ctx, pause) {
			break
		}

		err = pull()
	}

	return err
}
