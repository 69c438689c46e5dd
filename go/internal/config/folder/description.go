package folder

import (
	"cmp"
	"errors"
	"fmt"
	"net/netip"
	"net/url"
	"regexp"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"daytwo.talos/internal/base/address"
	"daytwo.talos/internal/base/finding"
	"daytwo.talos/internal/base/version"
	"daytwo.talos/internal/config/document"
	"daytwo.talos/internal/config/schematic"
)

// description is cluster.yaml as it was written, before nodes inherit anything.
type description struct {
	Folder

	defaults settings
	pools    map[string]*pool
	nodes    map[string]*describedNode
	data     map[string]any

	// root, and these keys, are where messages about the whole point.
	root, contractKey, poolsKey, nodesKey value
}

var descriptionKeys = []key[description]{
	{"format", "The version of the folder's layout.", schema{"const": Format}, func(*description, value) error { return nil }},
	{"name", "The cluster's name.", textSchema, readText(parseClusterName, func(d *description) *string { return &d.Name })},
	{"endpoint", "The URL of the Kubernetes API.", schema{"type": "string", "pattern": "^https://"}, readText(parseEndpoint, func(d *description) *string { return &d.Endpoint })},
	{"talos", "The version of Talos.", versionSchema, readText(version.Parse, func(d *description) *version.Version { return &d.Talos })},
	{"kubernetes", "The version of Kubernetes.", versionSchema, readText(version.Parse, func(d *description) *version.Version { return &d.Kubernetes })},
	{"contract", "The form of the configs. It stays as it was when the cluster was made.", schema{"type": "string", "pattern": `^v?1\.\d+(\.\d+)?$`}, readContract},
	{"factory", "The Image Factory, if not the public one.", textSchema, readText(parseFactory, func(d *description) *string { return &d.Factory })},
	{"data", "Values for patches that are templates, as .Data.", schema{"type": "object"}, func(d *description, v value) error { return readData(&d.data, v) }},
	{"defaults", "What a node takes if neither it nor its pool says.", definition("defaults"), func(d *description, v value) error {
		return d.defaults.read(v)
	}},
	{"pools", "Groups of nodes with the same settings, by name.", mapOf(definition("pool")), (*description).readPools},
	{"nodes", "The machines, by their names in Kubernetes.", nodesSchema, (*description).readNodes},
}

// read adds a file or a variable. A later one outranks an earlier one, key by key within each pool and node.
func (d *description) read(source document.Source) error {
	roots, err := source.Parse()

	switch {
	case err != nil:
		return err
	case len(roots) == 0:
		return source.Errorf(0, "is empty")
	case len(roots) > 1:
		return source.Errorf(roots[1].Line, "a second document begins. A folder describes one cluster")
	case document.Child(roots[0], "machine") != nil:
		return source.Errorf(0, "is a machine config or a patch, and no description of a cluster")
	}

	root := value{node: roots[0], source: &source, line: roots[0].Line}
	if d.root.node == nil {
		d.root, d.poolsKey, d.nodesKey = root, root, root
	}

	// A newer format may have keys that would otherwise be called unknown.
	if format := document.Child(root.node, "format"); !document.IsNull(format) && format.Value != strconv.Itoa(Format) {
		return source.Errorf(format.Line, "format: this release reads format %d, and no other. A newer one needs a newer daytwo.talos", Format)
	}

	return readKeys(d, root, descriptionKeys)
}

// defaultContract never changes, so that neither a new release of ours nor a new `talos` alters a config.
var defaultContract = version.Version{Major: 1, Minor: 12}

// complete checks what the keys say together.
func (d *description) complete() error {
	var mistakes []error

	for _, required := range []struct {
		missing      bool
		key, example string
	}{
		{d.Name == "", "name", "prod"},
		{d.Endpoint == "", "endpoint", "https://192.0.2.5:6443"},
		{d.Talos.IsZero(), "talos", "v1.12.6"},
		{d.Kubernetes.IsZero(), "kubernetes", "v1.34.3"},
		{len(d.nodes) == 0, "nodes", "{cp1: {address: 192.0.2.10, role: controlplane}}"},
		{d.Contract.IsZero() && !d.Talos.IsZero() && d.Talos.Minor < defaultContract.Minor, "contract", "v" + d.Talos.Line()},
	} {
		if required.missing {
			mistakes = append(mistakes, d.root.errorf("%s is missing. Add it, as in %s: %s", required.key, required.key, required.example))
		}
	}

	if d.Contract.IsZero() {
		d.Contract, d.contractKey = defaultContract, d.root
	}

	return errors.Join(mistakes...)
}

func parseClusterName(given string) (string, error) {
	if len(given) > 253 || strings.ContainsFunc(given, func(r rune) bool { return !strconv.IsPrint(r) }) {
		return "", errors.New("must be one line of at most 253 bytes")
	}

	return given, nil
}

// parseEndpoint keeps the text as it is, since the endpoint is also the issuer of every service account token.
func parseEndpoint(given string) (string, error) {
	const example = "such as https://192.0.2.5:6443, or https://[2001:db8::5]:6443"

	parsed, err := url.Parse(given)
	if err == nil && parsed.User != nil {
		return "", errors.New("must not hold a user name or a password")
	}

	if err == nil {
		_, err = address.ParseEndpoint(parsed.Host)
	}

	if _, bare := netip.ParseAddr(strings.TrimPrefix(given, "https://")); err != nil || parsed.Scheme != "https" || bare == nil && strings.Contains(parsed.Host, ":") {
		return "", fmt.Errorf("%q is not a URL with https and a port, %s", finding.Shorten(given, longestQuoted), example)
	}

	return given, nil
}

func parseFactory(given string) (string, error) {
	_, err := schematic.ParseFactory(given)

	return given, err
}

var contractPattern = regexp.MustCompile(`^[vV]?1\.(\d{1,4})(\.\d+(-\S+)?)?$`)

func readContract(d *description, v value) error {
	given, err := v.text()
	if err != nil || given == "" {
		return err
	}

	match := contractPattern.FindStringSubmatch(given)
	if match == nil {
		return v.errorf("%q is not a minor release of Talos, such as v1.12", finding.Shorten(given, longestQuoted))
	}

	switch minor, _ := strconv.Atoi(match[1]); {
	case given == "1.1":
		return v.errorf("1.1 is what YAML makes of the number 1.10. Write v1.10")
	case minor < OldestContract || minor > NewestContract:
		return v.errorf("this release renders the forms v1.%d to v1.%d. Newer Talos reads them too", OldestContract, NewestContract)
	default:
		d.Contract, d.contractKey = version.Version{Major: 1, Minor: minor}, v

		return nil
	}
}

func readData(into *map[string]any, v value) error {
	if v.node.Kind != yaml.MappingNode || v.node.Decode(into) != nil {
		return v.errorf("must be a mapping of keys to values")
	}

	return nil
}

// named yields the entries of a mapping by names that can be a host's and a folder's. Kubernetes has no capitals in them.
func named(v value, visit func(name string, entry value) error) error {
	mistakes, first := []error{v.mustBeMapping()}, map[string]value{}

	for given, entry := range v.entries() {
		mistakes = append(mistakes, visitNamed(first, given, entry, visit))
	}

	return errors.Join(mistakes...)
}

var namePattern = regexp.MustCompile(`^[a-z0-9]([a-z0-9_.-]{0,251}[a-z0-9])?$`)

func visitNamed(first map[string]value, given string, entry value, visit func(name string, entry value) error) error {
	name := strings.ToLower(strings.TrimSpace(given))

	if earlier, repeated := first[name]; repeated {
		return entry.errorf("the name %s is taken already, at %s", name, earlier.where())
	}

	if first[name] = entry; !namePattern.MatchString(name) {
		return entry.errorf("a name has letters, digits, dots and hyphens, and begins and ends with a letter or a digit")
	}

	return visit(name, entry)
}

// pool is what a group of nodes shares.
type pool struct {
	settings

	role string
}

var poolKeys = append(inherited(func(p *pool) *settings { return &p.settings }),
	key[pool]{"role", "The role of the pool's nodes.", roleSchema, func(p *pool, v value) error { return readRole(&p.role, v) }})

func (d *description) readPools(v value) error {
	d.poolsKey = v

	return named(v, func(name string, entry value) error {
		d.pools[name] = cmp.Or(d.pools[name], &pool{})

		return errors.Join(readKeys(d.pools[name], entry, poolKeys), checkOneInstaller(entry))
	})
}
