package mcp

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"os"
	"runtime"
	"strings"
	"sync"

	"github.com/theseus/theseus/internal/text/lazy"
	"github.com/theseus/theseus/internal/text/textfile"
)

const (
	maxTokensFileBytes = 1 << 20
	minTokenLength     = 20
	tokensHint         = "hint: a line is a user's name, a space, and a token such as `openssl rand -hex 32` prints"
)

// A user's name becomes a folder's.
var userName = lazy.Compile(`^[A-Za-z0-9][A-Za-z0-9._@-]{0,63}$`)

// A digest stands for a token, so that looking one up takes no time that depends on its text.
type digest = [sha256.Size]byte

// A tokensFile follows the file, so that a user is added or shut out with no restart.
type tokensFile struct {
	path string
	log  *slog.Logger

	mu    sync.Mutex
	read  os.FileInfo
	users map[digest]string
	err   error
}

var errNoUser = errors.New("it names no user")

func digestOf(token string) digest { return sha256.Sum256([]byte(token)) }

// userOf returns "" for an unknown token, and an error while the file is unusable.
func (f *tokensFile) userOf(token string) (string, error) {
	users, err := f.current()
	return users[digestOf(token)], err
}

// hasRevoked reports whether the token has left the file, or the file has gone. A typo in it revokes nothing.
func (f *tokensFile) hasRevoked(who login) bool {
	users, err := f.current()
	if err != nil {
		return errors.Is(err, errNoUser) || errors.Is(err, fs.ErrNotExist)
	}
	return users[who.token] != who.user
}

func (f *tokensFile) current() (map[digest]string, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	info, err := os.Stat(f.path)
	if err != nil {
		return nil, fmt.Errorf("read the tokens file: %w", err)
	}
	if f.read == nil || !isUnchanged(f.read, info) {
		f.read = info
		f.users, f.err = f.load(info.Mode())
	}
	return f.users, f.err
}

func isUnchanged(before, now os.FileInfo) bool {
	return os.SameFile(before, now) && before.ModTime().Equal(now.ModTime()) &&
		before.Size() == now.Size() && before.Mode() == now.Mode()
}

func (f *tokensFile) load(mode os.FileMode) (map[digest]string, error) {
	if runtime.GOOS == "windows" {
		mode = 0 // it says nothing about who has access there
	}
	data, err := textfile.Read(f.path, maxTokensFileBytes)
	if err != nil {
		return nil, fmt.Errorf("read the tokens file: %w", err)
	}
	if mode&0o022 != 0 {
		return nil, fmt.Errorf("other users can write to the tokens file\nhint: chmod go-w %s", f.path)
	}
	users, plain, err := parseTokens(string(data))
	if err != nil {
		return nil, fmt.Errorf("%s: %w\n%s", f.path, err, tokensHint)
	}
	if plain && mode&0o004 != 0 {
		f.log.Warn("every user of this machine can read the tokens: use chmod o-r, or list sha256: digests",
			"file", f.path)
	}
	f.log.Info("tokens read", "users", len(users))
	return users, nil
}

// parseTokens also reports whether any token is written out. Its errors quote nothing.
func parseTokens(text string) (users map[digest]string, plain bool, err error) {
	users = map[digest]string{}
	named := map[string]bool{}
	for i, line := range strings.Split(text, "\n") {
		words := strings.Fields(line)
		for j, word := range words {
			if strings.HasPrefix(word, "#") {
				words = words[:j]
				break
			}
		}
		if len(words) == 0 {
			continue
		}
		sum, err := parseEntry(words)
		if err == nil && (users[sum] != "" || named[strings.ToLower(words[0])]) {
			err = errors.New("it repeats the user or the token of an earlier line")
		}
		if err != nil {
			return nil, false, fmt.Errorf("line %d: %w", i+1, err)
		}
		users[sum], named[strings.ToLower(words[0])] = words[0], true
		plain = plain || !strings.HasPrefix(words[1], "sha256:")
	}
	if len(users) == 0 {
		return nil, false, errNoUser
	}
	return users, plain, nil
}

var bearerToken = lazy.Compile(`^[A-Za-z0-9._~+/-]+=*$`) // RFC 6750

func parseEntry(words []string) (digest, error) {
	if len(words) != 2 {
		return digest{}, fmt.Errorf("it has %d words, not 2", len(words))
	}
	if !userName.MatchString(words[0]) {
		return digest{}, errors.New("a user's name is up to 64 letters, digits and . _ @ -")
	}
	if hexadecimal, ok := strings.CutPrefix(words[1], "sha256:"); ok {
		sum, err := hex.DecodeString(hexadecimal)
		if err != nil || len(sum) != sha256.Size {
			return digest{}, errors.New("sha256: is followed by 64 hexadecimal digits")
		}
		return digest(sum), nil
	}
	if len(words[1]) < minTokenLength || !bearerToken.MatchString(words[1]) {
		return digest{}, fmt.Errorf("a token is at least %d letters, digits and . _ ~ + / -, with no quotes",
			minTokenLength)
	}
	return digestOf(words[1]), nil
}
