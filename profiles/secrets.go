package profiles

import (
	"fmt"
	"slices"

	"github.com/theseus/theseus/internal/guard/weburl"
	"github.com/theseus/theseus/internal/text/lazy"
	"github.com/theseus/theseus/internal/text/yamldoc"
)

// A Secret names a value that fill may type into frames of these origins.
type Secret struct {
	Name    string
	Origins []weburl.Origin
	// AnyField lifts the rule that it goes only into a password field.
	AnyField bool
}

// HTTPAuth names the two secrets that answer HTTP authentication at these origins.
type HTTPAuth struct {
	Origins                    []weburl.Origin
	UserSecret, PasswordSecret string
}

var secretName = lazy.Compile(`^[A-Za-z_][A-Za-z0-9_]*$`)

// readSecretName quotes nothing in a problem, since someone may have put the value itself here.
func readSecretName(value, entry yamldoc.Value) string {
	name := value.Text()
	if !secretName.MatchString(name) {
		entry.Problemf("a secret is listed by its name in THESEUS_SECRETS_FILE: letters, digits and _")
	}
	return name
}

func readSecrets(value yamldoc.Value, origins []weburl.Origin) []Secret {
	var secrets []Secret
	for _, item := range value.List() {
		keys := map[string]yamldoc.Value{"name": item}
		if item.IsMapping() {
			keys = item.Fields("name", "field")
		}
		secret := Secret{
			Name:     readSecretName(keys["name"], item),
			Origins:  origins,
			AnyField: choice(keys["field"], "field", "password", "any") == "any",
		}
		if slices.ContainsFunc(secrets, func(other Secret) bool { return other.Name == secret.Name }) {
			item.Problemf("this secret is listed twice")
		}
		secrets = append(secrets, secret)
	}
	return secrets
}

func describeSecret(secret Secret) string {
	where := "password fields"
	if secret.AnyField {
		where = "any field"
	}
	return fmt.Sprintf("lets fill type {{secret:%s}} into %s", secret.Name, where)
}

// readHTTPAuth reads {username: NAME, password: NAME}, or the two names as a list.
func readHTTPAuth(value yamldoc.Value, origins []weburl.Origin) *HTTPAuth {
	if !value.Present() || value.IsNull() {
		return nil
	}
	names := value.List()
	if value.IsMapping() {
		keys := value.Fields("username", "user", "password")
		names = []yamldoc.Value{keys["username"], keys["user"], keys["password"]}
		names = slices.DeleteFunc(names, func(name yamldoc.Value) bool { return !name.Present() })
		if !keys["password"].Present() {
			names = nil
		}
	}
	if len(names) != 2 {
		value.Problemf("http_auth takes the names of two secrets, " +
			"as in {username: STAGING_USER, password: STAGING_PASSWORD}")
		return nil
	}
	return &HTTPAuth{origins, readSecretName(names[0], names[0]), readSecretName(names[1], names[1])}
}
