package configure

// bootOnly lists what Talos reads only while it boots. Up to 1.13 a node knows
// this of its main document; from 1.14 it never asks for a reboot.
var bootOnly = []string{
	"machine.files", "machine.env", "machine.disks", "machine.systemDiskEncryption", "machine.token",
	"machine.features.rbac", "machine.features.apidCheckExtKeyUsage", "machine.features.diskQuotaSupport",
	"EnvironmentConfig:", "SecurityProfileConfig:",
}
