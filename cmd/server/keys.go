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

	"github.com/rankcast/rankcast/cmd/server/client"
	"github.com/rankcast/rankcast/rank"
	"github.com/rankcast/rankcast/rank/store"
	"github.com/rankcast/rankcast/rank/store/sqlstore"
	"github.com/rankcast/rankcast/web/access"
)

var errNoSecrets = errors.New("there are no secrets here yet; start the server first, and give the same --data or --redis")

type keysCommand struct {
	Show   showCommand   `cmd:"" default:"1" help:"Print the secrets as NAME=value lines. It works while the server runs."`
	Rotate rotateCommand `cmd:"" help:"Replace the generated secrets, and print the new ones. Old keys and tokens stop working."`
}

type (
	showCommand   struct{}
	rotateCommand struct{}
)

func (*showCommand) Run(ctx context.Context, s *site) error {
	secrets, err := s.readSecrets(ctx)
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

func (*rotateCommand) Run(ctx context.Context, s *site) error {
	old, err := s.readSecrets(ctx)
	if err != nil {
		return err
	}
	err = s.withCatalog(ctx, func(catalog rank.Shard) error {
		_, err := s.secrets.Generate(ctx, catalog, true)
		return err
	})
	if errors.Is(err, sqlstore.ErrInUse) {
		err = s.askToRotate(ctx, old[access.AdminKey])
	}
	if err != nil {
		return err
	}
	if s.Redis != "" {
		time.Sleep(2 * access.Refresh) // so that what is printed works on every node
	}
	return new(showCommand).Run(ctx, s)
}

// askToRotate calls the server that has the data folder. It never guesses the
// address, as whatever listened there would be given the admin key.
func (s *site) askToRotate(ctx context.Context, adminKeys []string) error {
	if len(adminKeys) == 0 {
		return fmt.Errorf("a server has the data folder; stop it, or set %s as it is set for that server", access.AdminKey.Variable())
	}
	url, err := os.ReadFile(s.urlFile())
	if err == nil {
		server := client.Client{URL: string(url), Credential: func() string { return adminKeys[0] }}
		err = server.Call(ctx, http.MethodPost, "/v1/keys/rotate", nil, nil)
	}
	if err != nil && !rank.HasCode(err, rank.CodeInvalid) {
		return fmt.Errorf("the server that has the data folder did not replace its secrets: %w; try again, or stop it first", err)
	}
	return err
}

// readSecrets changes nothing, and needs no lock. With an error, it returns those that are set.
func (s *site) readSecrets(ctx context.Context) (secrets access.Secrets, err error) {
	secrets = s.secrets
	read := func(catalog rank.Shard) error {
		secrets, err = s.secrets.Stored(ctx, catalog)
		return err
	}
	switch {
	case s.Database != "":
		var copied store.Store
		if copied, err = sqlstore.PeekDatabase(ctx, s.Database, rank.CatalogShard); err == nil {
			err = read(catalogOf(copied))
		}
	case s.Redis != "":
		reader := *s
		reader.Volatile = true // nothing is written
		err = reader.withCatalog(ctx, read)
	default:
		var copied store.Store
		if copied, err = sqlstore.PeekFolder(ctx, s.Data, rank.CatalogShard); err == nil {
			err = read(catalogOf(copied))
		}
	}
	if errors.Is(err, fs.ErrNotExist) || err == nil && len(slices.Concat(secrets[:]...)) == 0 {
		return secrets, errNoSecrets
	}
	return secrets, err
}

func (s *site) withCatalog(ctx context.Context, use func(rank.Shard) error) error {
	opened, err := s.open(ctx)
	if err != nil {
		return err
	}
	return errors.Join(use(catalogOf(opened)), opened.Close())
}

// catalogOf returns the shard of a store that has the secrets.
func catalogOf(s store.Store) (catalog rank.Shard) {
	rank.New(s, rank.Options{}).Use(rank.FeatureFunc(func(h *rank.Host) { catalog = h.Catalog() }))
	return catalog
}
