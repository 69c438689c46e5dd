// Command talos-lab runs a Talos cluster on loopback, for tests and rehearsals.
package main

import (
	"fmt"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"daytwo.talos/internal/lab/layout"
)

func main() {
	root := &cobra.Command{
		Use:   "talos-lab",
		Short: "A Talos cluster on loopback",
		Long: "talos-lab runs a Talos cluster on loopback. etcd and the Kubernetes control plane are real;\n" +
			"the operating system and the kubelets are stand-ins.",
		SilenceUsage: true, SilenceErrors: true,
		CompletionOptions: cobra.CompletionOptions{DisableDefaultCmd: true},
	}
	root.AddCommand(upCommand(), serveCommand(), downCommand(), waitCommand(), applyCommand(),
		faultCommand(), faultsCommand(), breakCommand(), replaceCommand(), addCommand(), wipeCommand(), destroyCommand(),
		journalCommand(), auditCommand())
	if err := root.Execute(); err != nil {
		fmt.Fprintln(os.Stderr, "talos-lab:", err)
		os.Exit(1)
	}
}

// labCommand makes a command that works on the lab in --dir.
func labCommand(use, short string, args cobra.PositionalArgs, run func(cmd *cobra.Command, dir layout.Dir, args []string) error) *cobra.Command {
	cmd := &cobra.Command{Use: use, Short: short, Args: args}
	dir := cmd.Flags().String("dir", "", "the lab's directory (required)")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if *dir == "" {
			return fmt.Errorf("%s needs --dir", cmd.Name())
		}
		absolute, err := filepath.Abs(*dir)
		if err != nil {
			return err
		}
		return run(cmd, layout.Dir(absolute), args)
	}
	return cmd
}
