package memapi

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"

	jsonpatch "github.com/evanphx/json-patch/v5"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	apimeta "k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/postern-operator/postern/support/lifecycle"
)

// Gate stands before each write, and decides whether it lands and what the caller hears.
type Gate func(description string, write func() error) error

// Client returns a client that reads from view, which may lag as a cache does, and writes through gate.
// It panics on a method that the operators do not use.
func (s *Server) Client(view func() State, gate Gate) client.Client {
	return &memoryClient{server: s, view: view, gate: gate}
}

type memoryClient struct {
	client.Client
	server *Server
	view   func() State
	gate   Gate
}

var errStale = errors.New("the object has been modified")

func (c *memoryClient) Get(ctx context.Context, name client.ObjectKey, into client.Object, _ ...client.GetOption) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	key := Key{kindOf(into), name.Namespace, name.Name}
	found := c.view()[key]
	if found == nil {
		return apierrors.NewNotFound(key.resource(), key.Name)
	}
	fill(into, found)
	return nil
}

func fill(into, from client.Object) {
	if partial, ok := into.(*metav1.PartialObjectMetadata); ok {
		apimeta.AsPartialObjectMetadata(from).ObjectMeta.DeepCopyInto(&partial.ObjectMeta)
		return
	}
	reflect.ValueOf(into).Elem().Set(reflect.ValueOf(from.DeepCopyObject()).Elem())
}

func (c *memoryClient) List(ctx context.Context, into client.ObjectList, opts ...client.ListOption) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	options := new(client.ListOptions).ApplyOptions(opts)
	listKind := reflect.TypeOf(into).Elem().Name()
	partial, metadataOnly := into.(*metav1.PartialObjectMetadataList)
	if metadataOnly {
		listKind = partial.Kind
	}
	matching := State{}
	for key, object := range c.view() {
		if key.Kind == strings.TrimSuffix(listKind, "List") && c.selects(options, object) {
			matching[key] = object
		}
	}
	var items []runtime.Object
	for _, object := range All[client.Object](matching) {
		if metadataOnly {
			object = apimeta.AsPartialObjectMetadata(object)
		}
		items = append(items, object.DeepCopyObject())
	}
	return apimeta.SetList(into, items)
}

func (c *memoryClient) selects(options *client.ListOptions, object client.Object) bool {
	differs := func(wanted fields.Requirement) bool {
		return !slices.Contains(c.server.indexes[index{kindOf(object), wanted.Field}](object), wanted.Value)
	}
	return (options.Namespace == "" || options.Namespace == object.GetNamespace()) &&
		(options.LabelSelector == nil || options.LabelSelector.Matches(labels.Set(object.GetLabels()))) &&
		(options.FieldSelector == nil || !slices.ContainsFunc(options.FieldSelector.Requirements(), differs))
}

// write calls do behind the gate, with the server locked and the object that it holds under key, if any.
func (c *memoryClient) write(ctx context.Context, verb string, key Key, do func(old client.Object) error) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	return c.gate(verb+" "+key.String(), func() error {
		c.server.mu.Lock()
		defer c.server.mu.Unlock()
		return do(c.server.state[key])
	})
}

func (c *memoryClient) Create(ctx context.Context, object client.Object, _ ...client.CreateOption) error {
	return c.write(ctx, "create", KeyOf(object), func(client.Object) error {
		made := lifecycle.Clone(object)
		err := c.server.create(made)
		fill(object, made)
		return err
	})
}

func (c *memoryClient) Delete(ctx context.Context, object client.Object, opts ...client.DeleteOption) error {
	key, only := KeyOf(object), new(client.DeleteOptions).ApplyOptions(opts).Preconditions
	return c.write(ctx, "delete", key, func(old client.Object) error {
		switch {
		case old == nil:
			return apierrors.NewNotFound(key.resource(), key.Name)
		case only != nil && only.UID != nil && *only.UID != old.GetUID(),
			only != nil && only.ResourceVersion != nil && *only.ResourceVersion != old.GetResourceVersion():
			return apierrors.NewConflict(key.resource(), key.Name, errStale)
		}
		doomed := lifecycle.Clone(old)
		markDeleted(doomed)
		c.server.update(old, doomed)
		return nil
	})
}

func (c *memoryClient) Patch(ctx context.Context, object client.Object, patch client.Patch, _ ...client.PatchOption) error {
	return c.patch(ctx, "patch", object, func(old client.Object) (client.Object, error) {
		patched, err := merge(old, object, patch)
		if err == nil {
			copyStatus(patched, old)
		}
		return patched, err
	})
}

func (c *memoryClient) Status() client.SubResourceWriter { return statusWriter{client: c} }

type statusWriter struct {
	client.SubResourceWriter
	client *memoryClient
}

func (w statusWriter) Patch(ctx context.Context, object client.Object, patch client.Patch, _ ...client.SubResourcePatchOption) error {
	return w.client.patch(ctx, "report", object, func(old client.Object) (_ client.Object, err error) {
		// A patch that was made from the stored version leads to the caller's own copy, which saves most of a run's JSON.
		patched := lifecycle.Clone(object)
		if object.GetResourceVersion() != old.GetResourceVersion() {
			if patched, err = merge(old, object, patch); err != nil {
				return nil, err
			}
		}
		return withStatus(old, patched), nil
	})
}

func (w statusWriter) Update(ctx context.Context, object client.Object, _ ...client.SubResourceUpdateOption) error {
	return w.client.patch(ctx, "report", object, func(old client.Object) (client.Object, error) {
		return withStatus(old, lifecycle.Clone(object)), nil
	})
}

// withStatus returns a copy of old with the status of sent, and the version that sent expects.
func withStatus(old, sent client.Object) client.Object {
	next := lifecycle.Clone(old)
	copyStatus(next, sent)
	next.SetResourceVersion(sent.GetResourceVersion())
	return next
}

// patch stores what change makes of the stored object.
func (c *memoryClient) patch(ctx context.Context, verb string, object client.Object, change func(old client.Object) (client.Object, error)) error {
	key := KeyOf(object)
	return c.write(ctx, verb, key, func(old client.Object) error {
		if old == nil {
			return apierrors.NewNotFound(key.resource(), key.Name)
		}
		next, err := change(old)
		if err != nil {
			return err
		}
		if next.GetResourceVersion() != old.GetResourceVersion() {
			return apierrors.NewConflict(key.resource(), key.Name, errStale)
		}
		c.server.update(old, next)
		fill(object, next)
		return nil
	})
}

func merge(old, object client.Object, patch client.Patch) (client.Object, error) {
	if patch.Type() != types.MergePatchType {
		return nil, fmt.Errorf("patches of type %s are not served", patch.Type())
	}
	change, err := patch.Data(object)
	if err != nil {
		return nil, err
	}
	document, err := json.Marshal(old)
	if err != nil {
		return nil, err
	}
	if document, err = jsonpatch.MergePatch(document, change); err != nil {
		return nil, err
	}
	patched, _ := reflect.TypeAssert[client.Object](reflect.New(reflect.TypeOf(old).Elem()))
	return patched, json.Unmarshal(document, patched)
}
