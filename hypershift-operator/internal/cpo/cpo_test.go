package cpo

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	appsv1 "k8s.io/api/apps/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client/fake"

	"github.com/postern-operator/postern/hypershift-operator/workloads"
)

func TestOnlyPosternsOwnControlPlaneOperatorExists(t *testing.T) {
	reader := fake.NewClientBuilder().WithObjects(
		&appsv1.Deployment{ObjectMeta: metav1.ObjectMeta{Namespace: "ours", Name: workloads.OperatorName, Labels: workloads.Labels()}},
		&appsv1.Deployment{ObjectMeta: metav1.ObjectMeta{Namespace: "hypershift", Name: workloads.OperatorName}},
	).Build()
	for namespace, want := range map[string]bool{"ours": true, "hypershift": false, "empty": false} {
		exists, err := Operators{}.Exists(t.Context(), reader, namespace)
		require.NoError(t, err)
		assert.Equal(t, want, exists, namespace)
	}
}
