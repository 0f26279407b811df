//go:build release && !(linux && amd64)

package image

import _ "embed"

//go:embed engines/linux-amd64.gz
var engineAMD64 string

func init() { carried["amd64"] = engineAMD64 }
