package folder

import (
	"errors"
	"io/fs"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"daytwo.talos/internal/base/finding"
	"daytwo.talos/internal/base/text"
	"daytwo.talos/internal/config/document"
)

var (
	patchName = regexp.MustCompile(`(?i)\.(ya?ml|json)(\.tpl)?$`)
	// nearlyPatch is a file that its author surely means to apply. Editors' copies, such as x.yaml~ and x.yaml.bak, are not.
	nearlyPatch = regexp.MustCompile(`(?i)\.(ya?ml|json)\.(j2|tftpl|tmpl|gotmpl|txt)$|\.patch$`)

	levelDirs = []string{AllDir, ControlPlaneDir, WorkerDir, PoolDir, NodeDir}
)

// layout is the patch files of a folder.
type layout struct {
	// levels has the paths in their order, by levels such as all or node/w1.
	levels map[string][]string
	// strays are in no level. Each must be named by a key, or it would be passed over in silence.
	strays []stray
}

type stray struct {
	path string
	err  error
}

// PatchFiles lists the files that the folder has as patches, whatever nodes they are for.
func (s Source) PatchFiles() (paths []string, err error) {
	for _, dir := range append([]string{PatchesDir}, levelDirs...) {
		found, notRead := s.walk(s.Dir, dir, new(int))
		paths, err = append(paths, found...), errors.Join(err, notRead)
	}

	return paths, err
}

// findPatches lists the files under patches/, or beside the description as topf keeps them.
func findPatches(source Source, d *description) (layout, error) {
	found := layout{levels: map[string][]string{}}
	if source.Dir == "" {
		return found, nil
	}

	root := filepath.Join(source.Dir, PatchesDir)
	below, err := source.walk(root, "", new(int))

	for _, dir := range levelDirs {
		beside, notRead := source.walk(source.Dir, dir, new(int))
		if err = errors.Join(err, notRead); len(beside) > 0 && slices.ContainsFunc(below, isInLevel) {
			return found, finding.Failf(finding.InvalidArgument, "%s has patches both in %s/ and in %s/. Move them all to %s/", source.Dir, dir, PatchesDir, PatchesDir)
		}

		for _, path := range beside {
			found.add(source.Dir, path, d)
		}
	}

	for _, path := range below {
		found.add(root, path, d)
	}

	return found, err
}

func isInLevel(path string) bool {
	first, _, nested := strings.Cut(path, "/")

	return nested && slices.Contains(levelDirs, levelDir(first))
}

func levelDir(name string) string {
	if name = strings.ToLower(name); name == "controlplane" {
		return ControlPlaneDir
	}

	return name
}

func (l *layout) add(root, path string, d *description) {
	full, parts := filepath.Join(root, path), strings.Split(path, "/")
	file, level := document.Source{Name: full}, levelDir(parts[0])

	var err error

	switch {
	case nearlyPatch.MatchString(path):
		err = file.Errorf(0, "would not be applied. A patch's name ends in .yaml, or in .yaml.tpl for a Go template")
	case len(parts) == 1:
		err = file.Errorf(0, "would not be applied. Move it into %s/, or name it under a key patches", AllDir)
	case !slices.Contains(levelDirs, level):
		err = file.Errorf(0, "would not be applied, since %s is no level of patches. %s", parts[0], text.Suggest(parts[0], levelDirs))
	case level != PoolDir && level != NodeDir:
	case len(parts) == 2:
		err = file.Errorf(0, "would not be applied. Move it into a folder with the name of its %s", level)
	default:
		name := strings.ToLower(parts[1])
		err, level = d.checkKnown(level, name, filepath.Join(root, parts[0], parts[1])), level+"/"+name
	}

	if err != nil {
		l.strays = append(l.strays, stray{full, err})
	} else {
		l.levels[level] = append(l.levels[level], full)
	}
}

func (d *description) checkKnown(level, name, dir string) error {
	key, known := d.nodesKey, maps.Keys(d.nodes)

	switch {
	case level == NodeDir && d.nodes[name] != nil, level == PoolDir && d.pools[name] != nil:
		return nil
	case level == PoolDir:
		key, known = d.poolsKey, maps.Keys(d.pools)
	}

	advice := "Describe it, or delete the folder."
	if match := text.Closest(name, slices.Sorted(known)); match != "" {
		advice = "Did you mean " + match + "?"
	}

	return key.errorf("there is no %s %s, which %s has patches for. %s", level, name, dir, advice)
}

// walk lists the patches below root/dir by their paths from root, in name order. It follows links, and passes over hidden files.
func (s Source) walk(root, dir string, seen *int) (paths []string, err error) {
	here := document.Source{Name: filepath.Join(root, dir)}

	if info, err := s.stat(here.Name); errors.Is(err, fs.ErrNotExist) || err == nil && !info.IsDir() {
		return nil, nil
	}

	if strings.Count(dir, "/") >= DeepestPatch {
		return nil, here.Errorf(0, "is nested deeper than the limit of %d folders. Does a link lead in a circle?", DeepestPatch)
	}

	entries, err := fs.ReadDir(s.locate(here.Name))
	if err != nil {
		return nil, here.Errorf(0, "cannot be read: %v", cause(err))
	}

	if *seen += len(entries); *seen > MostPatchFiles {
		return nil, finding.Failf(finding.InvalidArgument, "%s holds more than the limit of %d files", root, MostPatchFiles)
	}

	for _, entry := range entries {
		path := filepath.Join(dir, entry.Name())

		switch info, broken := s.stat(filepath.Join(root, path)); {
		case strings.HasPrefix(entry.Name(), "."):
		case broken == nil && info.IsDir():
			below, err := s.walk(root, path, seen)
			if err != nil {
				return nil, err
			}

			paths = append(paths, below...)
		case patchName.MatchString(path) || nearlyPatch.MatchString(path):
			paths = append(paths, path)
		case broken != nil:
			return nil, document.Source{Name: filepath.Join(root, path)}.Errorf(0, "cannot be read: %v", cause(broken))
		}
	}

	return paths, nil
}
