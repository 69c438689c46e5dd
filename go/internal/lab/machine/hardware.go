package machine

import (
	"slices"
	"strconv"

	"daytwo.talos/internal/lab/fault"
	"daytwo.talos/internal/lab/journal"
	"daytwo.talos/internal/lab/scenario"
)

// What an operator does to machines from outside Talos.

// Add switches on one more blank machine.
func (w *World) Add(name string, keys scenario.Node) error {
	w.mu.Lock()
	defer w.mu.Unlock()
	var present []scenario.Machine
	for _, m := range w.machines {
		present = append(present, m.Machine)
	}
	plan, err := w.Plan.Another(name, keys, present)
	if err != nil {
		return err
	}
	w.Images.Declare(plan.Image.Schematic, w.Plan.Schematics[plan.Image.Schematic])
	m, err := newMachine(w, plan)
	if err != nil {
		return err
	}
	w.machines = append(w.machines, m)
	m.noteChange(journal.Add, "", nil)
	m.powerOn()
	if err := m.connect(); err != nil {
		return err
	}
	return w.writeNodeList()
}

// Replace destroys a machine and makes it anew, and returns when the new one has started.
func (w *World) Replace(name string, maintenance bool) error {
	return w.whileOff(name, journal.Replace, []string{"maintenance", strconv.FormatBool(maintenance)}, func(m *Machine) error {
		m.manufacture(m.origin)
		if maintenance && !m.Blank {
			m.disk.config, m.disk.empty = nil, m.Image.Version.Minor >= 13
		}
		if !m.faults.Take(fault.NewAddress) {
			return nil
		}
		m.address = w.Network.spare(w.newAddresses)
		w.newAddresses++
		return w.writeNodeList()
	})
}

// Wipe erases a machine's system disk, unknown to the cluster, and starts the same hardware from its first image.
func (w *World) Wipe(name string) error {
	return w.whileOff(name, journal.Wipe, nil, func(m *Machine) error {
		m.wipeEphemeral()
		m.disk = m.blankDisk()
		return nil
	})
}

// Destroy takes a machine away for good. The cluster is not told.
func (w *World) Destroy(name string) error {
	return w.whileOff(name, journal.Destroy, nil, func(m *Machine) error {
		m.wipeEphemeral()
		m.disk = disk{}
		w.machines = slices.DeleteFunc(w.machines, func(other *Machine) bool { return other == m })
		w.announce()
		return w.writeNodeList()
	})
}

// whileOff cuts a machine's power, changes it under the lock, and returns when what is left of it has started.
func (w *World) whileOff(name, action string, details []string, change func(*Machine) error) error {
	m, err := w.find(name)
	if err != nil {
		return err
	}
	var s *sequence
	m.update(func() {
		m.noteChange(action, "", nil, details...)
		s = m.interrupt("power", "", func(s *sequence) {
			s.halt(0)
			s.step(func() { err = change(m) })
			if action != journal.Destroy {
				s.powerUp()
			}
		})
	})
	<-s.done
	return err
}
