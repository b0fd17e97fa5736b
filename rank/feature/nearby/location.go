// Package nearby stores players' locations, and ranks the players in an area among themselves.
// It treats the Earth as a sphere, so an area may include a pole or cross the date line.
//
// A location is set by the "location" field of a [rank.Patch]. It is revealed only by
// [Feature.Location], and by the distances that [Feature.Page] returns.
package nearby

import (
	"cmp"
	"context"
	"encoding/binary"
	"math"
	"strconv"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/golang/geo/s2"

	"github.com/rankcast/rankcast/rank"
	"github.com/rankcast/rankcast/rank/store"
)

// A Feature adds locations to an engine. Its methods are safe for concurrent use.
type Feature struct{ host *rank.Host }

// New returns a feature for [rank.Engine.Use].
func New() *Feature { return &Feature{} }

// Register implements [rank.Feature].
func (f *Feature) Register(h *rank.Host) {
	f.host = h
	h.HandlePatchField("location", Move)
	h.OnExport(rank.Exporter{Name: "location", Read: f.export})
}

// locations has a row for each player who has a location. A key starts with the S2 leaf cell, so
// that any larger cell is a range of rows, and ends with the latitude and longitude as whole units.
var locations = rank.PerPlayer(store.Table{Name: "location", Kind: store.Keyed, KeyLen: 16})

// unitsPerDegree is the precision of a stored location. A unit is about a centimetre.
const unitsPerDegree = 1e7

// A Location is a point, in degrees.
type Location struct {
	Lat float64 `json:"lat"`
	Lon float64 `json:"lon"`
}

func parseLocation(field, lat, lon string) (Location, error) {
	l, badLat := parseNumber("the latitude of "+field, lat, -90, 90)
	m, badLon := parseNumber("the longitude of "+field, lon, -180, 180)
	return Location{l, m}, cmp.Or(badLat, badLon)
}

func parseNumber(field, text string, low, high float64) (float64, error) {
	if n, err := strconv.ParseFloat(text, 64); err == nil && low <= n && n <= high {
		return n, nil
	}
	return 0, rank.CodeInvalid.New("%s must be a number from %v to %v, not %.64q", field, low, high, text)
}

func (l Location) latLng() s2.LatLng { return s2.LatLngFromDegrees(l.Lat, l.Lon) }

func (l Location) key() string {
	lat, lon := int32(math.Round(l.Lat*unitsPerDegree)), int32(math.Round(l.Lon*unitsPerDegree))
	return cellKey(s2.CellIDFromLatLng(fromUnits(lat, lon).latLng()), uint64(uint32(lat))<<32|uint64(uint32(lon)))
}

func cellKey(cell s2.CellID, rest uint64) string {
	return string(binary.BigEndian.AppendUint64(binary.BigEndian.AppendUint64(nil, uint64(cell)), rest))
}

func keyLocation(key string) Location {
	rest := binary.BigEndian.Uint64([]byte(key[8:]))
	return fromUnits(int32(rest>>32), int32(rest))
}

func fromUnits(lat, lon int32) Location {
	return Location{float64(lat) / unitsPerDegree, float64(lon) / unitsPerDegree}
}

// Move is the [rank.PatchField] of "location". It checks a value such as {"lat":51.5,"lon":-0.12}, and
// returns the function that gives a player that location. A null removes the player's location.
func Move(location jsontext.Value) (func(*rank.PlayerTx) error, error) {
	var key string
	if location.Kind() != 'n' {
		var given struct {
			Lat rank.Number `json:"lat"`
			Lon rank.Number `json:"lon"`
		}
		if rank.DecodeJSON(location, &given) != nil || given.Lat == "" || given.Lon == "" {
			return nil, rank.CodeInvalid.New(`location must be two numbers of degrees, as in {"lat":51.5,"lon":-0.12}; null clears it`)
		}
		l, err := parseLocation("location", string(given.Lat), string(given.Lon))
		if err != nil {
			return nil, err
		}
		key = l.key()
	}
	return func(p *rank.PlayerTx) error {
		if p.Put(locations, p.ID, key) {
			p.ReportMove(p.ID) // so that a search in progress reads this player again
		}
		return nil
	}, nil
}

// Location returns a player's location.
func (f *Feature) Location(ctx context.Context, board, player string) (Location, error) {
	return rank.WithBoard(ctx, f.host, board, func(b *rank.Board) (Location, error) {
		key, err := f.host.Standings().Cell(ctx, b, locations, player)
		if err != nil {
			return Location{}, err
		}
		return locationOf(player, key)
	})
}

// locationOf decodes a player's key in locations.
func locationOf(player, key string) (Location, error) {
	if key == "" {
		return Location{}, rank.CodeNoPlayer.New("player %.64q has no location; set one with PATCH", player)
	}
	return keyLocation(key), nil
}

func (f *Feature) export(ctx context.Context, b *rank.Board, player string) (any, error) {
	key, err := f.host.Standings().Cell(ctx, b, locations, player)
	if err != nil || key == "" {
		return nil, err
	}
	return new(keyLocation(key)), nil // a pointer, as 0, 0 is a location too
}
