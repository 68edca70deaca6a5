package kube

import (
	"context"
	"fmt"
	"strconv"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/client-go/rest"

	"github.com/headroom/headroom/internal/engine/leader"
)

const stateKey = "state.json.gz"

// Store is a [leader.Store] that keeps part N in the ConfigMap NAME-state-N. It is for one goroutine.
// It asks for each by name, so that its Role can leave out every other ConfigMap.
type Store struct {
	client          *rest.RESTClient
	namespace, name string
	// known is each ConfigMap's metadata as last read or written, or nil. Its resourceVersion makes
	// the API server refuse a write that would replace another replica's unseen.
	known [leader.MaxParts]*metav1.ObjectMeta
}

// NewStore returns a Store with a client of its own.
func NewStore(config *rest.Config, namespace, name string) (*Store, error) {
	config = rest.CopyConfig(config)
	config.UserAgent, config.QPS, config.Burst = "headroom", 20, 3*leader.MaxParts
	client, err := CoreClient(config)
	return &Store{client: client, namespace: namespace, name: name}, err
}

// Load reads parts until one does not exist. They are created in order, and never deleted.
func (s *Store) Load(ctx context.Context) ([][]byte, error) {
	var parts [][]byte
	for part := range leader.MaxParts {
		data, err := s.read(ctx, part)
		if apierrors.IsNotFound(err) {
			break
		}
		if err != nil {
			return nil, s.explain(part, err)
		}
		parts = append(parts, data)
	}
	return parts, nil
}

func (s *Store) read(ctx context.Context, part int) ([]byte, error) {
	s.known[part] = nil
	var found corev1.ConfigMap
	if err := s.client.Get().Namespace(s.namespace).Resource("configmaps").Name(s.nameOf(part)).Do(ctx).Into(&found); err != nil {
		return nil, err
	}
	if !labels.SelectorFromSet(managedBy).Matches(labels.Set(found.Labels)) {
		return nil, fmt.Errorf("it lacks the label %s, so it is not headroom's; delete it, or choose another --state-name", labels.Set(managedBy))
	}
	s.known[part] = new(found.ObjectMeta)
	return found.BinaryData[stateKey], nil
}

// Save writes a part. If someone else has changed it, Save fails, and the next one may replace that change.
func (s *Store) Save(ctx context.Context, part int, data []byte) error {
	next := &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Name: s.nameOf(part), Labels: managedBy}}
	if len(data) > 0 {
		next.BinaryData = map[string][]byte{stateKey: data}
	}
	request := s.client.Post()
	if known := s.known[part]; known != nil {
		request, next.ObjectMeta = s.client.Put().Name(next.Name), *known
	}
	var saved corev1.ConfigMap
	err := request.Namespace(s.namespace).Resource("configmaps").Body(next).Do(ctx).Into(&saved)
	if err == nil {
		s.known[part] = new(saved.ObjectMeta)
		return nil
	}
	if apierrors.IsConflict(err) || apierrors.IsAlreadyExists(err) || apierrors.IsNotFound(err) {
		// Read it now, so that the caller's next look at the Lease comes after this and before the write.
		if _, unreadable := s.read(ctx, part); unreadable != nil && !apierrors.IsNotFound(unreadable) {
			err = unreadable
		}
	}
	return s.explain(part, err)
}

func (s *Store) nameOf(part int) string { return s.name + "-state-" + strconv.Itoa(part) }

func (s *Store) explain(part int, err error) error {
	if apierrors.IsForbidden(err) {
		err = fmt.Errorf("%w; give headroom get, create and update on the ConfigMaps %s to %s", err, s.nameOf(0), s.nameOf(leader.MaxParts-1))
	}
	return fmt.Errorf("ConfigMap %s/%s: %w", s.namespace, s.nameOf(part), err)
}
