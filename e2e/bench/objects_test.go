package bench

import (
	"context"
	"fmt"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"
	appsv1 "k8s.io/api/apps/v1"
	autoscalingv2 "k8s.io/api/autoscaling/v2"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/headroom/headroom/e2e/stack"
)

// Objects are numbered. Each has five replicas, and a hundred make a namespace.
const replicas, perNamespace = 5, 100

func namespaceOf(object int) string  { return fmt.Sprint("team-", object/perNamespace) }
func nameOf(object int) string       { return fmt.Sprint("app-", object) }
func podName(object, pod int) string { return fmt.Sprintf("%s-7c9f6d54b8-%05d", nameOf(object), pod) }

var scaledObjects = schema.GroupVersionResource{Group: "keda.sh", Version: "v1alpha1", Resource: "scaledobjects"}

// writer puts objects into a cluster.
type writer struct{ *stack.Cluster }

// each calls do for a range of objects, several at a time, and fails the benchmark on an error.
func each(b *testing.B, first, end int, do func(ctx context.Context, object int) error) {
	b.Helper()
	must(b, inParallel(b.Context(), first, end, do))
}

func inParallel(ctx context.Context, first, end int, do func(ctx context.Context, object int) error) error {
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(16)
	for object := first; object < end && ctx.Err() == nil; object++ {
		group.Go(func() error { return do(ctx, object) })
	}
	return group.Wait()
}

func (w writer) namespaces(b *testing.B, first, end int) {
	b.Helper()
	for object := first; object < end; object += perNamespace {
		_, err := w.Client.CoreV1().Namespaces().Create(b.Context(), &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: namespaceOf(object)}}, metav1.CreateOptions{})
		if !apierrors.IsAlreadyExists(err) {
			must(b, err)
		}
	}
}

func (w writer) scaledObject(ctx context.Context, object int, trigger stack.Trigger) error {
	polling := 30 // KEDA's default
	if trigger.UseCachedMetrics {
		polling = int(syncPeriod.Seconds()) // so that its readings are as fresh as headroom's
	}
	_, err := w.Dynamic.Resource(scaledObjects).Namespace(namespaceOf(object)).Apply(ctx, nameOf(object), &unstructured.Unstructured{Object: map[string]any{
		"apiVersion": "keda.sh/v1alpha1", "kind": "ScaledObject",
		"metadata": map[string]any{"name": nameOf(object), "labels": labelsOf(object)},
		"spec": map[string]any{
			"scaleTargetRef": map[string]any{"name": nameOf(object)}, "minReplicaCount": 1, "maxReplicaCount": 50,
			"pollingInterval": polling, "triggers": []stack.Trigger{trigger},
		},
	}}, metav1.ApplyOptions{FieldManager: "bench", Force: true})
	return err
}

func labelsOf(object int) map[string]string { return map[string]string{"app": nameOf(object)} }

func podTemplate(object int) corev1.PodTemplateSpec {
	return corev1.PodTemplateSpec{
		ObjectMeta: metav1.ObjectMeta{Labels: labelsOf(object)},
		Spec: corev1.PodSpec{Containers: []corev1.Container{{
			Name: "app", Image: "app", Ports: []corev1.ContainerPort{{Name: "http", ContainerPort: 8080}},
			Env: []corev1.EnvVar{{Name: "JAVA_TOOL_OPTIONS", Value: "-XX:MaxRAMPercentage=75"}},
		}}},
	}
}

func (w writer) deployment(ctx context.Context, object int) (*appsv1.Deployment, error) {
	return w.Client.AppsV1().Deployments(namespaceOf(object)).Create(ctx, &appsv1.Deployment{
		ObjectMeta: metav1.ObjectMeta{Name: nameOf(object)},
		Spec:       appsv1.DeploymentSpec{Replicas: new(int32(replicas)), Selector: &metav1.LabelSelector{MatchLabels: labelsOf(object)}, Template: podTemplate(object)},
	}, metav1.CreateOptions{})
}

// workload writes a Deployment and what the controllers and KEDA would make of it, short of pods. It returns their owner.
func (w writer) workload(ctx context.Context, object int) (*appsv1.ReplicaSet, error) {
	d, err := w.deployment(ctx, object)
	if err != nil {
		return nil, err
	}
	d.Status = appsv1.DeploymentStatus{Replicas: replicas, UpdatedReplicas: replicas}
	if _, err := w.Client.AppsV1().Deployments(d.Namespace).UpdateStatus(ctx, d, metav1.UpdateOptions{}); err != nil {
		return nil, err
	}
	if _, err := w.Client.AutoscalingV2().HorizontalPodAutoscalers(d.Namespace).Create(ctx, &autoscalingv2.HorizontalPodAutoscaler{
		ObjectMeta: metav1.ObjectMeta{Name: "keda-hpa-" + d.Name},
		Spec:       autoscalingv2.HorizontalPodAutoscalerSpec{MaxReplicas: 50, ScaleTargetRef: autoscalingv2.CrossVersionObjectReference{APIVersion: "apps/v1", Kind: "Deployment", Name: d.Name}},
	}, metav1.CreateOptions{}); err != nil {
		return nil, err
	}
	return w.Client.AppsV1().ReplicaSets(d.Namespace).Create(ctx, &appsv1.ReplicaSet{
		ObjectMeta: metav1.ObjectMeta{Name: d.Name + "-7c9f6d54b8", OwnerReferences: ownedBy(d, "Deployment")},
		Spec:       appsv1.ReplicaSetSpec{Replicas: d.Spec.Replicas, Selector: d.Spec.Selector, Template: d.Spec.Template},
	}, metav1.CreateOptions{})
}

func ownedBy(owner metav1.Object, kind string) []metav1.OwnerReference {
	return []metav1.OwnerReference{*metav1.NewControllerRef(owner, appsv1.SchemeGroupVersion.WithKind(kind))}
}

// pod writes a pod that has been ready for an hour.
func (w writer) pod(ctx context.Context, object, number int, owner []metav1.OwnerReference) error {
	template, pods := podTemplate(object), w.Client.CoreV1().Pods(namespaceOf(object))
	template.Name, template.OwnerReferences, template.Labels["pod-template-hash"] = podName(object, number), owner, "7c9f6d54b8"
	pod, err := pods.Create(ctx, &corev1.Pod{ObjectMeta: template.ObjectMeta, Spec: template.Spec}, metav1.CreateOptions{})
	if err != nil {
		return err
	}
	pod.Status = stack.RunningStatus(pod, "127.1.0.1", time.Now().Add(-time.Hour), true)
	_, err = pods.UpdateStatus(ctx, pod, metav1.UpdateOptions{})
	return err
}
