package access_test

import (
	"context"
	"errors"
	"testing"

	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"github.com/rankcast/rankcast/rank/batch"
	"github.com/rankcast/rankcast/rank/store"
	"github.com/rankcast/rankcast/rank/store/memstore"
	"github.com/rankcast/rankcast/web/access"
)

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
	batcher := batch.NewBatcher(memstore.New(), func(store.Notice) {})
	first, err := access.Secrets{access.AdminKey: {"set-for-the-server"}}.Generate(batcher, false)
	require.NoError(t, err)

	second, err := access.Secrets{}.Generate(batcher, true)
	require.NoError(t, err)
	require.Empty(t, second[access.AdminKey])
	require.NotEqual(t, first[access.WriteKey], second[access.WriteKey])

	stored, err := access.Secrets{}.Stored(batcher)
	require.NoError(t, err)
	require.Equal(t, second[access.WriteKey:], stored[access.WriteKey:])
	require.Empty(t, stored[access.AdminKey])
}

func TestAGeneratedSecretThatIsListedAsTheOldOneIsWithdrawnToo(t *testing.T) {
	t.Parallel()
	batcher := batch.NewBatcher(memstore.New(), func(store.Notice) {})
	first, err := access.Secrets{}.Generate(batcher, false)
	require.NoError(t, err)

	moving := access.Secrets{access.AdminKey: {"chosen-by-the-operator", first[access.AdminKey][0]}}
	before, err := moving.Stored(batcher)
	require.NoError(t, err)
	require.Equal(t, moving[access.AdminKey], before[access.AdminKey])

	after, err := moving.Generate(batcher, true)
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
		return access.Open(batch.NewBatcher(s, func(store.Notice) {}), access.Secrets{})
	}
	_, err := open(readOnly{s})
	require.Error(t, err, "there are none yet")

	first, err := open(s)
	require.NoError(t, err)
	second, err := open(readOnly{s})
	require.NoError(t, err)
	require.Equal(t, first.Current(access.AdminKey), second.Current(access.AdminKey))
}
