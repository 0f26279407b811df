package demo

import "slices"

type product struct {
	Slug, Name, Blurb string
	Euros             int
	// Drawing is an SVG path in a box of 100 by 100, on a ground of this Hue.
	Drawing string
	Hue     int
}

// Total is the price of several.
func (p product) Total(quantity int) int { return p.Euros * quantity }

var products = []product{
	{
		"anchor-rope", "Anchor rope", "Thirty metres of three-strand line, with a spliced eye.", 48,
		"M50 50a5 5 0 0 1 10 0a12 12 0 0 1-24 0a19 19 0 0 1 38 0a26 26 0 0 1-52 0a33 33 0 0 1 60-19", 36,
	},
	{
		"folding-anchor", "Folding anchor", "Galvanised steel that stows in a locker.", 64,
		"M50 30v52M36 42h28M22 60q4 22 28 22t28-22M16 66l6-6l8 4M84 66l-6-6l-8 4M50 30a6 6 0 1 1 .1 0", 205,
	},
	{
		"brass-compass", "Brass compass", "A damped card that stays readable in a swell.", 89,
		"M50 18a32 32 0 1 0 .1 0M64 36l-9 19l-19 9l9-19zM50 18v6M50 76v6M18 50h6M76 50h6", 160,
	},
	{
		"storm-lantern", "Storm lantern", "Burns twenty hours on one filling, in any wind.", 35,
		"M36 82h28M40 82l-6-30l8-16h16l8 16l-6 30M40 36a10 14 0 1 1 20 0M50 52q8 12 0 18q-8-6 0-18", 8,
	},
}

func findProduct(slug string) (product, bool) {
	if i := slices.IndexFunc(products, func(p product) bool { return p.Slug == slug }); i >= 0 {
		return products[i], true
	}
	return product{}, false
}

type guide struct {
	Slug, Title string
	Steps       []string
}

var guides = []guide{
	{"bowline", "Tying a bowline", []string{
		"Make a small loop in the standing part.",
		"Pass the end up through it, round the standing part and back down.",
		"Hold the end and pull the standing part tight.",
	}},
	{"anchoring", "Anchoring for the night", []string{
		"Pick a spot with room to swing.",
		"Let out five times the depth at high water.",
		"Go gently astern until the anchor holds.",
	}},
}
