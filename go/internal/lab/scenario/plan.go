package scenario

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"net/netip"
	"regexp"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"daytwo.talos/internal/lab/factory"
	"daytwo.talos/internal/lab/release"
)

// The sizes that fit in a lab's range of addresses.
const (
	MaxControlPlanes = 9
	MaxWorkers       = 200
)

// Plan is a scenario that has been checked, with nothing left to defaults.
type Plan struct {
	Scenario
	KubernetesVersion release.Version
	Machines          []Machine
}

// Machine is one node of a plan.
type Machine struct {
	Name         string
	ControlPlane bool
	// Blank says that it is made without a config. The one that it is given then decides its role.
	Blank bool
	// Number counts from 1 within the range of addresses.
	Range        Range
	Number       int
	Image        release.Installer
	Factory      string
	InstallImage string
	InstallTime  time.Duration
	Zone         string
	Labels       map[string]string
	Capacity     corev1.ResourceList
	Addresses    []netip.Addr
	Patches      []Patch
	Disks        []Disk
	DiskImage    bool
}

// Range is a part of a lab's addresses.
type Range int

// The ranges.
const (
	WorkerRange Range = iota
	ControlPlaneRange
)

// Plan checks the scenario and works out each machine.
func (s Scenario) Plan() (*Plan, error) {
	if s.ControlPlanes < 1 || s.ControlPlanes > MaxControlPlanes || s.Workers < 0 || s.Workers > MaxWorkers {
		return nil, fmt.Errorf("a lab has 1 to %d control plane nodes and 0 to %d workers, not %d and %d",
			MaxControlPlanes, MaxWorkers, s.ControlPlanes, s.Workers)
	}
	for name, duration := range map[string]Duration{
		"rebootTime": s.RebootTime, "installTime": s.InstallTime, "pullTime": s.PullTime, "podStartTime": s.PodStartTime,
		"podStopTime": s.PodStopTime, "noticeTime": s.NoticeTime, "drainTimeout": s.DrainTimeout,
	} {
		if duration.Duration < 0 {
			return nil, fmt.Errorf("%s: %s is negative", name, duration.Duration)
		}
	}
	if s.Blank && strings.TrimSpace(s.Manifests) != "" {
		return nil, errors.New("blank machines have no Kubernetes for workloads; apply them once the cluster is made")
	}
	plan := &Plan{Scenario: s}
	plan.Schematics = overlay(s.Schematics)
	plan.ScheduleOnControlPlanes = cmp.Or(s.ScheduleOnControlPlanes, new(s.Workers == 0))
	for i := range s.ControlPlanes + s.Workers {
		machine := Machine{Name: fmt.Sprint("cp", i+1), ControlPlane: true, Range: ControlPlaneRange, Number: i + 1}
		if number := i + 1 - s.ControlPlanes; number > 0 {
			machine = Machine{Name: fmt.Sprint("w", number), Number: number}
		}
		machine.Blank = s.Blank
		if err := plan.describe(&machine, s.Nodes[machine.Name]); err != nil {
			return nil, fmt.Errorf("%s: %w", machine.Name, err)
		}
		plan.Machines = append(plan.Machines, machine)
	}
	for name := range s.Nodes {
		if !slices.ContainsFunc(plan.Machines, func(m Machine) bool { return m.Name == name }) {
			return nil, fmt.Errorf("nodes: a lab of %d control plane nodes and %d workers has no %q", s.ControlPlanes, s.Workers, name)
		}
	}
	return plan, plan.chooseKubernetes()
}

func (p *Plan) chooseKubernetes() (err error) {
	if p.Kubernetes != "" {
		if p.KubernetesVersion, err = release.Parse(p.Kubernetes); err != nil {
			return fmt.Errorf("kubernetes: %w", err)
		}
		return nil
	}
	p.KubernetesVersion.Minor = 30
	for _, machine := range p.Machines {
		oldest, _ := machine.Image.Version.KubernetesRange()
		p.KubernetesVersion.Minor = max(p.KubernetesVersion.Minor, oldest)
	}
	return nil
}

func (p *Plan) describe(m *Machine, own Node) (err error) {
	shared := p.Defaults
	if m.Image, err = p.image(own); err != nil {
		return err
	}
	m.Factory = cmp.Or(own.Factory, shared.Factory, "factory.talos.dev")
	m.InstallImage = *cmp.Or(own.InstallImage, shared.InstallImage, new(m.Image.Image(m.Factory)))
	m.InstallTime = cmp.Or(own.InstallTime, shared.InstallTime, &p.InstallTime).Duration
	if m.InstallTime < 0 {
		return fmt.Errorf("installTime: %s is negative", m.InstallTime)
	}
	if own.Disks == nil {
		own.Disks = shared.Disks
	}
	if m.Disks, err = disks(own.Disks, m.Blank); err != nil {
		return fmt.Errorf("disks: %w", err)
	}
	m.DiskImage = *cmp.Or(own.DiskImage, shared.DiskImage, new(false))
	m.Zone = cmp.Or(own.Zone, shared.Zone)
	m.Labels = overlay(shared.Labels, own.Labels)
	m.Capacity = overlay(DefaultCapacity(), shared.Capacity, own.Capacity)
	m.Patches = slices.Concat(shared.Patches, own.Patches)
	for _, text := range slices.Concat(shared.Addresses, own.Addresses) {
		address, err := netip.ParseAddr(text)
		if err != nil || !address.IsLoopback() {
			return fmt.Errorf("addresses: %q is not a loopback address", text)
		}
		m.Addresses = append(m.Addresses, address)
	}
	return nil
}

var schematicID = regexp.MustCompile(`^[0-9a-f]{64}$`)

func (p *Plan) image(own Node) (release.Installer, error) {
	shared := p.Defaults
	version, err := release.Parse(cmp.Or(own.Talos, shared.Talos, p.Talos))
	if err != nil {
		return release.Installer{}, fmt.Errorf("talos: %w", err)
	}
	if version.Minor < release.OldestMinor {
		return release.Installer{}, fmt.Errorf("talos: the lab knows 1.%d and later, not %s", release.OldestMinor, version)
	}
	source := own
	if own.Schematic == "" && own.Extensions == nil {
		source = shared
	}
	image := release.Installer{
		Version:    version,
		Schematic:  source.Schematic,
		Platform:   cmp.Or(own.Platform, shared.Platform, "metal"),
		SecureBoot: *cmp.Or(own.SecureBoot, shared.SecureBoot, new(false)),
	}
	if len(source.Extensions) > 0 {
		image.Schematic = cmp.Or(image.Schematic, factory.ID(source.Extensions))
		p.Schematics[image.Schematic] = source.Extensions
	}
	if image.SecureBoot || image.Platform != "metal" || version.Minor >= 14 {
		image.Schematic = cmp.Or(image.Schematic, release.EmptySchematic)
	}
	if image.Schematic != "" && !schematicID.MatchString(image.Schematic) {
		return release.Installer{}, fmt.Errorf("schematic: %q is not 64 hex digits", image.Schematic)
	}
	return image, nil
}

// Lacks reports whether the scenario calls an image missing.
func (p *Plan) Lacks(image string) bool {
	return slices.ContainsFunc(p.MissingImages, func(text string) bool { return strings.Contains(image, text) })
}

// DefaultCapacity is the size of a node that states none.
func DefaultCapacity() corev1.ResourceList {
	return corev1.ResourceList{
		corev1.ResourceCPU:              resource.MustParse("8"),
		corev1.ResourceMemory:           resource.MustParse("32Gi"),
		corev1.ResourceEphemeralStorage: resource.MustParse("100Gi"),
		corev1.ResourcePods:             resource.MustParse("250"),
	}
}

func overlay[M ~map[K]V, K comparable, V any](layers ...M) M {
	merged := M{}
	for _, layer := range layers {
		maps.Copy(merged, layer)
	}
	return merged
}
