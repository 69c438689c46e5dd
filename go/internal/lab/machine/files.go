package machine

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"
	"testing/fstest"

	"github.com/siderolabs/talos/pkg/machinery/api/common"
	machineapi "github.com/siderolabs/talos/pkg/machinery/api/machine"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
)

const etcdDirectory = "var/lib/etcd"

// files returns the file system that holds a path, and the path within it. Only etcd's directory is on the host.
func (b *boot) files(absolute string) (system fs.FS, name string) {
	name = cmp.Or(strings.TrimPrefix(path.Clean("/"+absolute), "/"), ".")
	b.locked(func() {
		if inside, ok := strings.CutPrefix(name+"/", etcdDirectory+"/"); ok && b.etcdSpec().HasData() {
			system, name = os.DirFS(b.etcdSpec().Dir), path.Clean(inside)
			return
		}
		version := b.system.Version
		files := fstest.MapFS{
			"proc/sys/kernel/random/boot_id": {Data: []byte(b.id + "\n")},
			"proc/bus/pci/devices":           {Data: []byte("0000\t808629c0\t0\n")},
			"proc/cmdline":                   {Data: []byte("talos.platform=" + b.Image.Platform + "\n")},
			"etc/hostname":                   {Data: []byte(b.hostname + "\n")},
			"etc/os-release":                 {Data: fmt.Appendf(nil, "NAME=\"Talos\"\nID=talos\nVERSION_ID=%s\nPRETTY_NAME=\"Talos (%s)\"\n", version, version)},
		}
		if b.ControlPlane && !b.disk.empty {
			files[etcdDirectory] = &fstest.MapFile{Mode: fs.ModeDir | 0o700}
		}
		if b.disk.kubeletCA != nil {
			files["var/lib/kubelet/pki/kubelet-client-current.pem"] = &fstest.MapFile{Mode: 0o600}
		}
		// Later versions keep STATE unmounted.
		if b.disk.config != nil && version.Minor < 10 {
			files["system/state/config.yaml"] = &fstest.MapFile{Data: b.disk.config.Raw, ModTime: b.disk.saved}
		}
		system = files
	})
	return system, name
}

// Read sends a regular file.
func (b *boot) Read(req *machineapi.ReadRequest, stream dataStream) error {
	system, name := b.files(req.GetPath())
	info, err := fs.Stat(system, name)
	if err != nil {
		return status.Errorf(codes.NotFound, "stat %s: no such file or directory", req.GetPath())
	}
	if info.IsDir() {
		return errors.New("path must be a regular file")
	}
	data, err := fs.ReadFile(system, name)
	for chunk := range slices.Chunk(data, 32<<10) {
		if err := stream.Send(&common.Data{Bytes: chunk}); err != nil {
			return err
		}
	}
	return err
}

// List sends a directory itself, and then what it holds.
func (b *boot) List(req *machineapi.ListRequest, stream grpc.ServerStreamingServer[machineapi.FileInfo]) error {
	system, root := b.files(req.GetRoot())
	return fs.WalkDir(system, root, func(name string, entry fs.DirEntry, err error) error {
		if err != nil {
			return fmt.Errorf("lstat %s: no such file or directory", req.GetRoot())
		}
		info, err := entry.Info()
		if err != nil {
			return err
		}
		relative := "."
		if name != root {
			relative = strings.TrimPrefix(name, root+"/")
		}
		err = stream.Send(&machineapi.FileInfo{
			Name: path.Join("/", req.GetRoot(), relative), RelativeName: relative,
			Size: info.Size(), Mode: uint32(info.Mode()), Modified: info.ModTime().Unix(), IsDir: info.IsDir(),
		})
		if err == nil && entry.IsDir() && name != root && !req.GetRecurse() {
			return fs.SkipDir
		}
		return err
	})
}
