package settings

import (
	"unsafe"

	"golang.org/x/sys/windows"
)

func systemLocale() string {
	languages, err := windows.GetUserPreferredUILanguages(windows.MUI_LANGUAGE_NAME)
	if err != nil || len(languages) == 0 {
		return ""
	}
	return languages[0]
}

// systemTimeZone asks the ICU that comes with Windows, whose own names for zones are not IANA's.
func systemTimeZone() string {
	defaultZone := windows.NewLazySystemDLL("icu.dll").NewProc("ucal_getDefaultTimeZone")
	if defaultZone.Find() != nil {
		return ""
	}
	var name [128]uint16
	var status int32
	// A failure leaves the name empty.
	_, _, _ = defaultZone.Call(uintptr(unsafe.Pointer(&name[0])), uintptr(len(name)), uintptr(unsafe.Pointer(&status)))
	return zoneNamed(windows.UTF16ToString(name[:]))
}
