package adopt

import (
	"fmt"
	"maps"
	"path"
	"slices"

	"daytwo.talos/internal/config/document"
	"daytwo.talos/internal/config/folder"
	"daytwo.talos/internal/config/patch"
)

const (
	// secretsTopic gives a level's secrets the bundle's file name, so that a rule in .sops.yaml or .gitignore for one covers all.
	secretsTopic = "secrets"
	// remainderTopic sorts last.
	remainderTopic = "zz-remainder"
)

// patchFile is the edits of one topic at one level.
type patchFile struct {
	topic     string
	documents *document.Config
}

// files divides the level's edits by topic, in the order in which they are applied.
func (l *level) files(above []patch.Edit) []patchFile {
	byTopic := map[string][]patch.Edit{}

	for i, edit := range l.edits {
		topic := topicOf(edit.Place)
		if l.goesWithSecrets(i, topic) {
			topic = secretsTopic
		}

		byTopic[topic] = append(byTopic[topic], edit)
	}

	var files []patchFile

	for _, topic := range slices.SortedFunc(maps.Keys(byTopic), compareTopics) {
		files = append(files, patchFile{topic: topic, documents: patch.Compose(byTopic[topic], above...)})
		above = slices.Concat(above, byTopic[topic])
	}

	return files
}

func compareTopics(a, b string) int { return slices.Compare([]byte(a+".yaml"), []byte(b+".yaml")) }

// goesWithSecrets holds for a secret, and for an item of a list that would otherwise change places with one.
func (l *level) goesWithSecrets(index int, topic string) bool {
	edit, across := l.edits[index], l.edits[:index]
	if compareTopics(topic, secretsTopic) > 0 {
		across = l.edits[index+1:]
	}

	return isSensitive(edit) || (edit.List != "" && slices.ContainsFunc(across, func(other patch.Edit) bool {
		return other.List == edit.List && isSensitive(other)
	}))
}

// patchFiles writes the patches of every level. What they leave of a node's difference goes into a last patch of its own.
func patchFiles(all *level) ([]File, error) {
	var (
		files  []File
		failed error
		loaded = map[string][]patch.Patch{}
	)

	write := func(dir, topic string, documents *document.Config, secret bool) error {
		file := File{Path: path.Join(folder.PatchesDir, dir, topic+".yaml"), Secret: secret}

		var err error
		if file.Text, err = documents.Bytes(); err != nil {
			return err
		}

		read, err := patch.Load(document.Source{Name: file.Path, Data: file.Text})
		files, loaded[dir] = append(files, file), append(loaded[dir], read)

		return err
	}

	all.walk(nil, func(l *level, above []patch.Edit) {
		for _, file := range l.files(above) {
			if failed == nil {
				failed = write(l.dir, file.topic, file.documents, file.topic == secretsTopic)
			}
		}
	})

	if failed != nil {
		return nil, failed
	}

	for _, m := range all.members {
		patches := slices.Clone(loaded[folder.AllDir])
		for _, dir := range m.dirs() {
			patches = append(patches, loaded[dir]...)
		}

		patched, err := patch.Apply(m.base, patches)
		if err != nil {
			return nil, fmt.Errorf("trying the patches of %s: %w", m.Name, err)
		}

		rest, topic := patch.Between(patched.Config, m.target), remainderTopic
		if hasSecrets(rest) {
			topic += "-" + secretsTopic
		}

		if len(rest.IDs()) > 0 {
			if err := write(folder.NodeDir+"/"+m.Name, topic, rest, hasSecrets(rest)); err != nil {
				return nil, err
			}
		}
	}

	return files, nil
}
