package upgrade

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"daytwo.talos/internal/base/finding"
	"daytwo.talos/internal/base/version"
	"daytwo.talos/internal/cluster"
	"daytwo.talos/internal/cluster/image"
	"daytwo.talos/internal/config/schematic"
	"daytwo.talos/internal/maintenance"
)

// customised reports whether a plain image would take something from the machine.
func (m Machine) customised() bool {
	return len(m.Extensions) > 0 || m.Schematic != "" && m.Schematic != image.EmptySchematic
}

// customisation names what a plain image would take from the machine.
func (m Machine) customisation() string {
	if len(m.Extensions) == 0 {
		return "the kernel arguments and overlay of schematic " + m.Schematic
	}

	return strings.Join(m.Extensions, ", ")
}

// CheckInstaller judges what an installer would do to a machine besides changing its version.
func CheckInstaller(machine Machine, installer image.Installer, release version.Version) []finding.Finding {
	if machine.Platform == "container" {
		return []finding.Finding{{
			Code: version.UnsupportedPath, Severity: finding.Blocker, Final: true, Node: machine.Name,
			Message: "it runs in a container, where Talos cannot upgrade itself.", Remedy: "Make the container anew from the newer Talos image.",
		}}
	}

	var findings []finding.Finding

	add := func(code finding.Code, severity finding.Severity, remedy, format string, args ...any) {
		findings = append(findings, finding.Finding{Code: code, Severity: severity, Node: machine.Name, Message: fmt.Sprintf(format, args...), Remedy: remedy})
	}

	switch {
	case !machine.customised(), installer.Schematic != "" && installer.Schematic == machine.Schematic:
	case installer.Generic(), installer.Schematic == image.EmptySchematic:
		remedy := "Give only the version, and the node keeps its schematic."
		if machine.Schematic == "" {
			remedy = "No Image Factory built what it runs: give an image or a schematic that has them."
		}

		add(maintenance.ExtensionsLost, finding.Blocker, remedy+" To drop them: accept: [extensions_lost].",
			"%s has no extensions, so it would lose %s.", installer, machine.customisation())
	case installer.Custom():
		add(CustomImage, finding.Warning, "They are checked when the node is back.", "%s must hold %s, which its name does not show.", installer, machine.customisation())
	default:
		add(SchematicChanged, finding.Warning, "Check that the new schematic lists all that the node needs.",
			"schematic %s replaces %s, which has %s.", installer.Schematic, cmp.Or(machine.Schematic, "the running image"), machine.customisation())
	}

	if !installer.Custom() && installer.SecureBoot != machine.SecureBoot {
		add(SecureBootMismatch, finding.Blocker, "Give only the version, and the right installer is chosen.",
			"Secure Boot is %s on the node, and %s for %s.", onOrOff(machine.SecureBoot), onOrOff(installer.SecureBoot), installer)
	}

	if built := cmp.Or(installer.Platform, image.Metal); installer.Schematic != "" && built != schematic.InstallerPlatform(machine.Platform) && release.Minor >= platformBoundMinor {
		add(PlatformMismatch, finding.Blocker, "Give only the version, and the right installer is chosen.",
			"it runs on %s, and %s is for %s.", machine.Platform, installer, built)
	}

	if installer.Repository == image.GenericRepository && release.Minor >= factoryOnlyMinor {
		add(image.Unavailable, finding.Blocker, "Give only the version, and the Image Factory's installer is used.",
			"%s is not published from Talos 1.%d on.", image.GenericRepository, factoryOnlyMinor)
	}

	return findings
}

func onOrOff(on bool) string {
	if on {
		return "on"
	}

	return "off"
}

// CheckPath judges one node's step. The installer takes two minors up and one
// down, and refuses more only after the drain. Sidero Labs tests single steps only.
func CheckPath(node string, from, to version.Version) []finding.Finding {
	step := finding.Finding{Code: version.UnsupportedPath, Severity: finding.Blocker, Node: node}

	switch minors := to.Minor - from.Minor; {
	case to.Major != from.Major, minors > 2, minors < -1, min(from.Minor, to.Minor) < version.OldestTalosMinor:
		step.Final, step.Message = true, fmt.Sprintf("%s to %s cannot be done in one step.", from, to)
		step.Remedy = fmt.Sprintf("Go one minor at a time, as the role rolling_upgrade does on the way up. Talos 1.%d is the oldest supported.", version.OldestTalosMinor)
	case minors == 2:
		step.Message = fmt.Sprintf("%s to %s skips a minor, which Sidero Labs does not test.", from, to)
		step.Remedy = "Use the role rolling_upgrade, which passes through each minor, or accept: [unsupported_path]."
	case to.Compare(from) < 0:
		step.Code, step.Message = version.Downgrade, fmt.Sprintf("%s is older than the running %s.", to, from)
		step.Remedy = "If that is meant: accept: [downgrade]."
	default:
		return nil
	}

	return []finding.Finding{step}
}

// CheckRelease judges a Talos version against the Kubernetes that runs.
func CheckRelease(talos version.Version, running []cluster.Component) []finding.Finding {
	var findings []finding.Finding

	severity := finding.Blocker

	if !version.KnownTalos(talos) {
		severity = finding.Warning
		findings = append(findings, finding.Finding{
			Code: version.Unknown, Severity: finding.Warning, Object: "talos/" + talos.String(),
			Message: fmt.Sprintf("this release knows Talos 1.%d to 1.%d.", version.OldestTalosMinor, version.NewestTalosMinor),
			Remedy:  "Read its release notes for the supported Kubernetes versions.",
		})
	}

	unsupported := slices.DeleteFunc(slices.Clone(running), func(c cluster.Component) bool { return version.Supports(talos, c.Version) })
	if len(unsupported) == 0 {
		return findings
	}

	oldest, newest := version.KubernetesMinors(talos)
	oldestPart := slices.MinFunc(unsupported, func(a, b cluster.Component) int { return a.Version.Compare(b.Version) })

	remedy := fmt.Sprintf("Upgrade Kubernetes to 1.%d first, or do both in one run with the playbook upgrade_cluster.", oldest)
	if oldestPart.Version.Minor > newest {
		remedy = "Choose a newer Talos version."
	}

	return append(findings, finding.Finding{
		Code: version.KubernetesIncompatible, Severity: severity, Object: "talos/" + talos.String(), Remedy: remedy,
		Message: fmt.Sprintf("it supports Kubernetes 1.%d to 1.%d, and the %s of %s runs %s.", oldest, newest, oldestPart.Name, oldestPart.Node, oldestPart.Version),
	})
}
