package tfplan

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"daytwo.talos/internal/base/finding"
	"daytwo.talos/internal/base/home"
	"daytwo.talos/internal/base/text"
)

// Workspace is an initialised OpenTofu or Terraform folder, and what a plan in it may do.
type Workspace struct {
	Scope

	Program string
	Dir     string
	// Args are further arguments of plan. They can hold secrets.
	Args []string
	// Env is the program's environment.
	Env []string
}

var variable = regexp.MustCompile(`\$(\w+|\{\w+\})`)

// expand treats an argument as Ansible's command module does: ~ and the variables that are set are replaced.
func expand(argument string) string {
	argument = variable.ReplaceAllStringFunc(argument, func(reference string) string {
		if value, set := os.LookupEnv(strings.Trim(reference, "${}")); set {
			return value
		}

		return reference
	})
	expanded, _ := home.Expand(argument)

	return cmp.Or(expanded, argument)
}

// Resolve checks that the program and the folder exist, and returns the workspace with its paths and arguments in full.
func (w Workspace) Resolve() (Workspace, error) {
	dir, err := filepath.Abs(w.Dir)
	if err == nil {
		dir, err = filepath.EvalSymlinks(dir)
	}

	if err != nil {
		return w, finding.Failf(finding.InvalidArgument, "terraform_dir: %w", err)
	}

	if info, err := os.Stat(dir); err != nil || !info.IsDir() {
		return w, finding.Failf(finding.InvalidArgument, "terraform_dir: %s is not a folder", w.Dir)
	}

	w.Dir, w.Program, w.Args = dir, expand(w.Program), slices.Clone(w.Args)
	for i, argument := range w.Args {
		w.Args[i] = expand(argument)
	}

	if _, err := exec.LookPath(w.Program); err != nil {
		return w, finding.Failf(finding.InvalidArgument, "terraform_binary: %w", err)
	}

	return w, nil
}

// Saved is a plan file in a private folder. Close deletes it.
type Saved struct {
	// SHA256 is the digest of its JSON form.
	SHA256   string
	Changes  []Change
	Findings []finding.Finding
	Plan     *Plan

	workspace Workspace
	folder    *privateFolder
}

// Plan saves a plan that replaces the machines of the scope, if any, and checks it against the scope. It changes no resource.
func (w Workspace) Plan(ctx context.Context) (*Saved, error) {
	folder, err := newPrivateFolder(w.folderPrefix())
	if err != nil {
		return nil, fmt.Errorf("cannot make a private folder for the plan: %w", err)
	}

	saved := &Saved{workspace: w, folder: folder}
	if err := saved.make(ctx); err != nil {
		saved.Close()

		return nil, err
	}

	return saved, nil
}

func (s *Saved) path() string { return filepath.Join(s.folder.Name(), "replace.tfplan") }

func (s *Saved) make(ctx context.Context) error {
	w := s.workspace
	arguments := []string{"plan", "-input=false", "-no-color", "-json", "-out=" + s.path()}

	for _, address := range w.Replace {
		arguments = append(arguments, "-replace="+address)
	}

	if err := w.run(ctx, append(arguments, w.Args...), nil, nil); err != nil {
		return err
	}

	var shown limitedBuffer

	err := w.run(ctx, []string{"show", "-json", s.path()}, &shown, nil)
	if shown.exceeded {
		return finding.Failf(ProgramFailed, "the plan's JSON form is larger than %d MiB. Narrow the plan with -target", maxPlanBytes>>20)
	}

	if err != nil {
		return err
	}

	plan, err := Parse(shown.data)
	if err != nil {
		return finding.Failf(ProgramFailed, "what %s show printed cannot be checked: %w", w.Program, err)
	}

	s.SHA256, s.Plan = fmt.Sprintf("%x", sha256.Sum256(shown.data)), plan
	s.Changes, s.Findings = plan.Check(w.Scope)

	return nil
}

// Apply applies this very plan, and tells say of each resource that it begins or finishes.
func (s *Saved) Apply(ctx context.Context, say func(line string)) error {
	return s.workspace.run(ctx, []string{"apply", "-input=false", "-no-color", "-json", s.path()}, nil, say)
}

// Close deletes the plan.
func (s *Saved) Close() { s.folder.remove() }

// DeleteAbandoned deletes the plans that killed runs left for this machine, and none that a live run holds.
func (w Workspace) DeleteAbandoned() { deleteAbandoned(w.folderPrefix()) }

// folderPrefix is the same in every release, so that each clears up after the others.
func (w Workspace) folderPrefix() string {
	digest := sha256.Sum256([]byte(strings.Join(append([]string{w.Program, "-chdir=" + w.Dir}, w.Replace...), " ")))

	return fmt.Sprintf("replace-node-%x-", digest[:6])
}

const maxPlanBytes = int(text.TerraformPlan)

// limitedBuffer keeps what is written to it, up to maxPlanBytes.
type limitedBuffer struct {
	data     []byte
	exceeded bool
}

func (b *limitedBuffer) Write(chunk []byte) (int, error) {
	b.exceeded = len(b.data)+len(chunk) > maxPlanBytes
	if b.exceeded {
		return 0, os.ErrInvalid
	}

	b.data = append(b.data, chunk...)

	return len(chunk), nil
}
