// Package diagnose gathers what a node says about its own troubles: events,
// services and logs. All text that leaves it is bounded and has keys removed.
package diagnose

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/siderolabs/talos/pkg/machinery/api/machine"

	"daytwo.talos/internal/base/finding"
	"daytwo.talos/internal/base/parallel"
	"daytwo.talos/internal/client/talos"
	"daytwo.talos/internal/cluster"
)

const (
	timeout     = 6 * time.Second
	maxServices = 5
	logLines    = 15
)

// Report is a node's own account of its state.
type Report struct {
	Address         string    `json:"address" doc:"The node's address."`
	Reachable       bool      `json:"reachable" doc:"Whether its Talos API answered."`
	Stage           string    `json:"stage" doc:"Such as V(booting) or V(running)."`
	Ready           bool      `json:"ready" doc:"Whether Talos is running with every condition met."`
	UnmetConditions []string  `json:"unmet_conditions" doc:"What keeps it from being ready."`
	FailingServices []Service `json:"failing_services" doc:"The services that do not run, or fail their health check."`
	Events          []Event   `json:"events" doc:"Its last events since it booted, oldest first."`
	KernelLog       []string  `json:"kernel_log" doc:"The end of the kernel log, to which Talos itself writes. Empty for a node that is ready."`
	Errors          []string  `json:"errors" doc:"What could not be read, and why."`
}

// Service is a Talos service in trouble.
type Service struct {
	Name    string   `json:"name" doc:"The service's name."`
	State   string   `json:"state" doc:"Such as V(Waiting), V(Running) or V(Failed)."`
	Message string   `json:"message" doc:"Its failed health check, or else its last change of state."`
	Log     []string `json:"log" doc:"The end of its log."`
}

// Node asks a node what is wrong with it. It takes a few seconds at most, and
// works even if ctx has ended, since it is mostly wanted after a timeout.
func Node(ctx context.Context, node talos.Node) Report {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), timeout)
	defer cancel()

	status, err := cluster.ReadStatus(ctx, node)
	if err != nil {
		return Report{Address: node.Address(), Errors: []string{Scrub(err.Error())}}
	}

	report := Report{Address: node.Address(), Reachable: true, Stage: status.Stage, Ready: status.Ready}
	for _, unmet := range status.Unmet {
		report.UnmetConditions = append(report.UnmetConditions, Scrub(unmet))
	}

	var (
		group                           parallel.Group
		servicesErr, eventsErr, kernErr error
	)

	group.Go(func() error {
		report.FailingServices, servicesErr = failingServices(ctx, node)

		return nil
	})
	group.Go(func() error {
		report.Events, eventsErr = lastEvents(ctx, node)

		return nil
	})

	if !status.Ready {
		var kernel Tail

		kernel, kernErr = KernelLog(ctx, node, logLines)
		report.KernelLog = kernel.Lines
	}

	_ = group.Wait()

	for part, err := range map[string]error{"services": servicesErr, "events": eventsErr, "kernel log": kernErr} {
		if err != nil {
			report.Errors = append(report.Errors, part+": "+Scrub(err.Error()))
		}
	}

	slices.Sort(report.Errors)

	return report
}

func failingServices(ctx context.Context, node talos.Node) ([]Service, error) {
	listed, err := node.Services(ctx)
	failing := Failing(listed)

	// A service that never started has no log, which is no news.
	copy(failing, cluster.Each(failing[:min(len(failing), maxServices)], func(service Service) Service {
		tail, _ := ServiceLog(ctx, node, service.Name, logLines)
		service.Log = tail.Lines

		return service
	}))

	return failing, err
}

// Failing picks the services that are in trouble. One that ran to its end is not.
func Failing(services []*machine.ServiceInfo) []Service {
	var failing []Service

	for _, service := range services {
		state, health := service.GetState(), service.GetHealth()
		if state == "Finished" || state == "Skipped" || state == "Running" && (health.GetHealthy() || health.GetUnknown()) {
			continue
		}

		message := health.GetLastMessage()
		if events := service.GetEvents().GetEvents(); len(events) > 0 && (state != "Running" || message == "") {
			message = events[len(events)-1].GetMsg()
		}

		failing = append(failing, Service{Name: service.GetId(), State: state, Message: Scrub(message)})
	}

	return failing
}

// String is the gist in a few indented lines, for a failure's message.
func (r Report) String() string {
	if !r.Reachable {
		return fmt.Sprintf("  Talos at %s could not be asked why: %s", r.Address, strings.Join(r.Errors, "; "))
	}

	lines := []string{fmt.Sprintf("Talos at %s is in stage %s.", r.Address, r.Stage)}

	if len(r.UnmetConditions) > 0 {
		lines = append(lines, "unmet: "+finding.Names(r.UnmetConditions))
	}

	for _, service := range r.FailingServices[:min(len(r.FailingServices), 3)] {
		lines = append(lines, fmt.Sprintf("service %s is %s: %s", service.Name, service.State, service.Message))

		for _, line := range last(service.Log, 2) {
			lines = append(lines, "  | "+line)
		}
	}

	for _, event := range last(r.Events, 3) {
		lines = append(lines, "event: "+event.Message)
	}

	for i, line := range lines {
		lines[i] = "  " + finding.Shorten(line, 200)
	}

	return strings.Join(lines, "\n")
}

func last[T any](items []T, most int) []T { return items[max(0, len(items)-most):] }
