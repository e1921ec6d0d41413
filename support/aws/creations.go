package aws

import (
	"slices"
	"time"

	"github.com/postern-operator/postern/api/meta"
	"github.com/postern-operator/postern/support/outcome"
)

const (
	// readLag is how long AWS is given to list something that this process asked for and has not seen since.
	readLag = 2 * time.Minute
	// restartLag is how long AWS is given to list something that the previous process may have asked for.
	// It is shorter because it also delays the deletion of what was never created.
	restartLag = 10 * time.Second
	// maxReplays limits how many deleted resources one reconcile skips.
	maxReplays = 3
)

// creations creates one resource for each key exactly once, although replies get lost and listings lag.
//
// A client token is derived from the request and from the resource's predecessor, so a restarted
// operator sends the same token and gets the same resource. EC2 may answer an old token with a
// resource that has since been deleted. That resource then becomes the predecessor, which gives a new token.
type creations[K ~string] struct {
	kind        string
	past        *cache[K, creation]
	leaderSince func() time.Time
}

type creation struct {
	predecessor string
	// id is what the last request returned, until a listing shows it.
	id string
	// sent is when a request that may have created something was sent, until a listing shows it.
	sent time.Time
	// neverSeen is true if this process has looked for the resource, and has neither found it nor asked for it.
	neverSeen bool
}

func newCreations[K ~string](kind string, leaderSince func() time.Time) creations[K] {
	return creations[K]{kind: kind, past: newCache[K, creation](forever), leaderSince: leaderSince}
}

// listed records the IDs, deleted or not, that a listing of the key's resources returned.
// live is the ID of the resource to keep, if there is one.
func (c creations[K]) listed(key K, ids []string, live string) {
	last, _ := c.past.get(key)
	switch {
	case last.id != "" && slices.Contains(ids, last.id):
		c.past.put(key, creation{predecessor: last.id})
	case last.id == "" && live != "":
		c.past.put(key, creation{predecessor: live})
	case last.id != "" && time.Since(last.sent) > readLag:
		c.past.put(key, creation{predecessor: last.id})
	}
}

// create calls send, which reports the ID in EC2's reply and whether that resource is alive.
// request must hold every parameter that can vary, as EC2 refuses a token whose parameters changed.
func (c creations[K]) create(key K, request string, send func(token string) (id string, alive bool, err error)) error {
	for range maxReplays {
		last, _ := c.past.get(key)
		id, alive, err := send(fingerprint([]string{string(key)}, []string{request}, []string{last.predecessor}))
		switch {
		case err != nil:
			if !refused(err) {
				c.past.put(key, creation{predecessor: last.predecessor, sent: time.Now()})
			}
			return err
		case alive:
			if id != last.id {
				c.past.put(key, creation{predecessor: last.predecessor, id: id, sent: time.Now()})
			}
			return nil
		}
		c.past.put(key, creation{predecessor: id})
	}
	return outcome.Wait(meta.ReasonProvisioning, "EC2 returned a deleted %s for the client token; trying again", c.kind)
}

// settled returns nil if an empty listing can be trusted.
// The first one never is: an earlier process may have asked for the resource, and any one read may miss a new one.
func (c creations[K]) settled(key K) error {
	last, known := c.past.get(key)
	if !known {
		c.past.put(key, creation{neverSeen: true})
	}
	if !known || time.Since(last.sent) < readLag || last.neverSeen && time.Since(c.leaderSince()) < restartLag {
		return outcome.Wait(meta.ReasonDeleting, "waiting to confirm that no %s is left: AWS lists new resources after a delay", c.kind)
	}
	return nil
}
