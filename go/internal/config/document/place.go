package document

import (
	"cmp"
	"reflect"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/siderolabs/crypto/x509"
	"github.com/siderolabs/talos/pkg/machinery/config/configloader"
	"github.com/siderolabs/talos/pkg/machinery/config/types/v1alpha1"
)

// Place is a position in a config. It knows the Go type that machinery reads
// the value there into, which settles whether 1 and "1" differ, and whether an
// empty value says anything.
type Place struct {
	kind string
	// keys lead from the document's root; steps into lists are left out.
	keys []string
	// goType is nil where machinery does not know the kind or the field.
	goType reflect.Type
	// field is true for a field of a struct, as opposed to an entry of a map or list.
	field  bool
	inList bool
}

// Root is the place of a whole document of the kind.
func Root(kind string) Place {
	return Place{kind: kind, goType: documentType(kind)}
}

// Key is the place of a mapping's value.
func (p Place) Key(key string) Place {
	child := Place{kind: p.kind, keys: append(slices.Clip(p.keys), key), inList: p.inList}

	switch parent := p.valueType(); {
	case parent == nil:
	case parent.Kind() == reflect.Interface:
		child.goType = parent
	case parent.Kind() == reflect.Map:
		child.goType = parent.Elem()
	case parent.Kind() == reflect.Struct:
		child.goType, child.field = fieldType(parent, key), true
	}

	return child
}

// Item is the place of a list's items.
func (p Place) Item() Place {
	item := Place{kind: p.kind, keys: p.keys, inList: true}

	switch parent := p.valueType(); {
	case parent == nil:
	case parent.Kind() == reflect.Interface, parent == reflect.TypeFor[stringOrList]():
		item.goType = parent
	case parent.Kind() == reflect.Slice:
		item.goType = parent.Elem()
	}

	return item
}

// Kind is the kind of the document that the place is in.
func (p Place) Kind() string {
	return p.kind
}

// Known reports whether machinery knows what belongs here.
func (p Place) Known() bool {
	return p.goType != nil
}

// Field reports whether the key is fixed by Talos, not chosen by the user.
func (p Place) Field() bool {
	return p.field
}

// LastKey is the key of the value, or of the list that it is in.
func (p Place) LastKey() string {
	if len(p.keys) == 0 {
		return ""
	}

	return p.keys[len(p.keys)-1]
}

// ParentKey is the key before LastKey.
func (p Place) ParentKey() string {
	return Place{keys: p.keys[:max(len(p.keys)-1, 0)]}.LastKey()
}

// String is the pattern that tables name this place by: machine.files.content
// in the main document, and WireguardConfig:peers.presharedKey in another.
func (p Place) String() string {
	if p.kind == V1Alpha1 {
		return strings.Join(p.keys, ".")
	}

	return p.kind + ":" + strings.Join(p.keys, ".")
}

// Within reports whether the place is at or below one of the patterns. A
// pattern that ends in a colon covers a whole kind.
func (p Place) Within(patterns ...string) bool {
	own := p.String()

	return slices.ContainsFunc(patterns, func(pattern string) bool {
		rest, found := strings.CutPrefix(own, pattern)

		return found && (rest == "" || rest[0] == '.' || strings.HasSuffix(pattern, ":"))
	})
}

type keyPair struct {
	Crt string `yaml:"crt"`
	Key string `yaml:"key"`
}

// stringOrList is the value of an extra argument, which can be a list from Talos 1.13.
type stringOrList string

// standIns describe the types whose YAML form is not that of their Go fields.
var standIns = map[reflect.Type]reflect.Type{
	reflect.TypeFor[v1alpha1.Unstructured]():            reflect.TypeFor[any](),
	reflect.TypeFor[v1alpha1.ArgValue]():                reflect.TypeFor[stringOrList](),
	reflect.TypeFor[v1alpha1.Base64Bytes]():             reflect.TypeFor[string](),
	reflect.TypeFor[x509.PEMEncodedCertificateAndKey](): reflect.TypeFor[keyPair](),
	reflect.TypeFor[x509.PEMEncodedCertificate]():       reflect.TypeFor[keyPair](),
	reflect.TypeFor[x509.PEMEncodedKey]():               reflect.TypeFor[keyPair](),
}

var durationType = reflect.TypeFor[time.Duration]()

func (p Place) valueType() reflect.Type {
	goType := p.goType
	for goType != nil && goType.Kind() == reflect.Pointer {
		goType = goType.Elem()
	}

	if standIn, ok := standIns[goType]; ok {
		return standIn
	}

	return goType
}

func (p Place) freeForm() bool {
	return p.goType == nil || p.valueType().Kind() == reflect.Interface
}

func fieldType(parent reflect.Type, key string) reflect.Type {
	for i := range parent.NumField() {
		field := parent.Field(i)
		name, flags, _ := strings.Cut(field.Tag.Get("yaml"), ",")

		switch {
		case flags == "inline" && field.Type.Kind() == reflect.Struct:
			if found := fieldType(field.Type, key); found != nil {
				return found
			}
		case field.IsExported() && cmp.Or(name, strings.ToLower(field.Name)) == key:
			return field.Type
		}
	}

	return nil
}

var documentTypes sync.Map

// documentType loads an empty document, since machinery keeps its registry to itself.
func documentType(kind string) reflect.Type {
	if kind == V1Alpha1 {
		return reflect.TypeFor[v1alpha1.Config]()
	}

	cached, ok := documentTypes.Load(kind)
	if !ok {
		if loaded, err := configloader.NewFromBytes([]byte("apiVersion: v1alpha1\nkind: " + quote(kind))); err == nil {
			cached = reflect.TypeOf(loaded.Documents()[0])
		}

		documentTypes.Store(kind, cached)
	}

	goType, _ := cached.(reflect.Type)

	return goType
}
