package access

import (
	"context"
	"crypto/sha256"
	"crypto/subtle"
	"errors"
	"reflect"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"

	"github.com/rankcast/rankcast/rank"
)

const (
	// Refresh is how often a node asks whether the generated secrets or the scoped keys have changed.
	Refresh = time.Second

	rememberedTokens = 50_000
)

var (
	errUnknownKey = rank.CodeUnauthorized.New("the key has been withdrawn, or is not a key of this server")
	errKeyOfToken = rank.CodeUnauthorized.New("the key that made this token has been withdrawn")
)

// A Keyring is a node's secrets and scoped keys. All its methods may be called at once.
type Keyring struct {
	// OnWithdraw, if set, is called once a key or a secret has stopped working on this node. Set it before the keyring is shared.
	OnWithdraw func()

	catalog rank.Shard
	set     Secrets
	ring    atomic.Pointer[ring]

	// refreshing is a lock that is held from reading the secrets to storing them, so that old ones never replace new.
	refreshing chan struct{}
	refreshes  atomic.Uint64 // how many have begun
	refreshErr error         // of the last one; refreshing guards it
}

type ring struct {
	Secrets
	keys     *keySet
	verified *lru.Cache[string, *Caller]
}

// Open returns a keyring, and generates the secrets that are neither set nor stored. If the store
// refuses writes, it only reads them, so that a node can still start.
func Open(ctx context.Context, catalog rank.Shard, set Secrets) (*Keyring, error) {
	if err := set.check(); err != nil {
		return nil, err
	}
	k := &Keyring{catalog: catalog, set: set, refreshing: make(chan struct{}, 1)}
	secrets, err := set.Generate(ctx, catalog, false)
	switch {
	case err == nil:
		err = k.install(ctx, secrets)
	case rank.HasCode(err, rank.CodeUnavailable):
		err = k.refresh(ctx)
	}
	return k, err
}

// install puts some secrets into force, with the scoped keys as they are now.
func (k *Keyring) install(ctx context.Context, secrets Secrets) (err error) {
	old, next := k.ring.Load(), ring{}
	if old != nil {
		next = *old
	}
	if next.keys, err = loadKeys(ctx, k.catalog, next.keys); err != nil {
		return err
	}
	newSecrets := !reflect.DeepEqual(next.Secrets, secrets)
	if newSecrets {
		next.Secrets = secrets
		next.verified, _ = lru.New[string, *Caller](rememberedTokens) // fails only for a size below 1
	}
	k.ring.Store(&next)
	if old != nil && k.OnWithdraw != nil && (newSecrets || next.keys.lacksAnyOf(old.keys)) {
		k.OnWithdraw()
	}
	return nil
}

// Run reloads the generated secrets and the scoped keys, and stores when keys were
// used, until ctx ends. While the store is unavailable, it keeps the last ones.
func (k *Keyring) Run(ctx context.Context) {
	var group sync.WaitGroup
	for _, step := range []func(context.Context) error{k.refresh, k.saveUses} { // apart, so that a slow write delays no withdrawal
		group.Go(func() {
			for tick := time.Tick(Refresh); ; {
				select {
				case <-ctx.Done():
					return
				case <-tick:
					_ = step(ctx) // the next tick tries again
				}
			}
		})
	}
	group.Wait()
}

// refresh returns once a reload that began after the call has ended. Callers who
// wait together share one, so a flood of wrong keys causes only one read at a time.
func (k *Keyring) refresh(ctx context.Context) error {
	begun := k.refreshes.Load()
	select {
	case k.refreshing <- struct{}{}:
		defer func() { <-k.refreshing }()
	case <-ctx.Done():
		return ctx.Err()
	}
	if k.refreshes.CompareAndSwap(begun, begun+1) {
		k.refreshErr = k.reload(context.WithoutCancel(ctx)) // others share the outcome
	}
	return k.refreshErr
}

func (k *Keyring) reload(ctx context.Context) error {
	secrets, err := k.set.Stored(ctx, k.catalog)
	if err == nil && secrets.Lacks() { // a volatile store has lost them
		secrets, err = k.set.Generate(ctx, k.catalog, false)
	}
	if err != nil {
		return err
	}
	return k.install(ctx, secrets)
}

// Rotate replaces the generated secrets, and withdraws every scoped key. Other nodes follow within a second.
func (k *Keyring) Rotate(ctx context.Context) error {
	if _, err := k.set.Generate(ctx, k.catalog, true); err != nil {
		return err
	}
	return k.refresh(ctx)
}

// Current returns the value of a secret that is in use.
func (k *Keyring) Current(s Secret) string { return k.ring.Load().Secrets[s][0] }

// Identify returns the caller for a key or a token. An empty credential gives a caller with no rights.
// It asks the store only about a scoped key that it does not know, which another node may have just made.
func (k *Keyring) Identify(credential string) (*Caller, error) {
	caller, err := k.IdentifyKnown(credential)
	if err != nil && (errors.Is(err, errUnknownKey) || errors.Is(err, errKeyOfToken)) {
		if err = k.refresh(context.Background()); err == nil {
			caller, err = k.IdentifyKnown(credential)
		}
	}
	return caller, err
}

// IdentifyKnown is Identify for a credential that this node has accepted before. It never waits for the store.
func (k *Keyring) IdentifyKnown(credential string) (*Caller, error) {
	r := k.ring.Load()
	switch {
	case credential == "":
		return nobody, nil
	case r.has(WriteKey, credential):
		return writer, nil
	case r.has(AdminKey, credential):
		return admin, nil
	case strings.HasPrefix(credential, keyPrefix):
		key := r.keys.byHash[sha256.Sum256([]byte(credential))]
		if key == nil {
			return nil, errUnknownKey
		}
		key.noteUse()
		return &key.caller, nil
	}
	caller, err := r.verify(credential)
	if err != nil || caller.KeyID == "" {
		return caller, err
	}
	key := r.keys.byID[caller.KeyID]
	if key == nil {
		return nil, errKeyOfToken
	}
	key.noteUse()
	return caller, nil
}

// IdentifyToken is Identify for a credential in a URL. It refuses a key, because URLs end up in logs and histories.
func (k *Keyring) IdentifyToken(token string) (*Caller, error) {
	caller, err := k.Identify(token)
	if err == nil && caller.HasKey() {
		return nil, rank.CodeUnauthorized.New("token must be a token, never a key; get one from POST /v1/tokens")
	}
	return caller, err
}

// verify checks a token's signature and claims, unless it has done so lately.
func (r *ring) verify(token string) (*Caller, error) {
	caller, ok := r.verified.Get(token)
	if ok && time.Now().Before(caller.Expires) {
		return caller, nil
	}
	caller, err := verify(token, r.Secrets[TokenSecret])
	if err == nil && len(token) <= 1024 {
		r.verified.Add(strings.Clone(token), caller)
	}
	return caller, err
}

func (r *ring) has(s Secret, credential string) bool {
	for _, value := range r.Secrets[s] {
		if subtle.ConstantTimeCompare([]byte(value), []byte(credential)) == 1 {
			return true
		}
	}
	return false
}
