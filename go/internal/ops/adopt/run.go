package adopt

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"daytwo.talos/internal/base/atomicfile"
	"daytwo.talos/internal/base/finding"
	"daytwo.talos/internal/base/progress"
	"daytwo.talos/internal/client/secretfile"
	"daytwo.talos/internal/cluster"
	"daytwo.talos/internal/cluster/secretstore"
	"daytwo.talos/internal/config/folder"
	"daytwo.talos/internal/config/secrets"
	"daytwo.talos/internal/ops/converge"
)

// Options say where the folder goes.
type Options struct {
	// Source is the folder, and Store its bundle. With Store.Check nothing is written.
	Source folder.Source
	Store  secretstore.Store
	// Skip names nodes to leave out of the folder.
	Skip []string
	// Converge has how the plan that proves the folder is made.
	Converge converge.Options
}

// Result is the folder of a cluster.
type Result struct {
	Folder *folder.Folder
	// Files are those that it has, or in check mode would, apart from the bundle. It is empty if the folder was there already.
	Files   []File
	Secrets secretstore.Saved
}

// Run writes a cluster's folder, once a plan has proved that converging to it would change nothing. It never replaces a file.
func Run(ctx context.Context, cl *cluster.Cluster, tracker *progress.Tracker, opts Options) (result Result, err error) {
	nodes, err := observe(ctx, cl, tracker, opts.Skip)
	if err != nil {
		return result, err
	}

	bundle, err := secrets.FromConfig(nodes[0].Config)
	if err != nil {
		return result, err
	}

	opts.Store.Mask(bundle.Values()...)

	if result.Secrets, err = opts.Store.Load(ctx); err != nil {
		return result, err
	}

	if err := tracker.Judge(notWritten, result.Secrets.Compare(bundle)...); err != nil {
		return result, err
	}

	existing, err := opts.Source.FindDescription()

	switch {
	case err != nil:
	case existing != "":
		result.Folder, err = folder.Load(opts.Source)
	default:
		if result.Files, err = Describe(nodes, bundle, kubernetesOf(nodes[0])); err == nil {
			result.Folder, err = Load(opts.Source.Dir, result.Files)
		}
	}

	if err != nil {
		return result, err
	}

	if err := opts.prove(ctx, cl, tracker, result.Folder, bundle, existing); err != nil {
		return result, err
	}

	missing, err := opts.missing(ctx, result.Files)
	if err != nil {
		return result, err
	}

	if result.Secrets, err = opts.Store.Ensure(ctx, func() (*secrets.Bundle, error) { return bundle, nil }); err != nil {
		return result, err
	}

	return result, opts.write(ctx, tracker, missing, result.Secrets)
}

func (o Options) prove(ctx context.Context, cl *cluster.Cluster, tracker *progress.Tracker, described *folder.Folder, bundle *secrets.Bundle, existing string) error {
	proof := o.Converge
	proof.Folder, proof.Secrets, proof.Skip = described, bundle, o.Skip

	plan, err := converge.Preview(ctx, cl, tracker, proof)
	evidence := strings.Join(plan.Table, "\n")

	switch {
	case plan.Waves == 0 && err == nil:
		return nil
	case existing != "":
		return finding.Failf(FolderExists, "%s exists, and the cluster differs from it. Nothing was written. See how with converge --check --diff, or adopt into an empty folder.\n%s",
			existing, errorOr(err, evidence))
	default:
		return finding.Failf(NotAdopted, "%s A converge of the folder would not leave the cluster alone. Finish what is half done first: daytwo.talos.status says how.\n%s",
			notWritten, errorOr(err, evidence))
	}
}

func errorOr(err error, text string) string {
	if err != nil {
		return err.Error()
	}

	return text
}

// missing leaves out the files that a run which was cut off has written. Any other patch would change what was proved.
func (o Options) missing(ctx context.Context, files []File) ([]File, error) {
	if len(files) == 0 {
		return nil, nil
	}

	there, err := o.Source.PatchFiles()
	if err != nil {
		return nil, err
	}

	files = slices.Clone(files)

	for _, path := range there {
		text, _, err := o.Store.Files.Read(ctx, filepath.Join(o.Source.Dir, path))
		if err != nil {
			return nil, err
		}

		at := slices.IndexFunc(files, func(file File) bool { return file.Path == path })
		if at < 0 || !sameText(files[at], text) {
			return nil, finding.Failf(FolderExists, "%s has patches already, such as %s. Nothing was written. To keep them, write %s yourself; otherwise adopt into an empty folder",
				o.Source.Dir, path, folder.DescriptionFile)
		}

		files = slices.Delete(files, at, at+1)
	}

	return files, nil
}

// sameText ignores the layout, which sops does not keep.
func sameText(file File, text []byte) bool {
	return slices.EqualFunc(bytes.Fields(file.Text), bytes.Fields(text), bytes.Equal)
}

// write puts cluster.yaml last, so that a folder which has one is whole.
func (o Options) write(ctx context.Context, tracker *progress.Tracker, files []File, bundle secretstore.Saved) error {
	for _, file := range files {
		path := filepath.Join(o.Source.Dir, file.Path)

		if file.Secret && bundle.Encryption == secretfile.Plain {
			tracker.Report(finding.Finding{
				Code: secretfile.Unencrypted, Severity: finding.Warning, Object: path, Message: "it may hold secrets, and is in plain text as the bundle is",
				Remedy: "Encrypt it before you commit it, with sops encrypt --in-place or ansible-vault encrypt.",
			})
		}

		var err error

		switch {
		case o.Store.Check:
		case file.Secret:
			err = o.Store.Files.Like(bundle.Path).Create(ctx, path, file.Text, bundle.Encryption)
		default:
			err = createPublic(path, file.Text)
		}

		if errors.Is(err, fs.ErrExist) {
			return finding.Failf(FolderExists, "%s appeared meanwhile, and was left as it is", path)
		} else if err != nil {
			return err
		}

		tracker.MarkChanged()
	}

	return nil
}

func createPublic(path string, text []byte) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return fmt.Errorf("cannot write %s: %w", path, err)
	}

	if err := atomicfile.Create(path, text); err != nil {
		return err
	}

	return os.Chmod(path, 0o644)
}
