// Package lazy has regular expressions that are compiled at their first use. Host and engine are one
// program, and each would otherwise begin by compiling some two hundred that it may never need.
package lazy

import (
	"regexp"
	"sync"
	"testing"
)

// A Regexp has the methods of [regexp.Regexp] that the project uses. It is safe for concurrent use.
type Regexp struct {
	pattern  string
	compiled func() *regexp.Regexp
}

// Compile is for a constant pattern. In tests it compiles at once, so that a faulty one cannot go unseen.
func Compile(pattern string) Regexp {
	r := Regexp{pattern, sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })}
	if testing.Testing() {
		r.compiled()
	}
	return r
}

// MatchString is [regexp.Regexp.MatchString].
func (r Regexp) MatchString(s string) bool { return r.compiled().MatchString(s) }

// FindString is [regexp.Regexp.FindString].
func (r Regexp) FindString(s string) string { return r.compiled().FindString(s) }

// FindStringIndex is [regexp.Regexp.FindStringIndex].
func (r Regexp) FindStringIndex(s string) []int { return r.compiled().FindStringIndex(s) }

// FindStringSubmatch is [regexp.Regexp.FindStringSubmatch].
func (r Regexp) FindStringSubmatch(s string) []string { return r.compiled().FindStringSubmatch(s) }

// FindStringSubmatchIndex is [regexp.Regexp.FindStringSubmatchIndex].
func (r Regexp) FindStringSubmatchIndex(s string) []int {
	return r.compiled().FindStringSubmatchIndex(s)
}

// FindAllString is [regexp.Regexp.FindAllString].
func (r Regexp) FindAllString(s string, n int) []string { return r.compiled().FindAllString(s, n) }

// FindAllStringIndex is [regexp.Regexp.FindAllStringIndex].
func (r Regexp) FindAllStringIndex(s string, n int) [][]int {
	return r.compiled().FindAllStringIndex(s, n)
}

// FindAllStringSubmatch is [regexp.Regexp.FindAllStringSubmatch].
func (r Regexp) FindAllStringSubmatch(s string, n int) [][]string {
	return r.compiled().FindAllStringSubmatch(s, n)
}

// ReplaceAllString is [regexp.Regexp.ReplaceAllString].
func (r Regexp) ReplaceAllString(s, template string) string {
	return r.compiled().ReplaceAllString(s, template)
}

// ReplaceAllStringFunc is [regexp.Regexp.ReplaceAllStringFunc].
func (r Regexp) ReplaceAllStringFunc(s string, replace func(string) string) string {
	return r.compiled().ReplaceAllStringFunc(s, replace)
}

// Match is [regexp.Regexp.Match].
func (r Regexp) Match(b []byte) bool { return r.compiled().Match(b) }

// FindSubmatch is [regexp.Regexp.FindSubmatch].
func (r Regexp) FindSubmatch(b []byte) [][]byte { return r.compiled().FindSubmatch(b) }

// Find is [regexp.Regexp.Find].
func (r Regexp) Find(b []byte) []byte { return r.compiled().Find(b) }

// ReplaceAllFunc is [regexp.Regexp.ReplaceAllFunc].
func (r Regexp) ReplaceAllFunc(b []byte, replace func([]byte) []byte) []byte {
	return r.compiled().ReplaceAllFunc(b, replace)
}

// Split is [regexp.Regexp.Split].
func (r Regexp) Split(s string, n int) []string { return r.compiled().Split(s, n) }

// String returns the pattern.
func (r Regexp) String() string { return r.pattern }
