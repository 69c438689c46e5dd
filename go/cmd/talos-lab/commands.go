package main

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"

	"daytwo.talos/internal/lab/audit"
	"daytwo.talos/internal/lab/breakpoint"
	"daytwo.talos/internal/lab/control"
	"daytwo.talos/internal/lab/controlplane"
	"daytwo.talos/internal/lab/fault"
	"daytwo.talos/internal/lab/journal"
	"daytwo.talos/internal/lab/layout"
	"daytwo.talos/internal/lab/manifest"
	"daytwo.talos/internal/lab/scenario"
)

// sendIfRunning is for commands that have nothing to do in a lab that has stopped.
func sendIfRunning(dir layout.Dir, command control.Command) error {
	if err := control.Send(dir, command); !errors.Is(err, control.ErrNotRunning) {
		return err
	}
	return nil
}

func downCommand() *cobra.Command {
	return labCommand("down", "Stop a lab; its files stay", cobra.NoArgs, func(_ *cobra.Command, dir layout.Dir, _ []string) error {
		return sendIfRunning(dir, control.Command{Down: true})
	})
}

func waitCommand() *cobra.Command {
	return labCommand("wait", "Wait until every node that has power is ready", cobra.NoArgs, func(_ *cobra.Command, dir layout.Dir, _ []string) error {
		return control.Send(dir, control.Command{Wait: true})
	})
}

func applyCommand() *cobra.Command {
	return labCommand("apply FILE", "Apply Kubernetes manifests, status included", cobra.ExactArgs(1), func(cmd *cobra.Command, dir layout.Dir, args []string) error {
		text, err := scenario.ReadText(args[0])
		if err != nil {
			return err
		}
		objects, err := manifest.Parse(string(text))
		if err != nil {
			return fmt.Errorf("%s: %w", args[0], err)
		}
		config, err := clientcmd.BuildConfigFromFlags("", controlplane.DirectKubeconfig(dir))
		if err != nil {
			return err
		}
		config.QPS, config.UserAgent, config.WarningHandler = -1, "labtest", rest.NoWarnings{}
		client, err := manifest.NewClient(config)
		if err != nil {
			return err
		}
		return client.Apply(cmd.Context(), objects)
	})
}

func faultCommand() *cobra.Command {
	var f fault.Fault
	cmd := labCommand("fault NODE KIND [VALUE]", "Make something go wrong", cobra.RangeArgs(2, 3), func(_ *cobra.Command, dir layout.Dir, args []string) error {
		f.Node, f.Kind, f.Value = args[0], fault.Kind(args[1]), strings.Join(args[2:], "")
		return control.Send(dir, control.Command{Fault: &f})
	})
	cmd.Flags().BoolVar(&f.Clear, "clear", false, "end the fault, or disarm it")
	cmd.Flags().DurationVar(&f.For, "for", 0, "clear the fault that long after it strikes")
	cmd.Flags().StringVar(&f.On, "on", "", "strike at the journal's next entry with this ACTION or ACTION:NODE")
	return cmd
}

func breakCommand() *cobra.Command {
	var request breakpoint.Request
	cmd := labCommand("break", "Let held clients go on, and hold them again at a later entry of the journal", cobra.NoArgs, func(_ *cobra.Command, dir layout.Dir, _ []string) error {
		return control.Send(dir, control.Command{Break: &request})
	})
	cmd.Flags().StringSliceVar(&request.At, "at", nil, "the entries that count, as ACTION or ACTION:START-OF-OBJECT; the action change stands for any change")
	cmd.Flags().IntVar(&request.Skip, "skip", 0, "let that many of them pass first")
	cmd.Flags().BoolVar(&request.Drop, "drop", false, "throw away the calls that are held now")
	return cmd
}

func faultsCommand() *cobra.Command {
	return &cobra.Command{Use: "faults", Short: "List the kinds of fault", Args: cobra.NoArgs, RunE: func(cmd *cobra.Command, _ []string) error {
		table := tabwriter.NewWriter(cmd.OutOrStdout(), 0, 0, 2, ' ', 0)
		for _, description := range fault.Catalog {
			_, _ = fmt.Fprintf(table, "%s %s\t%s\n", description.Kind, description.Value, description.Effect) // Flush reports errors
		}
		return table.Flush()
	}}
}

func replaceCommand() *cobra.Command {
	var maintenance bool
	cmd := labCommand("replace NODE", "Make a machine anew, as a VM would be", cobra.ExactArgs(1), func(_ *cobra.Command, dir layout.Dir, args []string) error {
		return control.Send(dir, control.Command{Replace: args[0], Maintenance: maintenance})
	})
	cmd.Flags().BoolVar(&maintenance, "maintenance", false, "start it without a config")
	return cmd
}

// readJournal returns the whole lines so far, of a lab that may have stopped.
func readJournal(dir layout.Dir) ([]byte, error) {
	if err := sendIfRunning(dir, control.Command{}); err != nil {
		return nil, err
	}
	data, err := os.ReadFile(dir.Journal())
	return data[:bytes.LastIndexByte(data, '\n')+1], err
}

func journalCommand() *cobra.Command {
	return labCommand("journal", "Print what has happened, as JSON lines", cobra.NoArgs, func(cmd *cobra.Command, dir layout.Dir, _ []string) error {
		data, err := readJournal(dir)
		if err == nil {
			_, err = cmd.OutOrStdout().Write(data)
		}
		return err
	})
}

func auditCommand() *cobra.Command {
	var opts audit.Options
	cmd := labCommand("audit", "Judge the journal against the safety rules", cobra.NoArgs, func(cmd *cobra.Command, dir layout.Dir, _ []string) error {
		data, err := readJournal(dir)
		if err != nil {
			return err
		}
		entries, err := journal.Parse(data)
		if err != nil {
			return err
		}
		violations, err := audit.Judge(entries, opts)
		if err != nil {
			return err
		}
		for _, violation := range violations {
			fmt.Println(violation)
		}
		if len(violations) > 0 {
			return errors.New("the safety rules were broken")
		}
		fmt.Printf("clean: %d entries break no rule\n", max(0, len(entries)-opts.Since))
		return nil
	})
	cmd.Flags().IntVar(&opts.Since, "since", 0, "judge only the entries after this number")
	cmd.Flags().StringSliceVar(&opts.Allow, "allow", nil, "rules that may be broken: "+strings.Join(audit.Rules(), ", "))
	return cmd
}
