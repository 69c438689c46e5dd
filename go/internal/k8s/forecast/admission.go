package forecast

import (
	"context"
	"errors"
	"maps"
	"regexp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"daytwo.talos/internal/client/kube"
	"daytwo.talos/internal/k8s/forecast/workload"
)

// Admission is the API server's answer to a dry run of a replacement pod. The zero value admits it.
type Admission struct {
	Verdict Verdict
	Message string
}

// Verdict sorts the answers to a dry run.
type Verdict int

// The verdicts.
const (
	Admitted Verdict = iota
	// Refused holds whether or not the old pod is gone.
	Refused
	// QuotaFull holds only while the old pod exists.
	QuotaFull
	// Undecided is an answer that says nothing about a real request.
	Undecided
	// NotAllowed means that the credentials may not create pods.
	NotAllowed
)

// Probe asks the API server, by dry runs that store nothing, whether it would admit the replacements of the pods on
// these nodes. Later forecasts take the answers into account.
func (s *Snapshot) Probe(ctx context.Context, client *kube.Client, nodes []string, opts Options) error {
	s.mu.Lock()
	defer s.mu.Unlock()

	if s.objects.Admissions == nil {
		s.objects.Admissions = map[workload.Ref]Admission{}
	}

	l := newLoader(ctx, &s.objects)

	if opts.Surge && s.objects.Services == nil {
		l.try("list services", into(&s.objects.Services, client.CoreV1().Services("").List, trim))
	}

	for controller, pod := range s.unprobed(nodes, opts) {
		l.require("try the admission of "+controller.String(), func(ctx context.Context) error {
			return kube.Retry(ctx, func(ctx context.Context) error {
				err := client.CoreV1().RESTClient().Post().Namespace(pod.Namespace).Resource("pods").
					Param("dryRun", metav1.DryRunAll).MaxRetries(0).Body(pod).Do(ctx).Error()

				// A webhook that is down answers 500, and asking again would use up the timeout.
				if kube.Transient(err) && !apierrors.IsInternalError(err) {
					return err
				}

				l.mu.Lock()
				defer l.mu.Unlock()

				s.objects.Admissions[controller] = ReadAdmission(err)

				return nil
			})
		})
	}

	return l.wait()
}

// unprobed returns the next pod of each controller that would have to make one.
func (s *Snapshot) unprobed(nodes []string, opts Options) map[workload.Ref]*corev1.Pod {
	pods := map[workload.Ref]*corev1.Pod{}

	for _, node := range nodes {
		for _, pod := range s.podsOn[node] {
			controller, template := workload.Controller(pod), s.template(pod)
			if _, known := s.objects.Admissions[controller]; known || pods[controller] != nil || template == nil {
				continue
			}

			if workload.Live(pod) && s.Classify(pod, opts).Action == Evict {
				pods[controller] = s.replacement(pod, template)
			}
		}
	}

	return pods
}

func (s *Snapshot) replacement(pod *corev1.Pod, template *corev1.PodTemplateSpec) *corev1.Pod {
	owner := metav1.GetControllerOf(pod)
	// Setting this needs a permission that only the controller has.
	owner.BlockOwnerDeletion = nil

	next := &corev1.Pod{ObjectMeta: *template.ObjectMeta.DeepCopy(), Spec: *template.Spec.DeepCopy()}
	next.Name, next.GenerateName, next.Namespace = "", owner.Name+"-", pod.Namespace

	if owner.UID != "" {
		next.OwnerReferences = []metav1.OwnerReference{*owner}
	}

	if set := s.statefulSetOf(pod); set != nil {
		next.Labels = labels.Merge(pod.Labels, next.Labels)

		for _, claim := range set.Spec.VolumeClaimTemplates {
			next.Spec.Volumes = append(
				slices.DeleteFunc(next.Spec.Volumes, func(v corev1.Volume) bool { return v.Name == claim.Name }),
				corev1.Volume{Name: claim.Name, VolumeSource: corev1.VolumeSource{
					PersistentVolumeClaim: &corev1.PersistentVolumeClaimVolumeSource{ClaimName: claim.Name + "-" + pod.Name},
				}})
		}
	}

	return next
}

var (
	generatedName = regexp.MustCompile(`^pods "[^"]*" is forbidden: `)
	quotaSums     = regexp.MustCompile(`exceeded quota: .* used: (\S+), limited: (\S+)`)
)

// ReadAdmission interprets the answer to a dry run. The API server gives no field for these cases, only its text.
func ReadAdmission(err error) Admission {
	var status apierrors.APIStatus
	if !errors.As(err, &status) || apierrors.HasStatusCause(err, corev1.NamespaceTerminatingCause) {
		return Admission{}
	}

	message := generatedName.ReplaceAllString(status.Status().Message, "")
	says := func(text string) bool { return strings.Contains(message, text) }
	answer := Admission{Verdict: Undecided, Message: message}

	switch sums := quotaSums.FindStringSubmatch(message); {
	case says(`cannot create resource "pods"`):
		answer.Verdict = NotAllowed
	case sums != nil && !overspent(sums[1], sums[2]):
		answer.Verdict = QuotaFull
	case says("status unknown for quota"):
	case apierrors.IsForbidden(err), says("denied the request"), says("denied request"):
		answer.Verdict = Refused
	}

	return answer
}

// overspent reports whether more is used than a quota allows, so that even a pod for a pod does not fit.
func overspent(used, limited string) bool {
	spent, _ := labels.ConvertSelectorToLabelsMap(used)
	limits, _ := labels.ConvertSelectorToLabelsMap(limited)

	return slices.ContainsFunc(slices.Collect(maps.Keys(limits)), func(name string) bool {
		have, err := resource.ParseQuantity(spent[name])
		limit, limitErr := resource.ParseQuantity(limits[name])

		return err == nil && limitErr == nil && have.Cmp(limit) > 0
	})
}
