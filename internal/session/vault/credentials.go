package vault

import (
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"github.com/theseus/theseus/internal/guard/weburl"
	"github.com/theseus/theseus/internal/text/lazy"
	"github.com/theseus/theseus/internal/wire"
)

var (
	// userInfo finds "user:password@" as a browser does: up to the last @ before the path.
	userInfo = lazy.Compile(`^(\s*[A-Za-z]+://)([^/\\?#]*)@`)
	// plainWord is a password, such as "admin", that pages show by chance.
	// Masking it would garble them, and tell what it is.
	plainWord = lazy.Compile(`^(\pL{0,11}|.{0,5})$`)
)

// CheckUserInfo refuses an address in which the password's end cannot be told. Taking it as a browser
// does could look up part of the password as a host's name. The error quotes nothing.
func CheckUserInfo(address string) error {
	found := userInfo.FindStringSubmatch(address)
	if found == nil || !strings.Contains(found[2], ":") || !strings.Contains(address[len(found[0]):], "@") {
		return nil
	}
	return errors.New("the address has a password and a later @, so it is unclear where the password ends\n" +
		"hint: write @ / ? # in the password as %40 %2F %3F %23, and an @ after the host as %40")
}

// SplitCredentials returns an address without its user and password, and those as credentials for
// its origin. They also answer the HTTPS form of a plain HTTP origin, to which it may redirect.
func SplitCredentials(address string) (bare string, credentials []wire.Credential) {
	found := userInfo.FindStringSubmatch(address)
	if found == nil {
		return address, nil
	}
	bare = found[1] + address[len(found[0]):]
	origin, err := weburl.OriginOf(bare)
	if err != nil || found[2] == "" {
		return bare, nil
	}
	user, password, _ := strings.Cut(found[2], ":")
	credential := wire.Credential{Origin: origin, User: unescape(user), Password: unescape(password)}
	credentials = append(credentials, credential)
	if origin.Scheme == "http" && origin.Port == weburl.DefaultPort("http") {
		credential.Origin = weburl.Origin{Scheme: "https", Host: origin.Host, Port: weburl.DefaultPort("https")}
		credentials = append(credentials, credential)
	}
	return bare, credentials
}

// unescape keeps text whose % begins no escape, as a browser does.
func unescape(text string) string {
	if decoded, err := url.PathUnescape(text); err == nil {
		return decoded
	}
	return text
}

func (v *Vault) readHTTPAuth(all map[string]string) error {
	auth := v.config.HTTPAuth
	if auth == nil {
		return nil
	}
	for _, name := range []string{auth.UserSecret, auth.PasswordSecret} {
		if all[name] == "" {
			const format = "the site profile's http_auth needs the secret %s\n" +
				"hint: give it a value in the file that THESEUS_SECRETS_FILE names"
			return fmt.Errorf(format, name)
		}
	}
	v.addMask(auth.PasswordSecret, all[auth.PasswordSecret])
	for _, origin := range auth.Origins {
		credential := wire.Credential{Origin: origin, User: all[auth.UserSecret], Password: all[auth.PasswordSecret]}
		v.credentials = append(v.credentials, credential)
	}
	return nil
}

// SetCredentials takes HTTP credentials in place of any for the same origins, and masks their passwords.
func (v *Vault) SetCredentials(credentials ...wire.Credential) {
	for _, credential := range credentials {
		v.mu.Lock()
		v.credentials = append(slices.DeleteFunc(v.credentials, sameOrigin(credential)), credential)
		name := fmt.Sprintf("HTTP_PASSWORD_%d", len(v.masked)+1)
		v.mu.Unlock()

		isMasked := v.Mask(credential.Password) != credential.Password
		if !isMasked && !plainWord.MatchString(credential.Password) {
			v.addMask(name, credential.Password)
		}
	}
}

// OfferCredentials is [Vault.SetCredentials] for the origins that have none yet.
func (v *Vault) OfferCredentials(credentials ...wire.Credential) {
	for _, credential := range credentials {
		if !slices.ContainsFunc(v.Credentials(), sameOrigin(credential)) {
			v.SetCredentials(credential)
		}
	}
}

// Credentials returns the HTTP credentials, one for each origin that has any.
func (v *Vault) Credentials() []wire.Credential {
	v.mu.Lock()
	defer v.mu.Unlock()
	return slices.Clone(v.credentials)
}

func sameOrigin(credential wire.Credential) func(wire.Credential) bool {
	return func(other wire.Credential) bool { return other.Origin == credential.Origin }
}
