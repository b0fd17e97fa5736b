package access

import (
	"context"
	"crypto/subtle"
	"reflect"
	"strings"
	"sync/atomic"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"

	"github.com/rankcast/rankcast/rank"
)

const (
	// Refresh is how often a node asks whether the generated secrets were replaced.
	Refresh = time.Second

	rememberedTokens = 50_000
)

// A Keyring is a node's secrets. All its methods may be called at once.
type Keyring struct {
	catalog rank.Shard
	set     Secrets
	ring    atomic.Pointer[ring]

	// refreshing is a lock that is held from reading the secrets to storing them, so that old ones never replace new.
	refreshing chan struct{}
}

type ring struct {
	Secrets
	verified *lru.Cache[string, *Caller]
}

// Open returns a keyring, and generates the secrets that are neither set nor stored. If the store
// refuses writes, it only reads them, so that a node can still start.
func Open(ctx context.Context, catalog rank.Shard, set Secrets) (*Keyring, error) {
	if err := set.check(); err != nil {
		return nil, err
	}
	k := &Keyring{catalog: catalog, set: set, refreshing: make(chan struct{}, 1)}
	err := k.install(set.Generate(ctx, catalog, false))
	if rank.HasCode(err, rank.CodeUnavailable) {
		err = k.refresh(ctx)
	}
	return k, err
}

func (k *Keyring) install(secrets Secrets, err error) error {
	if old := k.ring.Load(); err == nil && (old == nil || !reflect.DeepEqual(old.Secrets, secrets)) {
		verified, _ := lru.New[string, *Caller](rememberedTokens) // fails only for a size below 1
		k.ring.Store(&ring{secrets, verified})
	}
	return err
}

// Run reloads the generated secrets until ctx ends. While the store is unavailable, it keeps the last ones.
func (k *Keyring) Run(ctx context.Context) {
	for tick := time.Tick(Refresh); ; {
		select {
		case <-ctx.Done():
			return
		case <-tick:
			_ = k.refresh(ctx) // the next tick tries again
		}
	}
}

func (k *Keyring) refresh(ctx context.Context) error {
	select {
	case k.refreshing <- struct{}{}:
		defer func() { <-k.refreshing }()
	case <-ctx.Done():
		return ctx.Err()
	}
	secrets, err := k.set.Stored(ctx, k.catalog)
	if err == nil && secrets.Lacks() { // a volatile store has lost them
		secrets, err = k.set.Generate(ctx, k.catalog, false)
	}
	return k.install(secrets, err)
}

// Rotate replaces the generated secrets. Other nodes follow within a second.
func (k *Keyring) Rotate(ctx context.Context) error {
	if _, err := k.set.Generate(ctx, k.catalog, true); err != nil {
		return err
	}
	return k.refresh(ctx)
}

// Current returns the value of a secret that is in use.
func (k *Keyring) Current(s Secret) string { return k.ring.Load().Secrets[s][0] }

// Identify returns the caller for a key or a token. An empty credential gives a caller with no rights.
func (k *Keyring) Identify(credential string) (*Caller, error) {
	r := k.ring.Load()
	switch {
	case credential == "":
		return nobody, nil
	case r.has(WriteKey, credential):
		return writer, nil
	case r.has(AdminKey, credential):
		return admin, nil
	}
	caller, ok := r.verified.Get(credential)
	if ok && time.Now().Before(caller.Expires) {
		return caller, nil
	}
	caller, err := verify(credential, r.Secrets[TokenSecret])
	if err == nil && len(credential) <= 1024 {
		r.verified.Add(strings.Clone(credential), caller)
	}
	return caller, err
}

// IdentifyToken is Identify for a credential in a URL. It refuses a key, because URLs end up in logs and histories.
func (k *Keyring) IdentifyToken(token string) (*Caller, error) {
	caller, err := k.Identify(token)
	if err == nil && caller.HasKey() {
		return nil, rank.CodeUnauthorized.New("token must be a token, never a key; get one from POST /v1/tokens")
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
