package modules

import (
	"context"
	"errors"
	"io/fs"
	"path/filepath"
	"time"

	"daytwo.talos/internal/ansible"
	"daytwo.talos/internal/base/finding"
	"daytwo.talos/internal/base/text"
	"daytwo.talos/internal/client/talos"
	"daytwo.talos/internal/cluster"
	"daytwo.talos/internal/cluster/access"
	"daytwo.talos/internal/cluster/secretstore"
	"daytwo.talos/internal/config/folder"
	"daytwo.talos/internal/config/secrets"
	"daytwo.talos/internal/ops/rotate"
)

// findFolder is where a folder is, or where it is to be made.
func findFolder(given string) (string, error) {
	if given == "" {
		return "", nil
	}

	dir, err := text.Locate(given)
	if errors.Is(err, fs.ErrNotExist) {
		dir, err = text.Unquote(given), nil
	}

	if err == nil {
		dir, err = filepath.Abs(dir)
	}

	if err != nil {
		return "", finding.Failf(finding.InvalidArgument, "cluster_dir: %w", err)
	}

	return dir, nil
}

// folderSource reads a folder's files as they are kept: plain, or under SOPS or Vault.
func folderSource(ctx context.Context, call *ansible.Call, given string, data any) (folder.Source, error) {
	dir, err := findFolder(given)
	source := folder.Source{Dir: dir, Decrypt: func(name string, raw []byte) ([]byte, error) {
		plain, _, err := secretFiles(call).Decode(ctx, name, raw)

		return plain, err
	}}

	if mapping, isMapping := data.(map[string]any); data != nil && data != "" && (!isMapping || len(mapping) > 0) {
		source.Data = []folder.Data{{Name: "cluster_data", Value: data}}
	}

	return source, err
}

// decryptionTimeout leaves time to touch a hardware key.
const decryptionTimeout = 2 * time.Minute

// issuedLifetime is of a certificate that never leaves memory. It is long so that no run outlasts it.
const issuedLifetime = 365 * 24 * time.Hour

// talosOptions prefers a talosconfig that was given, then one that a folder's secrets issue, and then talosctl's own places.
func (a sharedAccess) talosOptions(call *ansible.Call, talosContext string) (_ talos.Options, ofFolder bool, err error) {
	options := talos.Options{
		Path: a.Talosconfig, Content: a.TalosconfigContent, Context: talosContext, Endpoints: a.Endpoints, ConnectTimeout: a.connectTimeout(),
		NoWait: call.Check || a.noWait,
	}

	if a.Talosconfig != "" && a.TalosconfigContent != "" {
		return options, false, finding.Failf(finding.InvalidArgument, "give talosconfig or talosconfig_content, not both")
	}

	if (a.ClusterDir == "" || a.hasOwnTalosconfig()) && !a.secretsOutrank(call) {
		return options, false, nil
	}

	ctx, cancel := context.WithTimeout(context.Background(), decryptionTimeout)
	defer cancel()

	issued, err := a.issueTalosconfig(ctx, call, talosContext)
	if issued != nil {
		options.Path, options.Content, options.Context = "", string(issued), ""
	}

	return options, issued != nil, err
}

// hasCredentials reports whether the options name a talosconfig, or a folder that issues one.
func (a sharedAccess) hasCredentials(call *ansible.Call) bool {
	_, ofFolder, _ := a.talosOptions(call, "")

	return ofFolder || a.hasOwnTalosconfig()
}

// hasOwnTalosconfig does not count the one in the folder's access/, which may be yet to be written.
func (a sharedAccess) hasOwnTalosconfig() bool {
	dir, _ := findFolder(a.ClusterDir)
	given, _ := findFolder(a.Talosconfig)

	return a.TalosconfigContent != "" || a.Talosconfig != "" && filepath.Dir(given) != filepath.Join(dir, folder.AccessDir)
}

// secretsOutrank reports whether credentials that were given may stop working, or may have, as in a rotation.
// Only their addresses are then used.
func (a sharedAccess) secretsOutrank(call *ansible.Call) bool {
	dir, _ := findFolder(a.ClusterDir)

	return a.bundle != "" || dir != "" && (a.rotates || call.Caller.Role == rotate.Kind || call.HookOf == rotate.Kind || secretstore.Rotating(dir))
}

// describeTalosconfig reads the talosconfig that was given, or else the folder's, or else that of the environment.
func (a sharedAccess) describeTalosconfig(dir, talosContext string) (talos.Described, error) {
	if !a.hasOwnTalosconfig() && dir != "" {
		if described, err := talos.Describe(talos.Options{Path: access.Path(dir, "talosconfig")}); err == nil {
			return described, nil
		}
	}

	return talos.Describe(talos.Options{Path: a.Talosconfig, Content: a.TalosconfigContent, Context: talosContext})
}

// issueTalosconfig returns nil for a folder that has no secrets, or that does not say where its nodes are.
func (a sharedAccess) issueTalosconfig(ctx context.Context, call *ansible.Call, talosContext string) ([]byte, error) {
	source, err := folderSource(ctx, call, a.ClusterDir, a.ClusterData)
	if err != nil {
		return nil, err
	}

	client, described := secrets.Client{Name: filepath.Base(source.Dir), Endpoints: a.Endpoints, TTL: issuedLifetime}, source.Data != nil

	if source.Dir != "" {
		file, err := source.FindDescription()
		if described = described || file != ""; err != nil {
			return nil, err
		}
	}

	if a.secretsOutrank(call) && (a.hasOwnTalosconfig() || !described) {
		if given, err := a.describeTalosconfig(source.Dir, talosContext); err == nil && len(client.Endpoints) == 0 {
			client.Name, client.Endpoints = given.Context, given.Endpoints
		}
	}

	if !described && len(client.Endpoints) == 0 {
		return nil, nil
	}

	store := encryptionOptions{}.store(call, source.Dir)
	store.Path = a.bundle

	saved, err := store.Load(ctx)
	if err != nil || saved.Bundle == nil {
		return nil, err
	}

	if len(client.Endpoints) == 0 {
		description, err := folder.Describe(source)
		if err != nil {
			return nil, err
		}

		client.Name, client.Endpoints = description.Name, description.Endpoints()
	}

	if client.AlsoTrusted, err = store.OtherTalosCA(ctx, saved); err != nil {
		return nil, err
	}

	return saved.Bundle.Issue(client)
}

// membersOf is a folder's nodes, for when the cluster cannot be asked for its own.
func membersOf(nodes []folder.Node) (members []cluster.Member) {
	for _, node := range nodes {
		members = append(members, cluster.Member{Name: node.Name, Address: node.Address, ControlPlane: node.ControlPlane})
	}

	return members
}
