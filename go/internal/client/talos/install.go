package talos

import (
	"context"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/siderolabs/talos/pkg/machinery/api/common"
	"github.com/siderolabs/talos/pkg/machinery/api/machine"
	"github.com/siderolabs/talos/pkg/machinery/client"
	"google.golang.org/grpc/codes"
)

const (
	// InstallTimeout is the longest that an installer may run.
	InstallTimeout = 30 * time.Minute
	// keptOutput is about how many bytes of a failed installer's output are kept, from its end.
	keptOutput = 1000
)

// InstallError is an installer that ended with another exit code than 0.
type InstallError struct {
	ExitCode int
	// Output is the end of what it printed. It can quote the machine config.
	Output string
}

func (e *InstallError) Error() string {
	return fmt.Sprintf("the installer ended with exit code %d", e.ExitCode)
}

func installRequest(image string) *machine.LifecycleServiceUpgradeRequest {
	return &machine.LifecycleServiceUpgradeRequest{
		Containerd: imageStore(common.ContainerdNamespace_NS_SYSTEM), Source: &machine.InstallArtifactsSource{ImageName: image},
	}
}

// Install has LifecycleService install an image that was pulled into the system namespace. The node checks nothing and
// goes on running, and any later reboot boots that image. A second install before then overwrites the running system.
func (n Node) Install(ctx context.Context, image string) error {
	return n.Write(ctx, InstallTimeout, func(ctx context.Context, api *client.Client) error {
		stream, err := api.LifecycleClient.Upgrade(ctx, installRequest(StoredName(image)))
		if err != nil {
			return err
		}

		return awaitExit(stream)
	})
}

// awaitExit succeeds only on the exit code 0. A stream ends with OK whatever the installer did.
func awaitExit(stream interface {
	Recv() (*machine.LifecycleServiceUpgradeResponse, error)
},
) error {
	var (
		output string
		exit   *machine.LifecycleServiceInstallProgress_ExitCode
	)

	err := Receive(stream, func(reply *machine.LifecycleServiceUpgradeResponse) error {
		output += reply.GetProgress().GetMessage()

		// Whole lines go, since part of a secret would not be recognised as one.
		for len(output) > keptOutput && strings.Contains(output, "\n") {
			_, output, _ = strings.Cut(output, "\n")
		}

		if code, ended := reply.GetProgress().GetResponse().(*machine.LifecycleServiceInstallProgress_ExitCode); ended {
			exit = code
		}

		return nil
	})

	switch {
	case exit == nil && err != nil:
		return err
	case exit == nil:
		return fmt.Errorf("%w: the installer's stream ended without an exit code", ErrReplyLost)
	case exit.ExitCode != 0:
		return &InstallError{ExitCode: int(exit.ExitCode), Output: strings.TrimSpace(strings.ToValidUTF8(output, ""))}
	default:
		return nil
	}
}

// InstallState is what became of the latest install through LifecycleService in a node's present boot.
// It is zero if there was none, or if the node's log no longer reaches back to it.
type InstallState struct {
	Image   string
	Running bool
	// Ended is false, with Running false too, if the installer could not be started.
	Ended    bool
	ExitCode int
}

// Installed reports whether the next boot will run the image.
func (s InstallState) Installed(image string) bool {
	return s.Ended && s.ExitCode == 0 && s.Image == StoredName(image)
}

// LastInstall tells the outcome of an install whose stream was lost. The node has it only in machined's log.
func (n Node) LastInstall(ctx context.Context) (InstallState, error) {
	state, err := n.loggedInstall(ctx)
	if err != nil || state.Image == "" || state.Ended {
		return state, err
	}

	if state.Running, err = n.installing(ctx); err != nil || state.Running {
		return state, err
	}

	// It may have ended between the two calls.
	return n.loggedInstall(ctx)
}

func (n Node) loggedInstall(ctx context.Context) (InstallState, error) {
	var log strings.Builder

	err := n.ServiceLog(ctx, "machined", -1, func(stream Chunks) error {
		log.Reset()

		return Receive(stream, func(chunk *common.Data) error {
			log.Write(chunk.GetBytes())

			return nil
		})
	})

	return parseInstallLog(log.String()), err
}

// installLine matches both forms of machined's lines: Talos 1.13 writes key=value, and 1.14 puts the fields in JSON.
var installLine = regexp.MustCompile(`starting upgrade(?:: installer_image=| \{.*"installer_image": ")([^\s",]+)"?, "?disk|` +
	`upgrade (?:completed successfully|completed|failed)(?:: exit_code=| \{.*"exit_code": )(\d{1,3})\b`)

func parseInstallLog(log string) (state InstallState) {
	for _, match := range installLine.FindAllStringSubmatch(log, -1) {
		if match[1] != "" {
			state = InstallState{Image: match[1]}
		} else if state.Image != "" {
			state.Ended = true
			state.ExitCode, _ = strconv.Atoi(match[2]) // the pattern admits only short numbers
		}
	}

	return state
}

// installing asks for the install of no image. The node tests its lock before the request, and refuses either way.
func (n Node) installing(ctx context.Context) (bool, error) {
	err := n.Read(ctx, func(ctx context.Context, api *client.Client) error {
		stream, err := api.LifecycleClient.Upgrade(ctx, installRequest(""))
		if err == nil {
			_, err = stream.Recv()
		}

		return err
	})

	switch code := client.StatusCode(err); {
	case code == codes.FailedPrecondition && strings.Contains(err.Error(), "already in progress"):
		return true, nil
	case code == codes.InvalidArgument:
		return false, nil
	default:
		return false, err
	}
}
