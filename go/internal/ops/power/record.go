// Package power switches a cluster, or some of its nodes, off and on again in order.
package power

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	corev1apply "k8s.io/client-go/applyconfigurations/core/v1"

	"daytwo.talos/internal/base/atomicfile"
	"daytwo.talos/internal/base/finding"
	"daytwo.talos/internal/base/text"
	"daytwo.talos/internal/client/kube"
	"daytwo.talos/internal/client/talos"
	"daytwo.talos/internal/maintenance/operation"
)

const (
	// Owner is whose cordons a shutdown sets, and the only ones that a start lifts.
	Owner = "talos_shutdown"
	// FormatVersion is the version of the stored record.
	FormatVersion = 1

	configMapName = "daytwo-talos-shutdown"
	dataKey       = "record.json"
)

// Group is nodes that go off or on together.
type Group string

// The groups. They go off in this order, and on in the reverse.
const (
	Workers      Group = "workers"
	Storage      Group = "storage"
	ControlPlane Group = "controlplane"
)

// Machine is what it takes to find and start a node while nothing answers.
type Machine struct {
	Name    string   `json:"name" doc:"The Kubernetes node name."`
	Address string   `json:"address" doc:"Where its Talos API is reached."`
	Group   Group    `json:"group" doc:"V(workers), V(storage) or V(controlplane)."`
	MACs    []string `json:"macs" doc:"The hardware addresses of its network cards."`
	WasDown bool     `json:"was_down" doc:"Whether it did not answer before the shutdown. Such a node is not waited for."`
}

// Record is a shutdown. It is kept in the cluster, apart from the operation record so that a half-done upgrade keeps its
// own, and on the controller, for while the cluster is off.
type Record struct {
	Version  int       `json:"version"`
	Time     time.Time `json:"time"`
	Snapshot string    `json:"snapshot,omitempty"`
	Machines []Machine `json:"nodes"`
	// Started says that the cluster has come back since, or that only some of it went off.
	Started bool `json:"started,omitempty"`
}

// Decode reads a stored record.
func Decode(where string, data []byte) (Record, error) {
	var record Record

	err := json.Unmarshal(data, &record)

	switch {
	case record.Version > FormatVersion:
		return Record{}, finding.Failf(operation.Unreadable, "%s has format %d, and this release reads %d: use the newer release", where, record.Version, FormatVersion)
	case err != nil || record.Version < 1:
		return Record{}, finding.Failf(operation.Unreadable, "%s is damaged. Delete it: the nodes are then found through the endpoints", where)
	default:
		return record, nil
	}
}

func (r Record) find(name string) (Machine, bool) {
	if at := slices.IndexFunc(r.Machines, func(m Machine) bool { return m.Name == name }); at >= 0 {
		return r.Machines[at], true
	}

	return Machine{}, false
}

func (r Record) encode() []byte {
	data, _ := json.MarshalIndent(r, "", "  ") // It has nothing that cannot be encoded.

	return append(data, '\n')
}

// recordPath names the file after the Talos CA, which is all that is known of a cluster that is off.
func recordPath(dir string, client *talos.Client) string {
	return filepath.Join(dir, fmt.Sprintf("shutdown-%.16s.json", cmp.Or(client.Authority(), fmt.Sprintf("%x", sha256.Sum256([]byte(client.ContextName()))))))
}

// readFile returns an empty record if there is no file.
func readFile(path string) (Record, error) {
	file, err := text.ReadFile(path, text.MachineConfig)
	if errors.Is(err, fs.ErrNotExist) {
		return Record{}, nil
	} else if err != nil {
		return Record{}, err
	}

	return Decode(path, file.Text)
}

func (r Record) writeFile(path string) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}

	return atomicfile.Write(path, r.encode())
}

// readStored returns an empty record if the cluster has none.
func readStored(ctx context.Context, client *kube.Client) (Record, error) {
	stored, err := kube.Call(ctx, func(ctx context.Context) (*corev1.ConfigMap, error) {
		return client.CoreV1().ConfigMaps(metav1.NamespaceSystem).Get(ctx, configMapName, metav1.GetOptions{})
	})
	if apierrors.IsNotFound(err) {
		return Record{}, nil
	} else if err != nil {
		return Record{}, err
	}

	return Decode("the ConfigMap kube-system/"+configMapName, []byte(stored.Data[dataKey]))
}

func (r Record) store(ctx context.Context, client *kube.Client) error {
	wanted := corev1apply.ConfigMap(configMapName, metav1.NamespaceSystem).WithData(map[string]string{dataKey: string(r.encode())})

	return kube.Retry(ctx, func(ctx context.Context) error {
		_, err := client.CoreV1().ConfigMaps(metav1.NamespaceSystem).Apply(ctx, wanted, metav1.ApplyOptions{FieldManager: kube.FieldManager, Force: true})

		return err
	})
}

func deleteStored(ctx context.Context, client *kube.Client) error {
	err := kube.Retry(ctx, func(ctx context.Context) error {
		return client.CoreV1().ConfigMaps(metav1.NamespaceSystem).Delete(ctx, configMapName, metav1.DeleteOptions{})
	})
	if apierrors.IsNotFound(err) {
		return nil
	}

	return err
}
