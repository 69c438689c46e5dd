// Command probe stands in for daytwo-talos, so that tests can watch the action
// plugin at work with modules that wait, echo and crash on demand.
package main

import (
	"context"
	"fmt"
	"log"
	"os"
	"strconv"
	"time"

	"daytwo.talos/internal/ansible"
	"daytwo.talos/internal/ansible/docgen"
)

// version is set by the linker.
var version string

type options struct {
	Talosconfig string        `option:"talosconfig" path:"true" doc:"Returned as it is."`
	Context     string        `option:"context" doc:"Returned as it is."`
	Nodes       []string      `option:"nodes" doc:"Returned as it is."`
	Value       any           `option:"value" doc:"Returned as it is."`
	Secret      string        `option:"secret" secret:"true" doc:"Said aloud, and its length returned."`
	Wait        string        `option:"wait" doc:"Write our PID to this file, and wait until the file is gone."`
	Crash       bool          `option:"crash" doc:"Panic where nothing can recover."`
	Timeout     time.Duration `option:"timeout" default:"5m" doc:"How long to wait."`
}

type result struct {
	Talosconfig  string   `json:"talosconfig" doc:"The option."`
	Context      string   `json:"context" doc:"The option."`
	Nodes        []string `json:"nodes" doc:"The option."`
	Value        any      `json:"value" doc:"The option."`
	SecretLength int      `json:"secret_length" doc:"Length of the secret."`
	Check        bool     `json:"check" doc:"Whether this was check mode."`
	Environment  string   `json:"environment" doc:"The variable PROBE."`
	Folder       string   `json:"folder" doc:"The working directory."`
}

func run(ctx context.Context, call *ansible.Call, opts *options, res *result) error {
	log.Println("library noise")
	fmt.Println("library noise")

	folder, err := os.Getwd()
	if err != nil {
		return err
	}

	*res = result{opts.Talosconfig, opts.Context, opts.Nodes, opts.Value, len(opts.Secret), call.Check, os.Getenv("PROBE"), folder}

	call.Tracker.Sayf("probe has begun %s", opts.Secret)
	call.Summarize("probe is done %s", opts.Secret)

	if opts.Crash {
		go panic("probe crashed")

		<-ctx.Done()
	}

	if opts.Wait != "" {
		return wait(ctx, opts.Wait)
	}

	return nil
}

// wait takes a moment to clean up when it is stopped, and leaves proof that it was given that moment.
func wait(ctx context.Context, path string) error {
	if err := os.WriteFile(path, []byte(strconv.Itoa(os.Getpid())), 0o600); err != nil {
		return err
	}

	for exists(path) {
		select {
		case <-time.After(50 * time.Millisecond):
		case <-ctx.Done():
			time.Sleep(300 * time.Millisecond)

			if err := os.Rename(path, path+".cleaned"); err != nil {
				return err
			}

			return ctx.Err()
		}
	}

	return nil
}

func exists(path string) bool {
	_, err := os.Stat(path)

	return err == nil
}

// main runs a module, or with "--generate COLLECTION" adds the probes to a copy of the collection.
func main() {
	modules := ansible.Registry{}
	for _, name := range []string{"talos_probe", "talos_other_probe", "k8s_probe"} {
		modules.Add(ansible.Module[options, result]{Name: name, Summary: "A probe", Description: []string{"A probe."}, Run: run}.Definition())
	}

	if len(os.Args) != 3 || os.Args[1] != "--generate" {
		os.Exit(ansible.Main(modules, version, os.Args))
	}

	files, err := docgen.Render(docgen.Collection{Modules: modules})
	if err == nil {
		err = files.Write(os.Args[2])
	}

	if err != nil {
		log.Fatal(err)
	}
}
