package words

import (
	"path"
	"strings"
)

// IsRoute reports whether a parameter may stand in for the path, as in index.php?route=/orders/search.
func IsRoute(name, value string) bool {
	return RoutingFields[strings.ToLower(name)] && strings.Contains(value, "/")
}

// IsEntry reports whether a path says nothing itself, as /index.php does. Only there can a route show that a
// request reads. Beside another path it may be no more than where to go next.
func IsEntry(urlPath string) bool {
	file := path.Base(urlPath)
	return urlPath == "/" || strings.TrimSuffix(file, path.Ext(file)) == "index"
}
