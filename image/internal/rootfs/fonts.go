package rootfs

import (
	"context"
	_ "embed"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/theseus/theseus/image/internal/oci"
)

const (
	fontDir    = "/usr/share/fonts"
	fontConfig = "/etc/fonts/fonts.conf"
	fontCache  = "/var/cache/fontconfig"
)

//go:embed fonts.conf
var fontsConf []byte

// fonts are patterns of file names. The first six cover Latin, Greek, Cyrillic, Armenian,
// Georgian, Arabic, Hebrew, Chinese, Japanese, Korean and emoji.
var fonts = append([]string{
	"LiberationSans-*.ttf", "LiberationSerif-*.ttf", "LiberationMono-*.ttf",
	"DejaVuSans.ttf", "wqy-microhei.ttc", "NotoColorEmoji.ttf",
}, notoFonts(`SansArabic SansBengali SansDevanagari SansEthiopic SansGujarati SansGurmukhi SansKannada SansKhmer
	SansLao SansMalayalam SansMyanmar SansOriya SansSinhala SansTamil SansTelugu SansThaana SansThai SerifTibetan`)...)

// notoFonts takes one weight of each family, from which Chromium makes bold: 3 MB of the package's 42.
func notoFonts(families string) []string {
	var names []string
	for family := range strings.FieldsSeq(families) {
		names = append(names, "Noto"+family+"-Regular.ttf")
	}
	return names
}

func addFonts(ctx context.Context, files oci.Files, scratch string) error {
	found := map[string]bool{}
	// What cannot be read counts as missing.
	_ = filepath.WalkDir(fontDir, func(source string, _ fs.DirEntry, _ error) error {
		name := filepath.Base(source)
		for _, pattern := range fonts {
			if matched, _ := path.Match(pattern, name); matched {
				files[source], found[pattern] = oci.File{Source: source}, true
			}
		}
		return nil
	})
	if missing := slices.IndexFunc(fonts, func(pattern string) bool { return !found[pattern] }); missing >= 0 {
		return fmt.Errorf("the font %s is not in %s\nhint: on Debian, apt-get install %s",
			fonts[missing], fontDir, Packages)
	}
	files[fontConfig] = oci.File{Data: fontsConf}
	if err := addFontCache(ctx, files, filepath.Join(scratch, "fonts")); err != nil {
		return fmt.Errorf("index the fonts: %w\nhint: install fontconfig", err)
	}
	return nil
}

// addFontCache spares each session a scan of the fonts. The cache holds only
// while its folders' times are unchanged, so it is made from a copy with the layer's.
// The fonts keep their paths, as fc-cache lists the copy but may open the originals.
func addFontCache(ctx context.Context, files oci.Files, root string) error {
	for name, file := range files {
		if name != fontConfig && !strings.HasPrefix(name, fontDir+"/") {
			continue
		}
		data, err := file.Data, error(nil)
		if file.Source != "" {
			data, err = os.ReadFile(file.Source)
		}
		err = errors.Join(err, os.MkdirAll(filepath.Dir(root+name), 0o700), os.WriteFile(root+name, data, 0o600))
		if err != nil {
			return err
		}
	}
	err := filepath.WalkDir(root, func(name string, _ fs.DirEntry, err error) error {
		return errors.Join(err, os.Chtimes(name, oci.Epoch, oci.Epoch))
	})
	if err != nil {
		return err
	}
	if _, err := run(ctx, []string{"FONTCONFIG_FILE=" + fontConfig}, "fc-cache", "--sysroot", root); err != nil {
		return err
	}
	caches, _ := filepath.Glob(root + fontCache + "/*.cache-*")
	for _, cache := range caches {
		files[path.Join(fontCache, filepath.Base(cache))] = oci.File{Source: cache}
	}
	return nil
}
