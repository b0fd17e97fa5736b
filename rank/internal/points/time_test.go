package points_test

import (
	"fmt"
	"math/rand/v2"
	"strconv"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/rankcast/rankcast/rank/internal/input"
	"github.com/rankcast/rankcast/rank/internal/points"
)

func TestTimesConvertExactly(t *testing.T) {
	t.Parallel()
	random := rand.New(rand.NewPCG(1, 2))
	for range 2000 {
		micros := random.Int64N(points.Max >> random.IntN(40))
		s, fraction := micros/1e6, fmt.Sprintf(".%06d", micros%1e6)
		for _, whole := range []string{strconv.FormatInt(s, 10), fmt.Sprintf("%d:%02d", s/60, s%60), fmt.Sprintf("%02d:%02d:%02d", s/3600, s/60%60, s%60)} {
			for text, want := range map[string]int64{whole + fraction: micros, `"-` + whole + fraction + `"`: -micros, `"+` + whole + `"`: s * 1e6} {
				seconds, err := points.Seconds("score", input.Number(text))
				require.NoError(t, err)
				got, err := points.Scale(6).Parse("score", seconds, false)
				require.NoError(t, err)
				require.Equal(t, want, got, text)
			}
		}
	}
}

func TestWhatIsNoTimeIsRefused(t *testing.T) {
	t.Parallel()
	for _, text := range []string{
		"", "1:75", "1:60:00", "1:5", "1:005", ":30", "1:", "1:00:00:00", "1.5:00", "1:23.", "1:23,4", "1:-5", "--1:00",
		" 1:00", "1:00\n", "1e3", "DNF", "١:٢٣", "9999999999999999:00:00",
	} {
		_, err := points.Seconds("score", input.Number(strconv.Quote(text)))
		require.ErrorContains(t, err, fmt.Sprintf("score %q is not a time", text))
	}
}
