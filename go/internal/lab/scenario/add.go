package scenario

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
)

var (
	numberedName = regexp.MustCompile(`^(cp|w)([1-9]\d{0,2})$`)
	machineName  = regexp.MustCompile(`^[a-z0-9]([a-z0-9-]{0,61}[a-z0-9])?$`)
)

// Another describes a blank machine that comes on top of the present ones. cpN and wN get the addresses that they
// would have had from the start. Any other name gets the last free worker's.
func (p *Plan) Another(name string, own Node, present []Machine) (Machine, error) {
	if !machineName.MatchString(name) || name == "vip" {
		return Machine{}, fmt.Errorf("%q cannot be a machine's name: use lower-case letters, digits and hyphens", name)
	}
	if slices.ContainsFunc(present, func(m Machine) bool { return m.Name == name }) {
		return Machine{}, fmt.Errorf("the lab has a machine %s already", name)
	}
	machine := Machine{Name: name, Number: MaxWorkers, Blank: true}
	taken := func() bool {
		return slices.ContainsFunc(present, func(m Machine) bool { return m.Range == machine.Range && m.Number == machine.Number })
	}
	if match := numberedName.FindStringSubmatch(name); match != nil {
		machine.Number, _ = strconv.Atoi(match[2]) // the pattern admits only short numbers
		if machine.ControlPlane = match[1] == "cp"; machine.ControlPlane {
			machine.Range = ControlPlaneRange
		}
	} else {
		for taken() {
			machine.Number--
		}
	}
	if taken() || machine.Number < 1 || machine.Number > MaxWorkers || machine.ControlPlane && machine.Number > MaxControlPlanes {
		return Machine{}, fmt.Errorf("the lab has no free address for %s: it holds up to cp%d and w%d", name, MaxControlPlanes, MaxWorkers)
	}
	return machine, p.describe(&machine, own)
}
