package chart

import (
	"image"
	"image/color"
	"math"
)

// A Point is a place in pixels, which may lie between them.
type Point struct{ X, Y float64 }

// Stroke draws a smooth line through the points. Given several colours, it
// changes to the next after every dash pixels.
func (c *Canvas) Stroke(points []Point, width, dash float64, colours ...color.NRGBA) {
	radius, travelled := max(0.5, width/2), 0.0
	for i := 1; i < len(points); i++ {
		a, b := points[i-1], points[i]
		length := math.Hypot(b.X-a.X, b.Y-a.Y)
		c.segment(a, b, radius, func(along float64) color.NRGBA {
			return colours[int((travelled+along*length)/dash)%len(colours)]
		})
		travelled += length
	}
}

// segment walks the longer axis, and inks each pixel across it by its distance
// from the line. Only the part inside the picture costs anything.
func (c *Canvas) segment(a, b Point, radius float64, ink func(along float64) color.NRGBA) {
	steep, limit := math.Abs(b.Y-a.Y) > math.Abs(b.X-a.X), c.img.Bounds().Dx()
	if steep {
		a, b, limit = Point{a.Y, a.X}, Point{b.Y, b.X}, c.img.Bounds().Dy()
	}
	if a.X == b.X {
		return
	}
	slope := (b.Y - a.Y) / (b.X - a.X)
	half := radius * math.Hypot(1, slope)
	for u := max(0, int(math.Round(min(a.X, b.X)))); u < min(limit, int(math.Round(max(a.X, b.X)))); u++ {
		along := min(1, max(0, (float64(u)+0.5-a.X)/(b.X-a.X)))
		centre := a.Y + along*(b.Y-a.Y)
		for v := int(centre - half - 1); v <= int(centre+half+1); v++ {
			x, y := u, v
			if steep {
				x, y = v, u
			}
			c.blend(x, y, ink(along), min(1, half+0.5-math.Abs(float64(v)+0.5-centre)))
		}
	}
}

// blend lays a colour over the share of a pixel that it covers.
func (c *Canvas) blend(x, y int, ink color.NRGBA, cover float64) {
	if cover <= 0 || !image.Pt(x, y).In(c.img.Bounds()) {
		return
	}
	cover *= float64(ink.A) / 0xff
	old := c.img.RGBA64At(x, y)
	mix := func(from uint16, to uint8) uint16 {
		return uint16(float64(from>>8)+(float64(to)-float64(from>>8))*cover) * 0x101
	}
	c.img.SetRGBA64(x, y, color.RGBA64{mix(old.R, ink.R), mix(old.G, ink.G), mix(old.B, ink.B), old.A})
}
