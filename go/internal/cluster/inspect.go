package cluster

import (
	"cmp"
	"context"
	"regexp"
	"slices"

	"github.com/siderolabs/talos/pkg/machinery/resources/config"
	"github.com/siderolabs/talos/pkg/machinery/resources/hardware"
	"github.com/siderolabs/talos/pkg/machinery/resources/k8s"
	"github.com/siderolabs/talos/pkg/machinery/resources/runtime"

	"daytwo.talos/internal/base/finding"
	"daytwo.talos/internal/base/parallel"
	"daytwo.talos/internal/client/talos"
)

// Node is what a member says of itself.
type Node struct {
	Member
	talos.Release
	Status

	// Err is why the node could not be read. If it is set, only Member is to be trusted.
	Err error

	// BootID is empty without os:admin.
	BootID string
	// MachineID is the hardware UUID.
	MachineID  string
	SecureBoot bool
	// Schematic is empty for an image that no Image Factory built.
	Schematic string
	// SchematicText is the schematic itself, if the image has it. It can hold secrets.
	SchematicText string
	// Factory is the host of the factory that built the image, if the image says so.
	Factory    string
	Extensions []Extension
}

// Extension is an installed system extension.
type Extension struct {
	Name    string `json:"name" doc:"The extension's name."`
	Version string `json:"version" doc:"Its version."`
}

// ExtensionNames lists the installed extensions.
func (n Node) ExtensionNames() []string {
	var names []string
	for _, extension := range n.Extensions {
		names = append(names, extension.Name)
	}

	return names
}

// Status is where a machine is in its life.
type Status struct {
	// Stage is booting, running, upgrading, rebooting and so on.
	Stage string
	// Ready is true only in the stage running. Talos's own flag is true in most others too.
	Ready bool
	// Unmet lists the conditions that keep it from being ready.
	Unmet []string
}

// Up reports whether the machine is starting or running, rather than on its way down.
func (s Status) Up() bool {
	return s.Stage == runtime.MachineStageRunning.String() || s.Stage == runtime.MachineStageBooting.String()
}

// ReadStatus asks a node for its stage and readiness.
func ReadStatus(ctx context.Context, node talos.Node) (Status, error) {
	machine, found, err := talos.Get[*runtime.MachineStatus](ctx, node, runtime.MachineStatusID)
	if !found {
		return Status{Stage: runtime.MachineStageUnknown.String()}, err
	}

	return StatusOf(machine), nil
}

// StatusOf reads the resource.
func StatusOf(machine *runtime.MachineStatus) Status {
	spec := machine.TypedSpec()
	status := Status{Stage: spec.Stage.String(), Ready: spec.Stage == runtime.MachineStageRunning && spec.Status.Ready}

	for _, condition := range spec.Status.UnmetConditions {
		status.Unmet = append(status.Unmet, condition.Name+": "+condition.Reason)
	}

	return status
}

// atOnce bounds the nodes that are asked at one time, since one endpoint forwards it all.
const atOnce = 32

// Each calls visit for every item, several at a time, and returns the results in order.
func Each[T, R any](items []T, visit func(item T) R) []R {
	results := make([]R, len(items))

	var group parallel.Group

	group.SetLimit(atOnce)

	for i, item := range items {
		group.Go(func() error {
			results[i] = visit(item)

			return nil
		})
	}

	_ = group.Wait()

	return results
}

// InspectAll is Inspect for several members at once.
func (c *Cluster) InspectAll(ctx context.Context, members []Member) []Node {
	return Each(members, func(member Member) Node { return c.Inspect(ctx, member) })
}

// Inspect reads a member. A node that does not answer is data, not an error: see Node.Err.
func (c *Cluster) Inspect(ctx context.Context, member Member) Node {
	node, api := Node{Member: member}, c.Talos.Node(member.Address)

	// The boot ID comes first, so that all else is of that boot or a later one.
	if c.Talos.RequireAdmin("") == nil {
		node.BootID, node.Err = api.BootID(ctx)
	}

	if node.Err == nil {
		node.Err = node.read(ctx, api)
	}

	node.Name = cmp.Or(node.Name, node.Address)

	return node
}

// Confirm is Inspect for a member that must be the very machine meant, known by
// its name or its hardware UUID. An address can pass to another: it may be a VIP, or reused.
func (c *Cluster) Confirm(ctx context.Context, member Member, machineID string) Node {
	node := c.Inspect(ctx, member)

	named := member.Name != member.Address && node.Name != member.Name
	if node.Err == nil && named && (machineID == "" || node.MachineID != machineID) {
		return Node{Member: member, Err: finding.Failf(finding.Unreachable, "%s answers at %s, which should be %s", node.Name, member.Address, member.Name)}
	}

	return node
}

func (n *Node) read(ctx context.Context, api talos.Node) error {
	var group parallel.Group

	group.Go(func() (err error) {
		n.Release, err = api.Release(ctx)

		return err
	})
	group.Go(func() (err error) {
		n.Status, err = ReadStatus(ctx, api)

		return err
	})
	group.Go(func() error { return n.readImage(ctx, api) })
	group.Go(func() error { return n.readIdentity(ctx, api) })

	return group.Wait()
}

var factoryInAuthor = regexp.MustCompile(`\(https?://([^/)]+)[^)]*\)$`)

func (n *Node) readImage(ctx context.Context, api talos.Node) error {
	layers, err := talos.List[*runtime.ExtensionStatus](ctx, api)
	if err != nil {
		return err
	}

	for _, layer := range layers {
		switch metadata := layer.TypedSpec().Metadata; metadata.Name {
		case "schematic":
			n.Schematic, n.SchematicText = metadata.Version, metadata.ExtraInfo

			if match := factoryInAuthor.FindStringSubmatch(metadata.Author); match != nil {
				n.Factory = match[1]
			}
		case "modules.dep": // The imager's own layer, made whenever an extension has kernel modules.
		default:
			n.Extensions = append(n.Extensions, Extension{Name: metadata.Name, Version: metadata.Version})
		}
	}

	slices.SortFunc(n.Extensions, func(a, b Extension) int { return cmp.Compare(a.Name, b.Name) })

	security, found, err := talos.Get[*runtime.SecurityState](ctx, api, runtime.SecurityStateID)
	n.SecureBoot = found && security.TypedSpec().SecureBoot

	return err
}

func (n *Node) readIdentity(ctx context.Context, api talos.Node) error {
	name, found, err := talos.Get[*k8s.Nodename](ctx, api, k8s.NodenameID)
	if err != nil {
		return err
	}

	if found {
		n.Name, n.Unregistered = name.TypedSpec().Nodename, name.TypedSpec().SkipNodeRegistration
	}

	role, found, err := talos.Get[*config.MachineType](ctx, api, config.MachineTypeID)
	if err != nil {
		return err
	}

	if found {
		n.ControlPlane = role.MachineType().IsControlPlane()
	}

	system, found, err := talos.Get[*hardware.SystemInformation](ctx, api, hardware.SystemInformationID)
	if found {
		n.MachineID = system.TypedSpec().UUID
	}

	return err
}
