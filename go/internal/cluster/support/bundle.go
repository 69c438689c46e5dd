// Package support collects a zip for a bug report, in the layout of `talosctl support`, without the cluster's secrets.
package support

import (
	"archive/zip"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/yaml"

	"daytwo.talos/internal/base/atomicfile"
	"daytwo.talos/internal/base/finding"
	"daytwo.talos/internal/base/parallel"
	"daytwo.talos/internal/base/progress"
	"daytwo.talos/internal/base/report"
	"daytwo.talos/internal/client/kube"
	"daytwo.talos/internal/cluster"
	"daytwo.talos/internal/cluster/machineconfig"
	"daytwo.talos/internal/config/document"
)

// Incomplete is a warning: a bundle is wanted most when things do not answer.
var Incomplete = finding.Define("support_bundle_incomplete", "A node, or a part of one, is missing from the support bundle.")

const nodesAtOnce = 4

// Options says what goes into a bundle.
type Options struct {
	Dest  string
	Nodes []cluster.Member
	// All are the nodes whose secrets are masked, which a node's logs may hold of any other.
	All []cluster.Member
	// Files are further ones for the folder daytwo/, by name.
	Files map[string]any
}

// Result is what a bundle holds.
type Result struct {
	Dest      string   `json:"dest" doc:"The zip, which has mode 0600."`
	Size      int64    `json:"size" doc:"Its size in bytes."`
	Collected []string `json:"collected" doc:"The nodes that are in it."`
	Missing   []string `json:"missing" doc:"The nodes that did not answer. Their folders hold only C(errors.txt)."`
}

type bundle struct {
	cluster *cluster.Cluster
	tracker *progress.Tracker
	opts    Options
	masks   masks
	// configs holds a node's config by its name. A node without one is not collected, since its own secrets are not known.
	configs map[string]config

	mu  sync.Mutex
	zip *zip.Writer
}

type config struct {
	machineconfig.State

	err error
}

// Collect streams the bundle to disk. The file appears whole or not at all.
func Collect(ctx context.Context, cl *cluster.Cluster, tracker *progress.Tracker, opts Options) (Result, error) {
	result := Result{Dest: opts.Dest}

	if err := cmp.Or(cl.Talos.RequireAdmin("a support bundle"), os.MkdirAll(filepath.Dir(opts.Dest), 0o700)); err != nil {
		return result, err
	}

	b := &bundle{cluster: cl, tracker: tracker, opts: opts}
	b.readConfigs(ctx)

	for _, member := range opts.Nodes {
		if b.configs[member.Name].err == nil {
			result.Collected = append(result.Collected, member.Name)
		} else {
			result.Missing = append(result.Missing, member.Name)
		}
	}

	if err := atomicfile.Stream(opts.Dest, func(file io.Writer) error { return b.fill(ctx, file) }); err != nil {
		return result, err
	}

	tracker.MarkChanged()

	info, err := os.Stat(opts.Dest)
	if err == nil {
		result.Size = info.Size()
	}

	return result, err
}

func (b *bundle) readConfigs(ctx context.Context) {
	members, secrets := slices.Concat(b.opts.Nodes, b.opts.All), b.cluster.Talos.Secrets()
	slices.SortStableFunc(members, func(a, b cluster.Member) int { return cmp.Compare(a.Name, b.Name) })
	members = slices.CompactFunc(members, func(a, b cluster.Member) bool { return a.Name == b.Name })
	b.configs = map[string]config{}

	for i, read := range cluster.Each(members, func(member cluster.Member) (read config) {
		read.State, read.err = machineconfig.Read(ctx, b.cluster.Talos.Node(member.Address))

		return read
	}) {
		if b.configs[members[i].Name] = read; read.err == nil {
			secrets = append(append(secrets, read.Active.Secrets()...), read.Next().Secrets()...)
		}
	}

	b.masks = newMasks(secrets)
}

func (b *bundle) fill(ctx context.Context, file io.Writer) error {
	b.zip = zip.NewWriter(file)

	var group parallel.Group

	group.SetLimit(nodesAtOnce)
	group.Go(func() error { return b.add("", func(f *folder) { b.collectCluster(ctx, f) }) })

	for _, member := range b.opts.Nodes {
		group.Go(func() error {
			defer b.tracker.Step(member.Name, "collect logs and resources")()

			return b.add(member.Name, func(f *folder) {
				if read := b.configs[member.Name]; read.err != nil {
					f.note("the node", read.err)
				} else {
					collectNode(ctx, f, b.cluster.Talos.Node(member.Address), read.Active)
				}
			})
		})
	}

	return cmp.Or(group.Wait(), b.zip.Close())
}

// add collects a folder into a zip of its own, so that nodes are read side by side, and then moves it into the bundle.
func (b *bundle) add(name string, collect func(f *folder)) error {
	part, err := os.CreateTemp(filepath.Dir(b.opts.Dest), ".support-*")
	if err != nil {
		return err
	}
	defer part.Close()

	// Without a name it is gone however the process ends.
	if err := os.Remove(part.Name()); err != nil {
		return err
	}

	f := &folder{name: name, zip: zip.NewWriter(part), masks: b.masks, taken: map[string]int{}}
	collect(f)

	if problems := f.problems; len(problems) > 0 {
		f.text("errors.txt", func(w io.Writer) error { return writeLines(w, problems) })
		b.tracker.Report(finding.Finding{
			Code: Incomplete, Severity: finding.Warning, Node: name,
			Message: fmt.Sprintf("errors.txt lists %s, the first of them %s", report.Count(len(problems), "gap"), b.masks.known.Replace(problems[0])),
		})
	}

	if err := cmp.Or(f.err, f.zip.Close()); err != nil {
		return err
	}

	return b.copy(part)
}

func (b *bundle) copy(part *os.File) error {
	size, err := part.Seek(0, io.SeekEnd)
	if err != nil {
		return err
	}

	entries, err := zip.NewReader(part, size)
	if err != nil {
		return err
	}

	b.mu.Lock()
	defer b.mu.Unlock()

	for _, entry := range entries.File {
		if err := b.zip.Copy(entry); err != nil {
			return err
		}
	}

	return nil
}

func (b *bundle) collectCluster(ctx context.Context, f *folder) {
	for _, name := range slices.Sorted(maps.Keys(b.opts.Files)) {
		f.text("daytwo/"+name, func(w io.Writer) error {
			encoder := json.NewEncoder(w)
			encoder.SetIndent("", "  ")

			return encoder.Encode(b.opts.Files[name])
		})
	}

	client, err := b.cluster.Kube(ctx)
	if err != nil {
		f.note("Kubernetes", err)

		return
	}

	ctx, cancel := context.WithTimeout(ctx, 2*time.Minute)
	defer cancel()

	f.text("kubernetesResources/nodes.yaml", func(w io.Writer) error {
		nodes, err := client.Nodes(ctx)

		return cmp.Or(err, writeYAML(w, corev1.NodeList{Items: nodes}))
	})
	f.text("kubernetesResources/systemPods.yaml", func(w io.Writer) error {
		pods, _, err := kube.List(ctx, client.CoreV1().Pods(metav1.NamespaceSystem).List, metav1.ListOptions{}, func(*corev1.Pod) bool { return true })
		for _, pod := range pods {
			maskEnvironment(pod)
		}

		return cmp.Or(err, writeYAML(w, map[string]any{"items": pods}))
	})
}

var secretName = regexp.MustCompile(`(?i)token|secret|passw|credential|key`)

// maskEnvironment sees what a search by line cannot, since a variable's name and its value are on two.
func maskEnvironment(pod *corev1.Pod) {
	delete(pod.Annotations, corev1.LastAppliedConfigAnnotation)

	for _, container := range slices.Concat(pod.Spec.InitContainers, pod.Spec.Containers) {
		for i, variable := range container.Env {
			if variable.Value != "" && secretName.MatchString(variable.Name) {
				container.Env[i].Value = document.Mask
			}
		}
	}
}

func writeYAML(w io.Writer, value any) error {
	text, err := yaml.Marshal(value)
	if err == nil {
		_, err = w.Write(text)
	}

	return err
}
