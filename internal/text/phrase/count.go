package phrase

import "fmt"

// Count gives "1 page" or "2 pages".
func Count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprintf("%d %s", n, noun)
}
