package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"os/signal"
	"runtime/debug"
	"strconv"
	"syscall"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	"sigs.k8s.io/yaml"

	"daytwo.talos/internal/lab/cluster"
	"daytwo.talos/internal/lab/control"
	"daytwo.talos/internal/lab/controlplane"
	"daytwo.talos/internal/lab/layout"
	"daytwo.talos/internal/lab/manifest"
	"daytwo.talos/internal/lab/scenario"
)

// readyWord is what the lab's process tells `up` when all is well. Anything else is the reason why it is not.
const readyWord = "ready"

func resolvedScenario(dir layout.Dir) string { return dir.Path("lab-scenario.yaml") }

func upCommand() *cobra.Command {
	var file string
	var owner int
	given := scenario.Default()
	cmd := labCommand("up", "Start a lab, and return when it is ready", cobra.NoArgs, func(cmd *cobra.Command, dir layout.Dir, _ []string) (err error) {
		wanted := given
		if file != "" {
			if wanted, err = scenario.Load(file); err != nil {
				return err
			}
			cmd.Flags().Visit(func(flag *pflag.Flag) { override(&wanted, given, flag.Name) })
		}
		if err := prepare(dir, wanted); err != nil {
			return err
		}
		if err := launch(dir, owner); err != nil {
			return err
		}
		if wanted.Blank {
			return nil
		}
		_, err = fmt.Fprintf(cmd.OutOrStdout(), "export TALOSCONFIG=%q KUBECONFIG=%q\n", dir.Talosconfig(), dir.Kubeconfig())
		return err
	})
	flags := cmd.Flags()
	flags.IntVar(&given.ControlPlanes, "control-planes", given.ControlPlanes, "control plane nodes, named cp1, cp2, ...")
	flags.IntVar(&given.Workers, "workers", given.Workers, "workers, named w1, w2, ...")
	flags.StringVar(&given.Talos, "talos", given.Talos, "the nodes' Talos version")
	flags.StringVar(&given.Kubernetes, "kubernetes", "", "the version that kubelets and static pods report (default v1.30.0, or the oldest that Talos supports)")
	flags.DurationVar(&given.RebootTime.Duration, "reboot-time", given.RebootTime.Duration, "how long a node is away when it reboots")
	flags.BoolVar(&given.Blank, "blank", false, "start the machines in maintenance mode, with empty disks and no cluster")
	flags.StringVar(&file, "scenario", "", "a file that describes the lab; flags override it")
	flags.IntVar(&owner, "owner-pid", 0, "a process with which the lab ends")
	return cmd
}

func override(wanted *scenario.Scenario, given scenario.Scenario, flag string) {
	switch flag {
	case "control-planes":
		wanted.ControlPlanes = given.ControlPlanes
	case "workers":
		wanted.Workers = given.Workers
	case "blank":
		wanted.Blank = given.Blank
	case "talos":
		wanted.Talos = given.Talos
	case "kubernetes":
		wanted.Kubernetes = given.Kubernetes
	case "reboot-time":
		wanted.RebootTime = given.RebootTime
	}
}

// prepare checks all that can be checked before anything starts, and clears away an earlier lab's data.
func prepare(dir layout.Dir, wanted scenario.Scenario) error {
	if _, err := wanted.Plan(); err != nil {
		return err
	}
	if _, err := manifest.Parse(wanted.Manifests); err != nil {
		return fmt.Errorf("workloads: %w", err)
	}
	if err := controlplane.CheckPrograms(); err != nil {
		return err
	}
	if err := control.Send(dir, control.Command{}); !errors.Is(err, control.ErrNotRunning) {
		return errors.Join(fmt.Errorf("a lab is already running in %s", dir), err)
	}
	_, earlier := os.Stat(resolvedScenario(dir))
	for _, path := range []string{dir.Talosconfig(), dir.Kubeconfig(), dir.Inventory(), dir.VIP(), dir.Path("configs"), dir.Path("etcd")} {
		if _, err := os.Stat(path); err == nil && earlier != nil {
			return fmt.Errorf("%s exists and is not a lab's; choose another directory", path)
		}
		if err := os.RemoveAll(path); err != nil {
			return err
		}
	}
	data, err := yaml.Marshal(wanted)
	if err != nil {
		return err
	}
	return errors.Join(layout.Write(resolvedScenario(dir), data), layout.Write(dir.Log("lab"), nil))
}

// launch starts the lab's own process, and waits for its verdict.
func launch(dir layout.Dir, owner int) error {
	self, err := os.Executable()
	if err != nil {
		return err
	}
	logFile, err := os.OpenFile(dir.Log("lab"), os.O_WRONLY|os.O_APPEND, 0)
	if err != nil {
		return err
	}
	defer func() { _ = logFile.Close() }()
	lab := exec.Command(self, "serve", "--dir", string(dir), "--owner-pid", strconv.Itoa(owner))
	lab.Stderr, lab.SysProcAttr = logFile, &syscall.SysProcAttr{Setsid: true}
	pipe, err := lab.StdoutPipe()
	if err != nil {
		return err
	}
	interrupted, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	if err := lab.Start(); err != nil {
		return err
	}
	defer context.AfterFunc(interrupted, func() { _ = lab.Process.Signal(syscall.SIGTERM) })()
	verdict, err := io.ReadAll(pipe)
	if string(verdict) == readyWord {
		return nil
	}
	_ = lab.Wait() // the verdict and the log say more than the exit code
	return errors.Join(fmt.Errorf("the lab did not start (see %s): %s", dir.Log("lab"), verdict), err)
}

func serveCommand() *cobra.Command {
	var owner int
	cmd := labCommand("serve", "Be the lab's own process", cobra.NoArgs, func(cmd *cobra.Command, dir layout.Dir, _ []string) error {
		debug.SetGCPercent(300)
		// `up` may have gone before it is told.
		signal.Ignore(syscall.SIGPIPE)
		ctx, stop := signal.NotifyContext(cmd.Context(), os.Interrupt, syscall.SIGTERM)
		defer stop()
		go func() {
			for owner == 0 || !errors.Is(syscall.Kill(owner, 0), syscall.ESRCH) {
				time.Sleep(500 * time.Millisecond)
			}
			stop()
		}()
		err := serve(ctx, dir)
		if err != nil {
			tell(err.Error())
		}
		return err
	})
	cmd.Hidden = true
	cmd.Flags().IntVar(&owner, "owner-pid", 0, "")
	return cmd
}

func serve(ctx context.Context, dir layout.Dir) error {
	wanted, err := scenario.Load(resolvedScenario(dir))
	if err != nil {
		return err
	}
	plan, err := wanted.Plan()
	if err != nil {
		return err
	}
	return cluster.Run(ctx, dir, plan, func() { tell(readyWord) })
}

// tell gives `up` its verdict. Only the first one arrives.
func tell(verdict string) {
	_, _ = os.Stdout.WriteString(verdict)
	_ = os.Stdout.Close()
}
