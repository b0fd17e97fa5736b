package access_test

import (
	"context"
	"errors"
	"testing"

	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"github.com/rankcast/rankcast/rank"
	"github.com/rankcast/rankcast/rank/ranktest"
	"github.com/rankcast/rankcast/rank/store"
	"github.com/rankcast/rankcast/rank/store/memstore"
	"github.com/rankcast/rankcast/web/access"
)

// ctx is for calls that no test cancels.
var ctx = context.Background()

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

func TestAWeakSecretIsRefusedWithoutBeingQuoted(t *testing.T) {
	t.Parallel()
	const strong = "hunter2-hunter2-hunter2"
	for cause, environment := range map[string]map[string]string{
		"RANKCAST_ADMIN_KEY must have at least 16": {"RANKCAST_ADMIN_KEY": "hunter2"},
		"RANKCAST_WRITE_KEY must have at least 16": {"RANKCAST_WRITE_KEY": strong + ",hunter2"},
		"RANKCAST_TOKEN_SECRET must differ":        {"RANKCAST_WRITE_KEY": strong, "RANKCAST_TOKEN_SECRET": strong + "x," + strong},
	} {
		_, err := access.FromEnvironment(func(name string) string { return environment[name] })
		require.ErrorContains(t, err, cause)
		require.NotContains(t, err.Error(), "hunter2")
	}
}

func TestReplacingSecretsMakesUpNoneThatAServerHasSet(t *testing.T) {
	t.Parallel()
	catalog := ranktest.HostOf(rank.New(memstore.New(), rank.Options{})).Catalog()
	first, err := access.Secrets{access.AdminKey: {"set-for-the-server"}}.Generate(ctx, catalog, false)
	require.NoError(t, err)

	second, err := access.Secrets{}.Generate(ctx, catalog, true)
	require.NoError(t, err)
	require.Empty(t, second[access.AdminKey])
	require.NotEqual(t, first[access.WriteKey], second[access.WriteKey])

	stored, err := access.Secrets{}.Stored(ctx, catalog)
	require.NoError(t, err)
	require.Equal(t, second[access.WriteKey:], stored[access.WriteKey:])
	require.Empty(t, stored[access.AdminKey])
}

func TestAGeneratedSecretThatIsListedAsTheOldOneIsWithdrawnToo(t *testing.T) {
	t.Parallel()
	catalog := ranktest.HostOf(rank.New(memstore.New(), rank.Options{})).Catalog()
	first, err := access.Secrets{}.Generate(ctx, catalog, false)
	require.NoError(t, err)

	moving := access.Secrets{access.AdminKey: {"chosen-by-the-operator", first[access.AdminKey][0]}}
	before, err := moving.Stored(ctx, catalog)
	require.NoError(t, err)
	require.Equal(t, moving[access.AdminKey], before[access.AdminKey])

	after, err := moving.Generate(ctx, catalog, true)
	require.NoError(t, err)
	require.Equal(t, []string{"chosen-by-the-operator"}, after[access.AdminKey])
}

type readOnly struct{ store.Store }

func (readOnly) Commit(context.Context, store.Shard, store.Batch) (store.Receipt, error) {
	return store.Receipt{}, errors.New("a replica is missing")
}

func TestANodeStartsOnStoredSecretsWhileWritesAreRefused(t *testing.T) {
	t.Parallel()
	s := memstore.New()
	open := func(s store.Store) (*access.Keyring, error) {
		return access.Open(ctx, ranktest.HostOf(rank.New(s, rank.Options{})).Catalog(), access.Secrets{})
	}
	_, err := open(readOnly{s})
	require.Error(t, err, "there are none yet")

	first, err := open(s)
	require.NoError(t, err)
	second, err := open(readOnly{s})
	require.NoError(t, err)
	require.Equal(t, first.Current(access.AdminKey), second.Current(access.AdminKey))
}
