// Package factory stands in for an Image Factory without authentication. It keeps schematics and says what an installer
// would hold. It builds no image.
package factory

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"net"
	"net/http"
	"net/netip"
	"path"
	"slices"
	"strings"
	"sync"
	"time"

	"daytwo.talos/internal/lab/release"
)

const (
	// newestMinor is the last that /versions lists. Like the nodes, the other calls take any later one.
	newestMinor = 14
	largestBody = 1 << 20
)

// Factory is one lab's.
type Factory struct {
	// Address is its host and port, for the API by HTTP and for the names of images.
	Address string

	missing func(image string) bool
	// declared has the extensions of the scenario's schematics, whose IDs may be made up.
	declared map[string][]string

	mu         sync.Mutex
	schematics map[string]schematic
}

// Start serves until ctx ends. missing says which images the scenario leaves out.
func Start(ctx context.Context, host netip.Addr, declared map[string][]string, missing func(image string) bool) (*Factory, error) {
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", netip.AddrPortFrom(host, 0).String())
	if err != nil {
		return nil, err
	}
	f := &Factory{Address: listener.Addr().String(), missing: missing, declared: map[string][]string{}, schematics: map[string]schematic{}}
	f.Declare(release.EmptySchematic, nil)
	for id, extensions := range declared {
		f.Declare(id, extensions)
	}

	routes := http.NewServeMux()
	routes.HandleFunc("POST /schematics", f.create)
	routes.HandleFunc("GET /schematics/{id}", f.show)
	routes.HandleFunc("GET /versions", listVersions)
	routes.HandleFunc("GET /version/{version}/{kind}/official", f.listOfficial)
	routes.HandleFunc("GET /v2/{$}", func(http.ResponseWriter, *http.Request) {})
	routes.HandleFunc("GET /v2/{image}/{id}/manifests/{tag}", f.manifest)
	server := &http.Server{Handler: routes, ReadHeaderTimeout: time.Minute}
	context.AfterFunc(ctx, func() { _ = server.Close() })
	go func() { _ = server.Serve(listener) }()
	return f, nil
}

// Declare adds a scenario's schematic. If its ID is made up, no node and no call shows its text.
func (f *Factory) Declare(id string, extensions []string) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.declared[id] = extensions
	if s := withExtensions(extensions); s.id() == id {
		f.schematics[id] = s
	}
}

func (f *Factory) find(id string) (s schematic, stored, known bool) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if s, stored = f.schematics[id]; stored {
		return s, true, true
	}
	extensions, known := f.declared[id]
	return withExtensions(extensions), false, known
}

// Contents is what a node reports of an installer's schematic: the names of its extensions, and its text if it has one.
func (f *Factory) Contents(installer release.Installer) (extensions []string, text string) {
	s, stored, _ := f.find(installer.Schematic)
	for _, entry := range s.extensions() {
		extensions = append(extensions, cmp.Or(builtFor(entry, installer.Version.Minor), path.Base(entry)))
	}
	if stored {
		text = s.text()
	}
	return extensions, text
}

// Build answers the request for an image's manifest with an HTTP status, and with a text unless that is OK.
func (f *Factory) Build(image string) (status int, text string) {
	installer, err := release.ParseInstaller(image)
	if err != nil || installer.Schematic == "" {
		return http.StatusBadRequest, "invalid image: " + image
	}
	s, _, known := f.find(installer.Schematic)
	switch {
	case !known:
		return http.StatusNotFound, fmt.Sprintf("schematic ID %q not found", installer.Schematic)
	case !f.has(installer.Version):
		return http.StatusNotFound, unavailable(installer.Version)
	case s.Overlay.Name != "" && overlays[s.Overlay.Name] == "":
		return http.StatusBadRequest, fmt.Sprintf("official overlay %q is not available for Talos version %s", s.Overlay.Name, installer.Version)
	}
	for _, entry := range s.extensions() {
		if builtFor(entry, installer.Version.Minor) == "" {
			return http.StatusBadRequest, fmt.Sprintf("official extension %q is not available for Talos version %s", entry, installer.Version)
		}
	}
	return http.StatusOK, ""
}

func (f *Factory) has(version release.Version) bool {
	return version.Minor >= release.OldestMinor && !f.missing(release.GenericInstaller+":"+version.String())
}

func unavailable(version release.Version) string {
	return "version " + strings.TrimPrefix(version.String(), "v") + " is not available"
}

func reply(w http.ResponseWriter, status int, value any) {
	text, _ := json.Marshal(value) //nolint:errchkjson // only text, in lists and maps
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_, _ = w.Write(append(text, '\n'))
}

// create checks no extension's name.
func (f *Factory) create(w http.ResponseWriter, r *http.Request) {
	var s schematic
	text, err := io.ReadAll(http.MaxBytesReader(w, r.Body, largestBody))
	if err == nil {
		s, err = parse(text)
	}
	if err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	f.mu.Lock()
	f.schematics[s.id()] = s
	f.mu.Unlock()
	reply(w, http.StatusCreated, map[string]string{"id": s.id(), "schematic": s.text()})
}

func (f *Factory) show(w http.ResponseWriter, r *http.Request) {
	s, stored, _ := f.find(r.PathValue("id"))
	if !stored {
		http.Error(w, "schematic not found", http.StatusNotFound)
		return
	}
	w.Header().Set("Content-Type", "application/yaml")
	_, _ = io.WriteString(w, s.text())
}

func listVersions(w http.ResponseWriter, r *http.Request) {
	versions := []string{}
	for minor := release.OldestMinor; minor <= newestMinor && r.FormValue("broken") != "true"; minor++ {
		versions = append(versions, fmt.Sprintf("v1.%d.0", minor))
	}
	reply(w, http.StatusOK, versions)
}

func (f *Factory) listOfficial(w http.ResponseWriter, r *http.Request) {
	version, err := release.Parse("v" + strings.TrimPrefix(r.PathValue("version"), "v"))
	var entries []map[string]string
	switch kind := r.PathValue("kind"); {
	case err != nil:
		http.Error(w, "internal server error", http.StatusInternalServerError)
		return
	case !f.has(version):
		http.Error(w, unavailable(version), http.StatusNotFound)
		return
	case kind == "extensions":
		for _, name := range extensionsOf(version.Minor) {
			entries = append(entries, map[string]string{"name": official + name, "ref": "ghcr.io/" + official + name + ":" + version.String(), "author": "Sidero Labs"})
		}
	case kind == "overlays":
		for _, name := range slices.Sorted(maps.Keys(overlays)) {
			entries = append(entries, map[string]string{"name": name, "image": official + overlays[name]})
		}
	default:
		http.NotFound(w, r)
		return
	}
	reply(w, http.StatusOK, entries)
}

// manifest answers with an empty index, where a real factory redirects to the image that it has built.
func (f *Factory) manifest(w http.ResponseWriter, r *http.Request) {
	if status, text := f.Build(f.Address + "/" + r.PathValue("image") + "/" + r.PathValue("id") + ":" + r.PathValue("tag")); status != http.StatusOK {
		http.Error(w, text, status)
		return
	}
	w.Header().Set("Content-Type", "application/vnd.oci.image.index.v1+json")
	_, _ = io.WriteString(w, `{"schemaVersion": 2, "manifests": []}`)
}
