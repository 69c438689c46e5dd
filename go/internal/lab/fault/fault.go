// Package fault names what can be made to go wrong in a lab.
package fault

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"time"
)

// Kind is a fault's name on the command line.
type Kind string

// The kinds. Catalog says what each does.
const (
	PowerOff          Kind = "power-off"
	PowerOn           Kind = "power-on"
	PowerCycle        Kind = "power-cycle"
	EtcdDown          Kind = "etcd-down"
	KubeletDown       Kind = "kubelet-down"
	BootFallback      Kind = "boot-fallback"
	LateFallback      Kind = "late-fallback"
	NeverReady        Kind = "never-ready"
	NeverReturns      Kind = "never-returns"
	LosesExtensions   Kind = "loses-extensions"
	PodsUnready       Kind = "pods-unready"
	ServiceFails      Kind = "service-fails"
	DropReply         Kind = "drop-reply"
	DropRequest       Kind = "drop-request"
	SlowInstall       Kind = "slow-install"
	SlowPull          Kind = "slow-pull"
	InstallFails      Kind = "install-fails"
	SlowShutdown      Kind = "slow-shutdown"
	SlowBoot          Kind = "slow-boot"
	MissingImage      Kind = "missing-image"
	RegistryError     Kind = "registry-error"
	BrokenImage       Kind = "broken-image"
	TalosRefused      Kind = "talos-refused"
	TalosSilent       Kind = "talos-silent"
	TalosReset        Kind = "talos-reset"
	KubernetesRefused Kind = "kubernetes-refused"
	KubernetesSilent  Kind = "kubernetes-silent"
	KubernetesReset   Kind = "kubernetes-reset"
	EndpointRefused   Kind = "endpoint-refused"
	EndpointSilent    Kind = "endpoint-silent"
	EndpointReset     Kind = "endpoint-reset"
	TakeVIP           Kind = "take-vip"
	TakeLeadership    Kind = "take-leadership"
	SlowEtcd          Kind = "slow-etcd"
	LatePromotion     Kind = "late-promotion"
	NeverPromoted     Kind = "never-promoted"
	TruncatedSnapshot Kind = "truncated-snapshot"
	CorruptSnapshot   Kind = "corrupt-snapshot"
	EtcdAlarm         Kind = "etcd-alarm"
	EtcdBloat         Kind = "etcd-bloat"
	EtcdZombies       Kind = "etcd-zombie-members"
	ConfigCutsOff     Kind = "config-cuts-off"
	ConfigBreaksNode  Kind = "config-breaks-node"
	ConfigFailsBoot   Kind = "config-fails-boot"
	NewAddress        Kind = "new-address"
	ClockBehind       Kind = "clock-behind"
	BigLog            Kind = "big-log"
	LogsConfig        Kind = "logs-config"
)

// VIP stands for the shared address where a node's name is expected.
const VIP = "vip"

// Scope says what a kind can strike.
type Scope int

// The scopes.
const (
	AnyNode Scope = iota
	ControlPlaneNode
	NodeOrVIP
)

// Description is an entry of the catalog. A Value in brackets is optional.
type Description struct {
	Kind   Kind
	Value  string
	Scope  Scope
	Effect string
}

// Catalog lists all kinds.
var Catalog = []Description{
	{PowerOff, "", AnyNode, "The node stops at once, and tells nobody"},
	{PowerOn, "", AnyNode, "A node that is off starts"},
	{PowerCycle, "", AnyNode, "The node stops at once, and starts after the reboot time"},
	{EtcdDown, "", ControlPlaneNode, "Its etcd member stops, until cleared or rebooted"},
	{KubeletDown, "", AnyNode, "Its kubelet stops and the Node is NotReady, until cleared or rebooted"},
	{BootFallback, "", AnyNode, "After its next upgrade it returns on the old version"},
	{LateFallback, "[DURATION]", AnyNode, "After its next upgrade it shows the new version for 3s, then falls back"},
	{NeverReady, "", AnyNode, "In its next boot the Node stays NotReady"},
	{NeverReturns, "", AnyNode, "At its next reboot it stays off"},
	{LosesExtensions, "", AnyNode, "After its next upgrade it has no schematic and no extensions"},
	{PodsUnready, "", AnyNode, "In its next boot the node is Ready, but its pods are not"},
	{ServiceFails, "[NAME]", AnyNode, "In its next boot the service of an extension fails"},
	{DropReply, "[RPC]", AnyNode, "Its next disruptive call, or the one named, takes effect and is answered with Unavailable"},
	{DropRequest, "[RPC]", AnyNode, "The same call is answered with Unavailable and has no effect"},
	{SlowInstall, "DURATION", AnyNode, "Its installs take that long"},
	{SlowPull, "DURATION", AnyNode, "Its pulls take that long"},
	{InstallFails, "", AnyNode, "Its installer exits with code 1, and writes nothing"},
	{SlowShutdown, "DURATION", AnyNode, "Its Talos API keeps answering that long after its services have stopped"},
	{SlowBoot, "DURATION", AnyNode, "Its reboots take that long"},
	{MissingImage, "TEXT", AnyNode, "It cannot pull images whose names contain the text"},
	{RegistryError, "", AnyNode, "Its next pull meets a passing error, which Talos retries only before 1.14"},
	{BrokenImage, "TEXT", AnyNode, "Its static pods and kubelet fail with images whose names contain the text"},
	{TalosRefused, "", NodeOrVIP, "Its Talos API refuses connections, from other nodes too"},
	{TalosSilent, "", NodeOrVIP, "Its Talos API is open and silent, to other nodes too"},
	{TalosReset, "", NodeOrVIP, "Its Talos API resets connections, from other nodes too"},
	{KubernetesRefused, "", NodeOrVIP, "Its Kubernetes address refuses connections"},
	{KubernetesSilent, "", NodeOrVIP, "Its Kubernetes address is open and silent"},
	{KubernetesReset, "", NodeOrVIP, "Its Kubernetes address resets connections"},
	{EndpointRefused, "", NodeOrVIP, "Both APIs refuse clients; other nodes still reach it"},
	{EndpointSilent, "", NodeOrVIP, "Both APIs are silent to clients; other nodes still reach it"},
	{EndpointReset, "", NodeOrVIP, "Both APIs reset clients' connections; other nodes still reach it"},
	{TakeVIP, "", ControlPlaneNode, "The VIP moves to it, which breaks the VIP's connections"},
	{TakeLeadership, "", ControlPlaneNode, "Its etcd member becomes the leader"},
	{SlowEtcd, "DURATION", ControlPlaneNode, "With no etcd data, it takes that long to act on a bootstrap or to join"},
	{LatePromotion, "DURATION", ControlPlaneNode, "When it joins etcd it stays a learner that long"},
	{NeverPromoted, "", ControlPlaneNode, "When it joins etcd it stays a learner"},
	{TruncatedSnapshot, "", ControlPlaneNode, "Its snapshot streams end early, without an error"},
	{CorruptSnapshot, "", ControlPlaneNode, "Its snapshot streams have one wrong byte"},
	{EtcdAlarm, "", ControlPlaneNode, "Its member raises NOSPACE, and etcd refuses writes"},
	{EtcdBloat, "MEGABYTES", ControlPlaneNode, "Every member's database gains that much unused space"},
	{EtcdZombies, "", ControlPlaneNode, "Its etcd data lists removed members. etcd 3.5.26 deletes them as it starts; with them, a member of 3.6 stays down"},
	{ConfigCutsOff, "[TEXT]", AnyNode, "The next changed config, or any that contains the text, cuts it off while active"},
	{ConfigBreaksNode, "[TEXT]", AnyNode, "Such a config makes the Node NotReady while active"},
	{ConfigFailsBoot, "[TEXT]", AnyNode, "With such a config its boots stop before the kubelet and etcd"},
	{NewAddress, "", AnyNode, "Its next replacement gets another address"},
	{ClockBehind, "DURATION", AnyNode, "The Talos API judges and issues certificates by a clock that is this far behind"},
	{BigLog, "MEGABYTES", AnyNode, "The kubelet's log begins with that much filler"},
	{LogsConfig, "", AnyNode, "The log of machined begins with the machine config, and with each of its lines again in base64"},
}

// Fault is a request to inject or clear a fault.
type Fault struct {
	Node  string
	Kind  Kind
	Value string
	Clear bool
	// For clears the fault that long after it strikes.
	For time.Duration
	// On holds the fault back until the journal's next entry with that action, written as ACTION or ACTION:NODE.
	On string
}

// Describe checks the request, and returns its kind's entry.
func (f Fault) Describe() (Description, error) {
	i := slices.IndexFunc(Catalog, func(d Description) bool { return d.Kind == f.Kind })
	if i < 0 {
		return Description{}, fmt.Errorf("there is no fault %q; `talos-lab faults` lists them", f.Kind)
	}
	description := Catalog[i]
	if err := checkValue(description.Value, f.Value); err != nil && !f.Clear {
		return Description{}, fmt.Errorf("%s: %w", f.Kind, err)
	}
	return description, nil
}

func checkValue(form, value string) (err error) {
	switch {
	case form == "" && value != "":
		err = errors.New("it takes no value")
	case value == "":
		if form != "" && form[0] != '[' {
			err = fmt.Errorf("it needs a value, %s", form)
		}
	case form == "DURATION" || form == "[DURATION]":
		_, err = time.ParseDuration(value)
	case form == "MEGABYTES":
		_, err = strconv.ParseUint(value, 10, 11)
	}
	return err
}

// Set holds the faults in force on one node, with their values.
type Set map[Kind]string

// Has says whether a fault is in force.
func (s Set) Has(kind Kind) bool {
	_, ok := s[kind]
	return ok
}

// Take uses up a fault that strikes once.
func (s Set) Take(kind Kind) bool {
	defer delete(s, kind)
	return s.Has(kind)
}

// Duration gives a fault's value, or otherwise if it has none.
func (s Set) Duration(kind Kind, otherwise time.Duration) time.Duration {
	if duration, err := time.ParseDuration(s[kind]); err == nil {
		return duration
	}
	return otherwise
}
