package nearby

import (
	"cmp"
	"math"
	"strings"

	"github.com/golang/geo/r1"
	"github.com/golang/geo/s1"
	"github.com/golang/geo/s2"

	"github.com/rankcast/rankcast/rank"
)

const (
	earthRadiusKm = 6371.0088 // the mean

	// maxRadiusKm reaches the far side of the Earth.
	maxRadiusKm = 20_016

	// margin widens an area's cells by a few centimetres, so that rounding cannot leave out a point on its edge.
	margin s1.Angle = 1e-8

	// slackKm widens a radius by a micrometre, so that one point with two sets of coordinates, such as a pole, matches itself.
	slackKm = 1e-9
)

// A Search describes an area in the text of a client's request. It has either a Box, "SOUTH,WEST,NORTH,EAST",
// or a RadiusKm around one of Near, "LAT,LON", and Player.
type Search struct {
	Near, Player, RadiusKm, Box string
}

// An area is a part of the Earth.
type area struct {
	centre   Location  // from which distances are measured
	region   s2.Region // holds a little more than the area
	contains func(Location) bool
}

func (s Search) area(reader *rank.GroupReader) (*area, error) {
	switch {
	case s == Search{Box: s.Box}:
		return parseBox(s.Box)
	case s.Box != "" || s.RadiusKm == "" || (s.Near == "") == (s.Player == ""):
		return nil, rank.CodeInvalid.New("give radius_km with one of near and near_player, or else box alone")
	}
	km, err := parseNumber("radius_km", s.RadiusKm, 0, maxRadiusKm)
	if err != nil {
		return nil, err
	}
	var centre Location
	if s.Player != "" {
		var key string
		if key, err = reader.Cell(locations, s.Player); err == nil {
			centre, err = locationOf(s.Player, key)
		}
	} else if lat, lon, ok := strings.Cut(s.Near, ","); ok {
		centre, err = parseLocation("near", strings.TrimSpace(lat), strings.TrimSpace(lon))
	} else {
		err = rank.CodeInvalid.New("near must be LAT,LON, such as 51.5,-0.12, not %.64q", s.Near)
	}
	return circle(centre, km), err
}

func (l Location) kmTo(m Location) float64 {
	return s2.PointFromLatLng(l.latLng()).Distance(s2.PointFromLatLng(m.latLng())).Radians() * earthRadiusKm
}

func circle(centre Location, km float64) *area {
	return &area{
		centre:   centre,
		region:   s2.CapFromCenterAngle(s2.PointFromLatLng(centre.latLng()), s1.Angle(km/earthRadiusKm)+margin),
		contains: func(l Location) bool { return centre.kmTo(l) <= km+slackKm },
	}
}

func parseBox(text string) (*area, error) {
	edges := strings.Split(strings.ReplaceAll(text, " ", ""), ",")
	if len(edges) != 4 {
		return nil, rank.CodeInvalid.New("box must be SOUTH,WEST,NORTH,EAST, such as 51,-1,52,1, not %.64q", text)
	}
	low, badLow := parseLocation("the first corner of box", edges[0], edges[1])
	high, badHigh := parseLocation("the second corner of box", edges[2], edges[3])
	if err := cmp.Or(badLow, badHigh); err != nil {
		return nil, err
	}
	if low.Lat > high.Lat {
		return nil, rank.CodeInvalid.New("box must be SOUTH,WEST,NORTH,EAST, and its south is north of its north")
	}
	return box(low, high), nil
}

// box returns the area that extends east from the low corner to the high one, across the date line if necessary.
func box(low, high Location) *area {
	width := high.Lon - low.Lon
	if width < 0 {
		width += 360
	}
	centre := Location{(low.Lat + high.Lat) / 2, math.Remainder(low.Lon+width/2, 360)}
	spans := func(lon float64) bool {
		if low.Lon > high.Lon {
			return low.Lon <= lon || lon <= high.Lon
		}
		return low.Lon <= lon && lon <= high.Lon
	}
	middle := centre.latLng().Lng.Radians()
	return &area{
		centre: centre,
		region: looseRect{s2.Rect{
			Lat: r1.Interval{Lo: low.latLng().Lat.Radians(), Hi: high.latLng().Lat.Radians()}.Expanded(margin.Radians()).Intersection(s2.FullRect().Lat),
			Lng: s1.IntervalFromEndpoints(middle, middle).Expanded((s1.Angle(width/2)*s1.Degree + margin).Radians()),
		}},
		contains: func(l Location) bool {
			atPole, onDateLine := math.Abs(l.Lat) == 90, math.Abs(l.Lon) == 180
			return low.Lat <= l.Lat && l.Lat <= high.Lat && (atPole || spans(l.Lon) || onDateLine && spans(-l.Lon))
		},
	}
}

// A looseRect intersects every cell whose bounding rectangle it intersects. If it reaches a pole, it
// therefore covers all the cells around the pole, any of which may hold a player who is exactly there.
type looseRect struct{ s2.Rect }

func (r looseRect) IntersectsCell(cell s2.Cell) bool { return r.Intersects(cell.RectBound()) }
