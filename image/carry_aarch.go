//go:build release && !(linux && arm64)

package image

import _ "embed"

//go:embed engines/linux-arm64.gz
var engineARM64 string

func init() { carried["arm64"] = engineARM64 }
