package diagnose

import (
	"context"
	"fmt"
	"strings"

	"github.com/siderolabs/talos/pkg/machinery/api/machine"
	"github.com/siderolabs/talos/pkg/machinery/client"

	"daytwo.talos/internal/client/talos"
)

const maxEvents = 20

// Event is one thing that happened on a node.
type Event struct {
	Kind    string `json:"kind" doc:"Such as V(Sequence), V(ServiceState) or V(MachineStatus)."`
	Message string `json:"message" doc:"What happened."`
}

func lastEvents(ctx context.Context, node talos.Node) (events []Event, err error) {
	listed, err := node.LastEvents(ctx, maxEvents)

	for _, raw := range listed {
		if event, known := Describe(raw); known {
			events = append(events, event)
		}
	}

	return events, err
}

// Describe puts an event into words. The empty one that opens a stream, and kinds newer than our library, are not known.
func Describe(raw *machine.Event) (event Event, known bool) {
	decoded, err := client.UnmarshalEvent(raw)
	if err != nil {
		return Event{}, false
	}

	kind := strings.TrimSuffix(string(decoded.Payload.ProtoReflect().Descriptor().Name()), "Event")
	lower := func(action fmt.Stringer) string { return strings.ToLower(action.String()) }

	var message string

	switch payload := decoded.Payload.(type) {
	case *machine.SequenceEvent:
		message = fmt.Sprintf("sequence %s: %s", payload.GetSequence(), lower(payload.GetAction()))
		if payload.GetError() != nil {
			message = fmt.Sprintf("sequence %s: %s", payload.GetSequence(), payload.GetError().GetMessage())
		}
	case *machine.PhaseEvent:
		message = fmt.Sprintf("phase %s: %s", payload.GetPhase(), lower(payload.GetAction()))
	case *machine.TaskEvent:
		message = fmt.Sprintf("task %s: %s", payload.GetTask(), lower(payload.GetAction()))
	case *machine.ServiceStateEvent:
		message = fmt.Sprintf("service %s is %s: %s", payload.GetService(), lower(payload.GetAction()), payload.GetMessage())
	case *machine.MachineStatusEvent:
		message = "stage " + lower(payload.GetStage())
		for _, unmet := range payload.GetStatus().GetUnmetConditions() {
			message += "; " + unmet.GetName() + ": " + unmet.GetReason()
		}
	case *machine.AddressEvent:
		message = fmt.Sprintf("%s has the addresses %s", payload.GetHostname(), strings.Join(payload.GetAddresses(), ", "))
	case *machine.ConfigLoadErrorEvent:
		// From its second line on, this error quotes the config.
		first, _, _ := strings.Cut(payload.GetError(), "\n")
		message = "the config could not be loaded: " + first
	case *machine.ConfigValidationErrorEvent:
		message = "the config is not valid: " + payload.GetError()
	default:
		message = strings.ToLower(kind)
	}

	return Event{Kind: kind, Message: Scrub(message)}, true
}
