package main

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/rankcast/rankcast/rank"
	"github.com/rankcast/rankcast/rank/feature/audit"
	"github.com/rankcast/rankcast/rank/store"
	"github.com/rankcast/rankcast/rank/store/sqlstore"
	"github.com/rankcast/rankcast/web/access"
	"github.com/rankcast/rankcast/web/client"
)

var errNoSecrets = errors.New("there are no secrets here yet; start the server first, and give the same --data or --redis")

type keysCommand struct {
	Show   showCommand   `cmd:"" default:"1" help:"Print the secrets as NAME=value lines. It works while the server runs."`
	Rotate rotateCommand `cmd:"" help:"Replace the generated secrets, and print the new ones. Old keys, scoped keys and tokens stop working."`
}

type (
	showCommand   struct{}
	rotateCommand struct{}
)

func (*showCommand) Run(ctx context.Context, cfg *config) error {
	secrets, err := cfg.readSecrets(ctx)
	if err != nil && (secrets.Lacks() || !errors.Is(err, errNoSecrets)) {
		return err
	}
	for secret, values := range secrets {
		if name := access.Secret(secret).Variable(); len(values) > 0 {
			fmt.Printf("%s=%s\n", name, strings.Join(values, ","))
		} else {
			fmt.Fprintf(os.Stderr, "%s is not kept with the data: the server has it in its environment.\n", name)
		}
	}
	return nil
}

func (*rotateCommand) Run(ctx context.Context, cfg *config) error {
	old, err := cfg.readSecrets(ctx)
	if err != nil {
		return err
	}
	err = cfg.withStore(ctx, func(s store.Store) error { return cfg.rotateInStore(ctx, s) })
	if errors.Is(err, sqlstore.ErrInUse) {
		err = cfg.rotateViaServer(ctx, old[access.AdminKey])
	}
	if err != nil {
		return err
	}
	if cfg.Redis != "" {
		time.Sleep(2 * access.Refresh) // wait until every node has loaded the new secrets
	}
	return new(showCommand).Run(ctx, cfg)
}

// rotateInStore rotates the secrets, with the entry in the audit log that a server would write.
func (cfg *config) rotateInStore(ctx context.Context, s store.Store) error {
	log := audit.New()
	catalog := catalogOf(s, log)
	entry, err := log.Record(ctx, audit.Entry{Key: access.AdminName, Action: "key.rotate"}, false)
	if err != nil {
		return err
	}
	if _, err = cfg.secrets.Generate(ctx, catalog, true); rank.HasCode(err, rank.CodeInvalid) {
		return errors.Join(err, log.Cancel(ctx, entry))
	}
	return err
}

// rotateViaServer asks the server that has the data folder open to rotate the secrets. It takes the address only from
// urlFile, because a guessed address could give the admin key to another program.
func (cfg *config) rotateViaServer(ctx context.Context, adminKeys []string) error {
	if len(adminKeys) == 0 {
		return fmt.Errorf("a server has the data folder; stop it, or set %s as it is set for that server", access.AdminKey.Variable())
	}
	var server *client.Client
	url, err := os.ReadFile(cfg.urlFile())
	if err == nil {
		server, err = client.New(client.Config{URL: string(url), Key: adminKeys[0]})
	}
	if err == nil {
		err = server.Call(ctx, http.MethodPost, "/v1/keys/rotate", nil, nil)
	}
	if err != nil && !client.HasCode(err, rank.CodeInvalid) {
		return fmt.Errorf("the server that has the data folder did not replace its secrets: %w; try again, or stop it first", err)
	}
	return err
}

// readSecrets returns the secrets in use. It writes nothing and takes no lock, so it works while a server runs. With an
// error, it still returns the secrets from the environment.
func (cfg *config) readSecrets(ctx context.Context) (secrets access.Secrets, err error) {
	secrets = cfg.secrets
	read := func(s store.Store) error {
		secrets, err = cfg.secrets.Stored(ctx, catalogOf(s))
		return err
	}
	if place, ok := cfg.journalLocation(); ok {
		var copied store.Store
		if copied, err = sqlstore.Peek(ctx, place, rank.CatalogShard); err == nil {
			err = read(copied)
		}
	} else {
		reader := *cfg
		reader.Volatile = true // nothing is written
		err = reader.withStore(ctx, read)
	}
	if errors.Is(err, fs.ErrNotExist) || err == nil && len(slices.Concat(secrets[:]...)) == 0 {
		return secrets, errNoSecrets
	}
	return secrets, err
}

func (cfg *config) withStore(ctx context.Context, use func(store.Store) error) error {
	opened, err := cfg.openStore(ctx)
	if err != nil {
		return err
	}
	return errors.Join(use(opened), opened.Close())
}

// catalogOf returns the shard of a store that has the secrets, and lets some features use that store.
func catalogOf(s store.Store, features ...rank.Feature) (catalog rank.Shard) {
	rank.New(s, rank.Options{}).Use(append(features, rank.FeatureFunc(func(h *rank.Host) { catalog = h.Catalog() }))...)
	return catalog
}
