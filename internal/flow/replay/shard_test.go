package replay

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

func TestShardsCoverEachFlowOnceCountedFromZeroOrOne(t *testing.T) {
	files := strings.Fields("a b c d e f g")
	for count := 1; count <= len(files)+1; count++ {
		for first := range 2 {
			var all []string
			for index := first; index < first+count; index++ {
				var shard Shard
				if err := shard.Set(fmt.Sprintf("%d/%d", index, count)); err != nil {
					t.Fatal(err)
				}
				all = append(all, shard.Pick(files)...)
			}
			if slices.Sort(all); !slices.Equal(all, files) {
				t.Errorf("%d shards from %d ran %v", count, first, all)
			}
		}
	}
}

func TestBadShards(t *testing.T) {
	for _, text := range []string{"", "2", "0/0", "4/3", "-1/3", "1/3/5", "a/b"} {
		if new(Shard).Set(text) == nil {
			t.Errorf("%q was accepted", text)
		}
	}
}
