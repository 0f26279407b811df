package record

import "github.com/theseus/theseus/internal/run/redact"

// Redacted is [redact.Mark].
const Redacted = redact.Mark

// RedactURL is [redact.URL].
func RedactURL(address string) string { return redact.URL(address) }

// RedactText is [redact.Text].
func RedactText(text string) string { return redact.Text(text) }

// RedactTyped is [Redactor.Text] for the given values.
func RedactTyped(text string, values []string) string {
	var typed redact.Known
	for _, value := range values {
		typed.Add(value)
	}
	return typed.Text(text)
}
