// Package scenario reads the description of a lab.
package scenario

import (
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"time"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/yaml"
)

// Format is the version of the scenario's layout.
const Format = 1

// Duration is written as 2s or 500ms.
type Duration = metav1.Duration

// Scenario describes a lab.
type Scenario struct {
	Format        int    `json:"format"`
	Name          string `json:"name"`
	ControlPlanes int    `json:"controlPlanes"`
	Workers       int    `json:"workers"`
	Talos         string `json:"talos"`
	Kubernetes    string `json:"kubernetes,omitempty"`

	RebootTime   Duration `json:"rebootTime"`
	InstallTime  Duration `json:"installTime"`
	PullTime     Duration `json:"pullTime,omitzero"`
	PodStartTime Duration `json:"podStartTime"`
	PodStopTime  Duration `json:"podStopTime"`
	// NoticeTime is how long Kubernetes takes to call a silent node unreachable.
	NoticeTime Duration `json:"noticeTime"`
	// DrainTimeout is when Talos's own drain gives up and carries on.
	DrainTimeout Duration `json:"drainTimeout"`

	// Blank starts the machines in maintenance mode.
	Blank                   bool  `json:"blank,omitempty"`
	VIP                     bool  `json:"vip,omitempty"`
	Addons                  bool  `json:"addons"`
	ScheduleOnControlPlanes *bool `json:"scheduleOnControlPlanes,omitempty"`

	MissingImages []string            `json:"missingImages,omitempty"`
	Schematics    map[string][]string `json:"schematics,omitempty"`
	Workloads     []string            `json:"workloads,omitempty"`
	Manifests     string              `json:"manifests,omitempty"`

	Defaults Node            `json:"defaults"`
	Nodes    map[string]Node `json:"nodes,omitempty"`
}

// Node describes one machine.
type Node struct {
	Talos        string              `json:"talos,omitempty"`
	Schematic    string              `json:"schematic,omitempty"`
	Extensions   []string            `json:"extensions,omitempty"`
	Factory      string              `json:"factory,omitempty"`
	Platform     string              `json:"platform,omitempty"`
	SecureBoot   *bool               `json:"secureBoot,omitempty"`
	InstallImage *string             `json:"installImage,omitempty"`
	InstallTime  *Duration           `json:"installTime,omitempty"`
	Zone         string              `json:"zone,omitempty"`
	Labels       map[string]string   `json:"labels,omitempty"`
	Capacity     corev1.ResourceList `json:"capacity,omitempty"`
	Addresses    []string            `json:"addresses,omitempty"`
	Disks        []Disk              `json:"disks,omitempty"`
	// DiskImage says that a blank machine was cloned with Talos on its first disk, and did not boot an ISO.
	DiskImage *bool   `json:"diskImage,omitempty"`
	Patches   []Patch `json:"patches,omitempty"`
}

// Patch is a machine config patch, written as YAML data or as text.
type Patch string

// UnmarshalJSON takes either form.
func (p *Patch) UnmarshalJSON(data []byte) error {
	if json.Unmarshal(data, (*string)(p)) == nil {
		return nil
	}
	text, err := yaml.JSONToYAML(data)
	*p = Patch(text)
	return err
}

// Default is the lab of `talos-lab up` without flags.
func Default() Scenario {
	return Scenario{
		Format: Format, Name: "lab", ControlPlanes: 3, Workers: 2, Talos: "v1.8.3", Addons: true,
		RebootTime:   Duration{Duration: 2 * time.Second},
		PodStartTime: Duration{Duration: 200 * time.Millisecond},
		PodStopTime:  Duration{Duration: 100 * time.Millisecond},
		NoticeTime:   Duration{Duration: 5 * time.Second},
		DrainTimeout: Duration{Duration: 5 * time.Minute},
	}
}

const largestFile = 64 << 20

// ReadText reads a scenario or manifests as UTF-8, whichever way an editor saved them.
func ReadText(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	data, err := io.ReadAll(io.LimitReader(transform.NewReader(file, unicode.BOMOverride(transform.Nop)), largestFile+1))
	if len(data) > largestFile {
		return nil, fmt.Errorf("%s is larger than the limit of %d MiB", path, largestFile>>20)
	}
	return data, err
}

// Load reads a file over the defaults, and takes in the workloads that it names.
func Load(path string) (Scenario, error) {
	data, err := ReadText(path)
	if err != nil {
		return Scenario{}, err
	}
	scenario, err := Parse(data)
	if err != nil {
		return Scenario{}, fmt.Errorf("%s: %w", path, err)
	}
	for _, workload := range scenario.Workloads {
		if !filepath.IsAbs(workload) {
			workload = filepath.Join(filepath.Dir(path), workload)
		}
		manifests, err := ReadText(workload)
		if err != nil {
			return Scenario{}, fmt.Errorf("%s: workloads: %w", path, err)
		}
		scenario.Manifests += "\n---\n" + string(manifests)
	}
	scenario.Workloads = nil
	return scenario, nil
}

// Parse reads a scenario over the defaults.
func Parse(data []byte) (Scenario, error) {
	var header struct {
		Format int `json:"format"`
	}
	if err := yaml.Unmarshal(data, &header); err != nil {
		return Scenario{}, err
	}
	switch {
	case header.Format > Format:
		return Scenario{}, fmt.Errorf("the scenario has format %d, and this talos-lab reads up to %d", header.Format, Format)
	case header.Format < 1:
		return Scenario{}, fmt.Errorf("the scenario must say `format: %d`", Format)
	}
	scenario := Default()
	err := yaml.UnmarshalStrict(data, &scenario)
	return scenario, err
}
