package replay

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
)

// A Shard is one of Count shares of the flows. The zero Shard is all of them.
// It is a command-line flag's value.
type Shard struct{ Index, Count int }

// Set reads "I/N". Shard 0 is shard N, so that runners which count from 0 and
// those which count from 1 both cover every flow once.
func (s *Shard) Set(text string) error {
	index, count, _ := strings.Cut(text, "/")
	i, indexErr := strconv.Atoi(index)
	n, countErr := strconv.Atoi(count)
	if indexErr != nil || countErr != nil || n < 1 || i < 0 || i > n {
		return errors.New("write I/N with I at most N, such as 2/3")
	}
	*s = Shard{i, n}
	return nil
}

func (s *Shard) String() string {
	if s.Count == 0 {
		return ""
	}
	return fmt.Sprintf("%d/%d", s.Index, s.Count)
}

// Type names the value in help text.
func (*Shard) Type() string { return "I/N" }

// Pick deals the files out in turn and returns this shard's.
func (s *Shard) Pick(files []string) []string {
	var picked []string
	for i, file := range files {
		if s.Count == 0 || (i+1)%s.Count == s.Index%s.Count {
			picked = append(picked, file)
		}
	}
	return picked
}
