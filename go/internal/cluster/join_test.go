package cluster

import (
	"errors"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestEveryMachineIsAMemberOrIsNamed(t *testing.T) {
	var (
		cp1, w1 = Member{Name: "cp1", ControlPlane: true}, Member{Name: "w1"}
		cp2     = Member{Name: "cp2", ControlPlane: true}
		silent  = errors.New("no answer")
	)

	for name, c := range map[string]struct {
		registered []Member
		other      nodeless
		members    []string
		remedy     string
	}{
		"one that is not to register":        {[]Member{cp1}, nodeless{Node: Node{Member: Member{Name: "w2", Unregistered: true}}}, []string{"cp1", "w2"}, ""},
		"a Node under another address":       {[]Member{cp1, w1}, nodeless{Node: Node{Member: w1}}, []string{"cp1", "w1"}, ""},
		"a hidden control plane's dead peer": {[]Member{w1}, nodeless{Node: Node{Member: cp2, Err: silent}, inEtcd: true}, []string{"cp2", "w1"}, ""},
		"a kubelet that failed to register":  {[]Member{cp1}, nodeless{Node: Node{Member: w1}}, []string{"cp1"}, "kubelet's log"},
		"a removed machine in discovery":     {[]Member{w1}, nodeless{Node: Node{Member: cp2, Err: silent}}, []string{"w1"}, "discovery forgets"},
		"an etcd member that was left":       {[]Member{cp1}, nodeless{Node: Node{Member: cp2, Err: silent}, inEtcd: true}, []string{"cp1"}, "talos_etcd_member"},
	} {
		t.Run(name, func(t *testing.T) {
			members, leftOut := join(c.registered, []nodeless{c.other})
			assert.Equal(t, c.members, Names(members))

			if c.remedy == "" {
				assert.Empty(t, leftOut)
			} else if assert.Len(t, leftOut, 1) {
				assert.Contains(t, leftOut[0].Remedy, c.remedy)
			}
		})
	}
}
