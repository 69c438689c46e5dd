package cosi

import (
	"log"

	cosiapi "github.com/cosi-project/runtime/api/v1alpha1"
	"github.com/cosi-project/runtime/pkg/resource"
	"github.com/cosi-project/runtime/pkg/resource/meta"
	"github.com/cosi-project/runtime/pkg/resource/protobuf"
	"github.com/cosi-project/runtime/pkg/resource/typed"
	"github.com/siderolabs/protoenc"
	"github.com/siderolabs/talos/pkg/machinery/resources/config"
	"github.com/siderolabs/talos/pkg/machinery/resources/runtime"
	"go.yaml.in/yaml/v3"
	"google.golang.org/protobuf/encoding/protowire"
)

// PublishConfig shows a config under an ID, with its bytes untouched. Its version rises even if they are the same.
func (s *Store) PublishConfig(id resource.ID, raw []byte) {
	envelope := &cosiapi.Resource{
		Metadata: &cosiapi.Metadata{Namespace: config.NamespaceName, Type: config.MachineConfigType, Id: id, Version: "undefined", Phase: "running"},
		Spec:     &cosiapi.Spec{ProtoSpec: protowire.AppendBytes(protowire.AppendTag(nil, 1, protowire.BytesType), raw), YamlSpec: string(raw)},
	}
	if s.version.Minor >= 12 {
		text, _ := yaml.Marshal(string(raw)) // any string can be encoded
		envelope.Metadata.Annotations, envelope.Spec.YamlSpec = map[string]string{"talos.dev/yaml-spec": "1"}, string(text)
	}
	wanted, err := protobuf.Unmarshal(envelope)
	if err != nil {
		log.Printf("resources: %v", err)
		return
	}
	s.put(wanted)
}

// BootID is a resource of Talos 1.14 that machinery lacks.
type BootID = typed.Resource[BootIDSpec, bootIDType]

// BootIDSpec is its content.
type BootIDSpec struct {
	BootID string `yaml:"bootID" protobuf:"1"`
}

// DeepCopy implements typed.DeepCopyable.
func (s BootIDSpec) DeepCopy() BootIDSpec { return s }

// MarshalProto implements protobuf.ProtoMarshaler.
func (s *BootIDSpec) MarshalProto() ([]byte, error) { return protoenc.Marshal(s) }

type bootIDType struct{}

func (bootIDType) ResourceDefinition() meta.ResourceDefinitionSpec {
	return meta.ResourceDefinitionSpec{Type: "BootIDs.runtime.talos.dev", DefaultNamespace: runtime.NamespaceName}
}

// NewBootID returns the resource.
func NewBootID(id string) *BootID {
	return newRuntime[BootIDSpec, bootIDType]("boot-id", BootIDSpec{id})
}

// Schematic is a resource of Talos 1.14 that machinery lacks.
type Schematic = typed.Resource[SchematicSpec, schematicType]

// SchematicSpec is its content.
type SchematicSpec struct {
	SchematicID string `yaml:"schematicId" protobuf:"1"`
	Flavor      string `yaml:"flavor" protobuf:"2"`
	APIURL      string `yaml:"apiUrl" protobuf:"3"`
}

// DeepCopy implements typed.DeepCopyable.
func (s SchematicSpec) DeepCopy() SchematicSpec { return s }

// MarshalProto implements protobuf.ProtoMarshaler.
func (s *SchematicSpec) MarshalProto() ([]byte, error) { return protoenc.Marshal(s) }

type schematicType struct{}

func (schematicType) ResourceDefinition() meta.ResourceDefinitionSpec {
	return meta.ResourceDefinitionSpec{Type: "ImageFactorySchematics.runtime.talos.dev", DefaultNamespace: runtime.NamespaceName}
}

// NewSchematic returns the resource.
func NewSchematic(spec SchematicSpec) *Schematic {
	return newRuntime[SchematicSpec, schematicType]("image-factory-schematic", spec)
}

// InstallStatus is a resource of Talos 1.14 that machinery lacks.
type InstallStatus = typed.Resource[InstallStatusSpec, installStatusType]

// InstallPhase is how far the install from UnattendedInstallConfig has come.
type InstallPhase int

// The phases.
const (
	InstallPending InstallPhase = iota
	Installing
	Installed
	InstallAwaitsReboot
	InstallFailed
)

// MarshalYAML gives Talos's name for the phase.
func (p InstallPhase) MarshalYAML() (any, error) {
	return []string{"pending", "installing", "installed", "waiting-for-reboot", "failed"}[p], nil
}

// InstallStatusSpec is its content.
type InstallStatusSpec struct {
	Image string       `yaml:"image,omitempty" protobuf:"1"`
	Phase InstallPhase `yaml:"phase,omitempty" protobuf:"2"`
	Error string       `yaml:"error,omitempty" protobuf:"3"`
}

// DeepCopy implements typed.DeepCopyable.
func (s InstallStatusSpec) DeepCopy() InstallStatusSpec { return s }

// MarshalProto implements protobuf.ProtoMarshaler.
func (s *InstallStatusSpec) MarshalProto() ([]byte, error) { return protoenc.Marshal(s) }

type installStatusType struct{}

func (installStatusType) ResourceDefinition() meta.ResourceDefinitionSpec {
	return meta.ResourceDefinitionSpec{Type: "UnattendedInstallStatuses.runtime.talos.dev", DefaultNamespace: runtime.NamespaceName}
}

// NewInstallStatus returns the resource.
func NewInstallStatus(spec InstallStatusSpec) *InstallStatus {
	return newRuntime[InstallStatusSpec, installStatusType]("unattended-install", spec)
}

func newRuntime[S typed.DeepCopyable[S], T typed.Extension](id resource.ID, spec S) *typed.Resource[S, T] {
	var kind T
	return typed.NewResource[S, T](resource.NewMetadata(runtime.NamespaceName, kind.ResourceDefinition().Type, id, resource.VersionUndefined), spec)
}
