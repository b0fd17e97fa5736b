// Package nearby keeps where players are, and ranks those in an area among
// themselves. The Earth is taken for a sphere, which has no seam at the poles or
// the date line. A location leaves this package only through Find, and as the
// distances in the reply of Rank.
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

// locations is ordered by S2 leaf cell, so that any larger cell is a range of
// rows. The rest of a key is the latitude and longitude, in unitsPerDegree.
var locations = rank.PerPlayer(store.Table{Name: "location", Kind: store.Keyed, KeyLen: 16})

// unitsPerDegree is how many make a degree. One is about a centimetre.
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

func fromUnits(lat, lon int32) Location { return Location{float64(lat) / unitsPerDegree, float64(lon) / unitsPerDegree} }

// Move checks a client's location, and returns the edit that gives it to a
// player. A JSON null takes theirs away.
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
			p.Mention(p.ID) // for a search that is under way
		}
		return nil
	}, nil
}

// Find returns where a player is.
func Find(ctx context.Context, h *rank.Host, b *rank.Board, player string) (Location, error) {
	key, err := h.Standings().Cell(ctx, b, locations, player)
	if err != nil {
		return Location{}, err
	}
	return locationOf(player, key)
}

// locationOf reads a player's cell of locations.
func locationOf(player, key string) (Location, error) {
	if key == "" {
		return Location{}, rank.CodeNoPlayer.New("player %.64q has no location; set one with PATCH", player)
	}
	return keyLocation(key), nil
}
