package storage_test

import (
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"github.com/rankcast/rankcast/rank"
	"github.com/rankcast/rankcast/rank/ranktest"
	"github.com/rankcast/rankcast/rank/storage"
	"github.com/rankcast/rankcast/rank/store"
	"github.com/rankcast/rankcast/rank/store/redisstore/redistest"
	"github.com/rankcast/rankcast/rank/store/sqlstore"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

func TestEachStoreKeepsItsScoresAndItsOptionalMethods(t *testing.T) {
	t.Parallel()
	redis := func() string { return redistest.Start(t, "--appendonly", "no").URL() }
	for name, options := range map[string]storage.Options{
		"folder":   {Folder: t.TempDir()},
		"redis":    {Redis: redis(), Volatile: true},
		"database": {Redis: redis(), Database: filepath.Join(t.TempDir(), "scores.db")},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			for _, want := range []rank.Number{"5", "10"} {
				s, err := storage.Open(t.Context(), options)
				require.NoError(t, err)
				_, hasClock := s.(store.Clock)
				_, hasSQL := s.(interface{ DB() *sqlstore.DB })
				require.Equal(t, name != "folder", hasClock)
				require.Equal(t, name != "redis", hasSQL)

				n := ranktest.NewNode(s, rank.Options{})
				n.NewBoard(t, "game", `{}`)
				result, err := n.Submit(t.Context(), "game", rank.Score{Player: "ann", Score: "5"})
				require.NoError(t, err)
				require.Equal(t, want, result.Score)
				require.NoError(t, s.Close())
			}
		})
	}
}

func TestAFailedOpenNamesItsCauseAndReturnsNoStore(t *testing.T) {
	t.Parallel()
	unsafe := redistest.Start(t, "--appendonly", "no").URL()
	for cause, options := range map[string]storage.Options{
		"set Folder or Redis": {},
		"set Redis too":       {Database: filepath.Join(t.TempDir(), "scores.db")},
		"appendonly":          {Redis: unsafe},
		"database":            {Redis: unsafe, Database: t.TempDir()},
	} {
		s, err := storage.Open(t.Context(), options)
		require.ErrorContains(t, err, cause)
		require.True(t, s == nil, cause) //nolint:testifylint // require.Nil would accept a nil pointer in an interface
	}
}
