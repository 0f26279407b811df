package dialer

import (
	"crypto/x509"
	"errors"
	"fmt"
	"time"

	"github.com/theseus/theseus/internal/text/textfile"
	"github.com/theseus/theseus/internal/wire"
)

const (
	maxCAFileBytes = 4 << 20
	maxChainLength = 16
)

// LoadRoots reads THESEUS_CA_FILE, and returns nil when that is unset.
func LoadRoots(path string) (*x509.CertPool, error) {
	if path == "" {
		return nil, nil
	}
	text, err := textfile.Read(path, maxCAFileBytes)
	if err != nil {
		return nil, fmt.Errorf("THESEUS_CA_FILE: %w", err)
	}
	roots := x509.NewCertPool()
	if !roots.AppendCertsFromPEM(text) {
		return nil, errors.New("THESEUS_CA_FILE holds no PEM certificate; " +
			"convert a DER file with `openssl x509 -inform der`")
	}
	return roots, nil
}

func (d *Dialer) verify(chain wire.Chain) error {
	if len(chain.Certificates) == 0 || len(chain.Certificates) > maxChainLength || chain.Host == "" {
		return badCertificate(chain.Host, "its chain is empty or too long")
	}
	parsed := make([]*x509.Certificate, len(chain.Certificates))
	for i, der := range chain.Certificates {
		certificate, err := x509.ParseCertificate(der)
		if err != nil {
			return badCertificate(chain.Host, "it is malformed")
		}
		parsed[i] = certificate
	}
	return d.verifyParsed(chain.Host, parsed)
}

func (d *Dialer) verifyParsed(host string, chain []*x509.Certificate) error {
	options := x509.VerifyOptions{DNSName: host, Intermediates: x509.NewCertPool()}
	for _, certificate := range chain[1:] {
		options.Intermediates.AddCert(certificate)
	}
	if d.extraRoots != nil {
		options.Roots = d.extraRoots
		if _, err := chain[0].Verify(options); err == nil {
			return nil
		}
	}
	options.Roots = nil // the host's own store, which macOS and Windows cannot export
	_, err := chain[0].Verify(options)
	switch now := time.Now(); {
	case err == nil:
		return nil
	case now.After(chain[0].NotAfter):
		return badCertificate(host, "it expired on "+chain[0].NotAfter.Format(time.DateOnly))
	case now.Before(chain[0].NotBefore):
		return badCertificate(host, "it is not valid yet; check this machine's clock")
	case chain[0].VerifyHostname(host) != nil:
		return badCertificate(host, "it is for another name")
	case len(chain) == 1 && len(chain[0].IssuingCertificateURL) > 0:
		// A browser would fetch the issuer's certificate. That would be a request of the site's choosing, made
		// from the host, which no gate has judged.
		return badCertificate(host, "the server sends no certificate of its issuer, and this machine has none; "+
			"have the server send its whole chain, or set THESEUS_CA_FILE to the issuer's PEM file")
	}
	return badCertificate(host, "this machine does not trust its issuer; "+
		"to trust it, set THESEUS_CA_FILE to the issuer's PEM file")
}

func badCertificate(host, why string) error {
	return failure("bad certificate from %.253s: %s", host, why)
}
