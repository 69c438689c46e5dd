package drain_test

import (
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	authorizationv1 "k8s.io/api/authorization/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	. "daytwo.talos/internal/k8s/forecast/fixture"
	"daytwo.talos/internal/labtest"
)

// grant gives the stage's user one of the roles in the manual, exactly as printed there.
func (s *stage) grant(role, verb, resource string) args {
	manual, err := os.ReadFile(labtest.Path("docs", "drains.md"))
	require.NoError(s, err)

	block := regexp.MustCompile("(?s)```yaml\n(apiVersion: rbac[^`]*name: " + role + "\n[^`]*)```").FindSubmatch(manual)
	require.NotNil(s, block, "the manual has no role %s", role)
	s.lab.Apply(s, string(block[1]))

	s.create(&rbacv1.ClusterRoleBinding{
		ObjectMeta: metav1.ObjectMeta{Name: s.name(role)},
		RoleRef:    rbacv1.RoleRef{APIGroup: rbacv1.GroupName, Kind: "ClusterRole", Name: role},
		Subjects:   []rbacv1.Subject{{Kind: rbacv1.UserKind, Name: s.namespace}},
	})

	labtest.Eventually(s, "the grant to hold", func() bool {
		review, err := s.kube.AuthorizationV1().SubjectAccessReviews().Create(s.Context(), &authorizationv1.SubjectAccessReview{
			Spec: authorizationv1.SubjectAccessReviewSpec{User: s.namespace, ResourceAttributes: &authorizationv1.ResourceAttributes{Verb: verb, Resource: resource}},
		}, metav1.CreateOptions{})
		require.NoError(s, err)

		return review.Status.Allowed
	})

	return args{"impersonate_user": s.namespace}
}

func TestLeastRoleDrainsWithANarrowedForecast(t *testing.T) {
	s := newStage(t)
	s.fill(Deployment("web", 2), MaxUnavailable("web", "1"), DaemonSet("agent"))

	require.Contains(t, s.drain(args{"impersonate_user": s.namespace}).Fails(t, "credentials").Msg, "cannot list")

	user := s.grant("daytwo-talos-drain", "patch", "nodes")
	user["delete_options"] = args{"ignore_daemonsets": true}

	result := s.drain(user).OK(t)
	require.Equal(t, []string{"forecast_narrowed"}, result.Codes())
	require.Contains(t, result.Findings[0].Message, "list deployments")
	require.Equal(t, []string{"agent"}, s.left())
	require.Equal(t, 2, s.ready("web"))

	require.True(t, s.drain(withEntry(user, "state", any("uncordon"))).OK(t).Changed)
}

func TestBothRolesLeaveNothingUnchecked(t *testing.T) {
	s := newStage(t)
	claim, volume := Storage(s.namespace, "data", "")
	s.fill(Deployment("web", 1), volume, claim, StatefulSet("db", 1, Claiming("data")))

	s.grant("daytwo-talos-drain", "patch", "nodes")
	user := s.grant("daytwo-talos-drain-forecast", "list", "persistentvolumes")

	require.Equal(t, []string{"downtime"}, s.drain(withEntry(user, "surge", any(true))).OK(t).Codes())
	require.Empty(t, s.left())
}

func TestTasksForK8sDrainRunWithOnlyTheNameChanged(t *testing.T) {
	s := newStage(t)
	s.fill(Deployment("web", 2, EmptyDir, Labelled("tier=front")), Deployment("db", 1), DaemonSet("agent", Labelled("tier=front")))

	play := s.lab.Playbook(t, "tests/integration/drain/drop_in.yml", args{"node": s.a}).OK(t)
	require.Equal(t, 2, play.Recap.Changed, play.String())
	require.Equal(t, "agent db", strings.Join(s.left(), " "))
	require.False(t, s.cordoned())
}
