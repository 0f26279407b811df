package version

import "testing"

func TestOnlyDifferentReleasesConflict(t *testing.T) {
	for other, want := range map[string]bool{
		"v1.2.3": false, "v1.2.4": true, "v1.2.3-rc.1": true,
		"dev": false, "v0.0.0-20260101000000-0123456789ab": false, "v1.2.3+dirty": false,
	} {
		if Conflict("v1.2.3", other) != want || Conflict(other, "v1.2.3") != want {
			t.Errorf("v1.2.3 and %s: want conflict %v", other, want)
		}
	}
}
