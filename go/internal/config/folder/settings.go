package folder

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/distribution/reference"
	"github.com/siderolabs/talos/pkg/machinery/config/types/v1alpha1"
	"github.com/siderolabs/talos/pkg/machinery/labels"
	"go.yaml.in/yaml/v3"

	"daytwo.talos/internal/base/finding"
	"daytwo.talos/internal/base/version"
	"daytwo.talos/internal/config/document"
	"daytwo.talos/internal/config/schematic"
)

// settings are what a node takes from itself, else its pool, else the defaults. Each is zero if it was left out.
type settings struct {
	talos          version.Version
	disk           *Disk
	installer      *installer
	platform       string
	secureBoot     *bool
	labels, taints map[string]string
	patches        []value
}

// installer is one of three ways to say the same, so they are inherited as one.
type installer struct {
	extensions       []string
	schematic, image string
	at               value
}

var settingKeys = []key[settings]{
	{"talos", "An older version of Talos, to hold nodes back.", versionSchema, readText(version.Parse, func(s *settings) *version.Version { return &s.talos })},
	{"disk", "The disk to install on: a path, or a selector.", diskSchema, readDisk},
	{"extensions", "System extensions by name, such as siderolabs/iscsi-tools.", listOf(textSchema), readExtensions},
	{"schematic", "The ID of an Image Factory schematic, instead of extensions.", schema{"type": "string", "pattern": "^[0-9a-f]{64}$"}, readSchematic},
	{"image", "An installer image of your own, instead of extensions. Without a tag, it follows talos.", textSchema, readImage},
	{"platform", "The Talos platform, such as nocloud or aws. A new machine's default is metal.", textSchema, readText(parsePlatform, func(s *settings) *string { return &s.platform })},
	{"secure_boot", "Whether to use the factory's Secure Boot installer.", schema{"type": "boolean"}, func(s *settings, v value) (err error) {
		s.secureBoot, err = v.boolean()

		return err
	}},
	{"labels", "Labels of the Node.", mapOf(scalarSchema), readLabels},
	{"taints", "Taints of the Node, as key: value:Effect, or a list of key=value:Effect.", anyOf(mapOf(textSchema), listOf(textSchema)), readTaints},
	{"patches", "Patches that come after those of the folders: each is YAML, or a path from the cluster folder.", schema{"type": "array"}, func(s *settings, v value) error {
		s.patches = v.items()

		return nil
	}},
}

// inherited makes the settings keys of something that has settings.
func inherited[T any](of func(*T) *settings) []key[T] {
	keys := make([]key[T], len(settingKeys))
	for i, k := range settingKeys {
		keys[i] = key[T]{k.name, k.doc, k.schema, func(into *T, v value) error { return k.read(of(into), v) }}
	}

	return keys
}

func (s *settings) read(v value) error {
	return errors.Join(readKeys(s, v, settingKeys), checkOneInstaller(v))
}

// or fills what was left out from wider settings.
func (s settings) or(wider settings) settings {
	s.talos, s.disk, s.installer = cmp.Or(s.talos, wider.talos), cmp.Or(s.disk, wider.disk), cmp.Or(s.installer, wider.installer)
	s.platform, s.secureBoot = cmp.Or(s.platform, wider.platform), cmp.Or(s.secureBoot, wider.secureBoot)

	if s.labels == nil {
		s.labels = wider.labels
	}

	if s.taints == nil {
		s.taints = wider.taints
	}

	if s.patches == nil {
		s.patches = wider.patches
	}

	return s
}

func checkOneInstaller(v value) error {
	first := ""

	for name, entry := range v.entries() {
		empty := !entry.isSet() || entry.node.Kind == yaml.ScalarNode && entry.node.Value == ""

		switch {
		case empty || !slices.Contains([]string{"extensions", "schematic", "image"}, name):
		case first != "":
			return entry.errorf("it excludes %s, since each of them names the whole installer", first)
		default:
			first = name
		}
	}

	return nil
}

func readExtensions(s *settings, v value) error {
	names := []string{}

	for _, item := range v.items() {
		given, err := item.text()
		if err != nil {
			return err
		}

		names = append(names, strings.FieldsFunc(given, func(r rune) bool { return r == ',' || r == ' ' })...)
	}

	if v.node.Kind == yaml.ScalarNode && len(names) == 0 {
		return nil
	}

	s.installer = &installer{extensions: append([]string{}, schematic.OfExtensions(names).Extensions()...), at: v}

	return v.explain(schematic.CheckNames(names))
}

func readSchematic(s *settings, v value) error {
	id, err := v.text()

	switch id = strings.ToLower(id); {
	case err != nil:
		return v.errorf("must be a schematic's ID. The module talos_schematic registers a schematic and returns its ID")
	case id == "":
		return nil
	case !schematic.IsID(id):
		return v.errorf("%q is not a schematic's ID, which has 64 hexadecimal digits", finding.Shorten(id, longestQuoted))
	default:
		s.installer = &installer{schematic: id, at: v}

		return nil
	}
}

func readImage(s *settings, v value) error {
	image, err := v.text()
	if err != nil || image == "" {
		return err
	}

	if _, err := reference.ParseNamed(image); err != nil && !errors.Is(err, reference.ErrNameNotCanonical) {
		return v.errorf("must be the name of an image, such as registry.example/talos/installer: %v", err)
	}

	s.installer = &installer{image: image, at: v}

	return nil
}

var platformPattern = regexp.MustCompile(`^[a-z][a-zA-Z0-9-]{0,39}$`)

func parsePlatform(given string) (string, error) {
	if given != "equinixMetal" {
		given = strings.ToLower(given)
	}

	if !platformPattern.MatchString(given) {
		return "", fmt.Errorf("%q is not a platform such as metal, nocloud or aws", finding.Shorten(given, longestQuoted))
	}

	return given, nil
}

var selectorKeys = []key[Disk]{
	selectorKey("size", "The size, such as '>= 500GB'."), selectorKey("model", "The model. It may hold a *."), selectorKey("serial", "The serial number. It may hold a *."),
	selectorKey("wwid", "The world wide ID. It may hold a *."), selectorKey("type", "ssd, hdd, nvme or sd. ssd matches NVMe too."),
	selectorKey("uuid", "The UUID. It may hold a *."), selectorKey("modalias", "The modalias. It may hold a *."), selectorKey("busPath", "The bus path. It may hold a *."),
}

func selectorKey(name, doc string) key[Disk] {
	return key[Disk]{name, doc, scalarSchema, func(disk *Disk, v value) error {
		given, err := v.text()

		switch {
		case err != nil || given == "":
			return err
		case name == "type":
			given, err = v.choice(map[string]string{"ssd": "ssd", "hdd": "hdd", "nvme": "nvme", "sd": "sd"}, "ssd, hdd, nvme or sd")
		case name == "size" && document.Text(given).Decode(new(v1alpha1.InstallDiskSizeMatcher)) != nil:
			err = v.errorf("%q is not a size such as 500GB or '>= 1TB'", finding.Shorten(given, longestQuoted))
		}

		disk.Selector[name] = given

		return err
	}}
}

func readDisk(s *settings, v value) error {
	if v.node.Kind == yaml.MappingNode {
		s.disk = &Disk{Selector: map[string]string{}}

		err := readKeys(s.disk, v, selectorKeys)
		if err == nil && len(s.disk.Selector) == 0 {
			err = v.errorf("an empty selector would match any disk")
		}

		return err
	}

	path, err := v.text()

	switch {
	case err != nil || path == "":
		return err
	case !strings.HasPrefix(path, "/dev/"):
		return v.errorf("%q is not a path such as /dev/sda, nor a selector such as {serial: S4EWNX0R}", finding.Shorten(path, longestQuoted))
	default:
		s.disk = &Disk{Path: path}

		return nil
	}
}

// readPairs takes a mapping, or a list of texts that split cuts into key and value.
func readPairs(v value, split func(string) (key, value string), check func(map[string]string) error) (map[string]string, error) {
	pairs := map[string]string{}

	for name, entry := range v.entries() {
		given, err := entry.text()
		if err != nil {
			return nil, err
		}

		pairs[name] = given
	}

	for _, item := range v.items() {
		if v.node.Kind == yaml.MappingNode {
			break
		}

		given, err := item.text()
		if err != nil {
			return nil, err
		}

		name, rest := split(given)
		if _, repeated := pairs[name]; repeated {
			return nil, item.errorf("repeats the key %s, and Talos keeps one value for each", finding.Shorten(name, longestQuoted))
		}

		pairs[name] = rest
	}

	for _, name := range slices.Sorted(maps.Keys(pairs)) {
		if err := check(map[string]string{name: pairs[name]}); err != nil {
			_, reason, _ := strings.Cut(err.Error(), "* ")

			return nil, v.errorf("%s", finding.Shorten(strings.Join(strings.Fields(cmp.Or(reason, err.Error())), " "), 4*longestQuoted))
		}
	}

	return pairs, nil
}

func readLabels(s *settings, v value) (err error) {
	s.labels, err = readPairs(v, func(pair string) (string, string) {
		name, rest, _ := strings.Cut(pair, "=")

		return name, rest
	}, labels.Validate)

	return err
}

func readTaints(s *settings, v value) (err error) {
	s.taints, err = readPairs(v, func(taint string) (string, string) {
		if name, rest, hasValue := strings.Cut(taint, "="); hasValue {
			return name, rest
		}

		name, effect, _ := strings.Cut(taint, ":")

		return name, effect
	}, labels.ValidateTaints)

	return err
}
