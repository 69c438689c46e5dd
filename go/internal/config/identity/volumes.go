package identity

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"daytwo.talos/internal/base/finding"
	"daytwo.talos/internal/config/document"
)

// volumeKeys maps each volume to its encryption keys, of which a plain volume has none. The keys hold secrets.
func volumeKeys(config *document.Config) map[string][]string {
	volumes := map[string][]string{"STATE": nil, "EPHEMERAL": nil}

	for _, root := range config.Roots() {
		switch id := document.IDOf(root); id.Kind {
		case document.V1Alpha1:
			for name, encryption := range document.Entries(document.Child(root, "machine", "systemDiskEncryption")) {
				volumes[strings.ToUpper(name)] = append(volumes[strings.ToUpper(name)], keysOf(encryption)...)
			}
		case "VolumeConfig":
			volumes[id.Name] = append(volumes[id.Name], keysOf(document.Child(root, "encryption"))...)
		case "UserVolumeConfig", "RawVolumeConfig", "SwapVolumeConfig":
			volumes[id.String()] = keysOf(document.Child(root, "encryption"))
		}
	}

	return volumes
}

// keysOf reduces each key to what decides whether it opens its slot.
func keysOf(encryption *yaml.Node) []string {
	var keys []string

	for _, item := range items(document.Child(encryption, "keys")) {
		var key struct {
			Slot        int
			Static      struct{ Passphrase string }
			NodeID      *struct{} `yaml:"nodeID"`
			KMS, TPM    *struct{}
			LockToState bool `yaml:"lockToState"`
		}

		// A malformed key is for the node to reject. A KMS may move to another endpoint and keep its keys.
		_ = item.Decode(&key)

		keys = append(keys, fmt.Sprint(key.Slot, key.NodeID != nil, key.KMS != nil, key.TPM != nil, key.LockToState, " ", key.Static.Passphrase))
	}

	slices.Sort(keys)

	return keys
}

// RekeyedVolumes lists the volumes that both configs have, with other encryption keys. Talos enrolls keys only when it opens a volume.
func RekeyedVolumes(live, next *document.Config) []string {
	was, is := volumeKeys(live), volumeKeys(next)

	return slices.DeleteFunc(slices.Sorted(maps.Keys(was)), func(name string) bool {
		keys, kept := is[name]

		return !kept || slices.Equal(was[name], keys)
	})
}

func (c *comparison) volumes() {
	const wipe = "Talos converts no volume. To wipe it next, stage the config with accept: [volume_unreadable], and reset that partition."

	was, is := volumeKeys(c.live), volumeKeys(c.next)

	for _, name := range RekeyedVolumes(c.live, c.next) {
		switch {
		case len(was[name]) == 0:
			c.add(VolumeLocked, finding.Blocker, name, "the config encrypts a volume that exists and is not encrypted, so it fails to open at the next boot", wipe)
		case len(is[name]) == 0:
			c.add(VolumeLocked, finding.Blocker, name, "the config drops the encryption of an encrypted volume, so it fails to open at the next boot", wipe)
		case !slices.ContainsFunc(is[name], func(key string) bool { return slices.Contains(was[name], key) }):
			c.add(VolumeLocked, finding.Blocker, name, "the config keeps none of the volume's keys in its slot, so it fails to open at the next boot",
				"Add the new key in a slot of its own and reboot, and only then remove the old one.")
		}
	}
}
