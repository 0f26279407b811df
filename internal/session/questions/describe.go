package questions

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/theseus/theseus/internal/approval"
	"github.com/theseus/theseus/internal/guard/traffic"
	"github.com/theseus/theseus/internal/page/view"
	"github.com/theseus/theseus/internal/run/record"
	"github.com/theseus/theseus/internal/session/vault"
)

// describe is what a person is shown of a request: all that it would send, but for secrets and passwords.
func describe(secrets *vault.Vault, write traffic.Write, values traffic.Values) approval.Request {
	secrets.MaskValues(&values)
	// The query is among the values, where its passwords and tokens are hidden.
	address, _, _ := strings.Cut(values.URL, "?")
	address, _ = vault.SplitCredentials(address)
	request := approval.Request{
		Role:      write.Cause.Role,
		Name:      write.Cause.Name,
		Method:    write.Method,
		Address:   cmp.Or(secrets.HideTyped(address), write.Scheme+"://"+write.Host+write.Path),
		Operation: cmp.Or(write.Operation, write.OperationName, write.Action),
		Why:       write.Why,
		Partial:   values.Partial,
	}
	for _, field := range secrets.HidePasswords(values.Fields) {
		request.Values = append(request.Values, approval.Value(field))
	}
	return request
}

// tell says what a person answered, for the next result.
func tell(answer approval.Answer, savedIn string, requests []record.Write) string {
	subject := view.Safe(requests[0].String())
	if len(requests) > 1 {
		subject += fmt.Sprintf(" and %d more", len(requests)-1)
	}
	note := fmt.Sprintf("The user was asked about %s, and answered %q.", subject, answer)
	if answer == approval.Dismissed {
		note = "The user was asked about " + subject + ", and declined or gave no answer."
	}
	if savedIn != "" {
		note += fmt.Sprintf(" That is saved in the site profile %q.", savedIn)
	}
	return note
}
