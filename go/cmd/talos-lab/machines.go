package main

import (
	"cmp"
	"fmt"

	"github.com/spf13/cobra"
	"sigs.k8s.io/yaml"

	"daytwo.talos/internal/lab/control"
	"daytwo.talos/internal/lab/layout"
	"daytwo.talos/internal/lab/scenario"
)

func addCommand() *cobra.Command {
	var talos, with string
	cmd := labCommand("add NAME", "Switch on one more blank machine, and print its address", cobra.ExactArgs(1), func(cmd *cobra.Command, dir layout.Dir, args []string) error {
		var keys scenario.Node
		if err := yaml.UnmarshalStrict([]byte(with), &keys); err != nil {
			return fmt.Errorf("--with: %w", err)
		}
		keys.Talos = cmp.Or(talos, keys.Talos)
		if err := control.Send(dir, control.Command{Add: args[0], Keys: keys}); err != nil {
			return err
		}
		nodes, err := dir.Nodes()
		for _, node := range nodes {
			if node.Name == args[0] {
				_, err = fmt.Fprintln(cmd.OutOrStdout(), node.IP)
			}
		}
		return err
	})
	cmd.Flags().StringVar(&talos, "talos", "", "the version of the image that it boots (default the lab's)")
	cmd.Flags().StringVar(&with, "with", "", "a scenario's node keys as YAML, such as '{diskImage: true}'")
	return cmd
}

func wipeCommand() *cobra.Command {
	return labCommand("wipe NODE", "Erase a machine's system disk, and start it in maintenance mode", cobra.ExactArgs(1), func(_ *cobra.Command, dir layout.Dir, args []string) error {
		return control.Send(dir, control.Command{Wipe: args[0]})
	})
}

func destroyCommand() *cobra.Command {
	return labCommand("destroy NODE", "Take a machine away for good", cobra.ExactArgs(1), func(_ *cobra.Command, dir layout.Dir, args []string) error {
		return control.Send(dir, control.Command{Destroy: args[0]})
	})
}
