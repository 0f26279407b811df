package shadow

import (
	"bytes"
	"mime"
	"mime/multipart"
	"net/url"

	"github.com/theseus/theseus/engine/internal/content"
	"github.com/theseus/theseus/engine/internal/shadow/tree"
)

// jsonOf returns a request's body if it is JSON, whatever its Content-Type says, or else nil.
func jsonOf(r Request) any {
	value, _ := tree.Parse(content.Unpack(r.Header, r.Body))
	return value
}

// formOf returns the fields of a form, without its files. It is nil for any other body.
func formOf(r Request) *tree.Object {
	media, parameters, _ := mime.ParseMediaType(r.Header.Get("Content-Type"))
	switch media {
	case "application/x-www-form-urlencoded":
		if values, err := url.ParseQuery(string(r.Body)); err == nil {
			return objectOf(values)
		}
	case "multipart/form-data":
		// With room for the whole body, no part goes to a file.
		form, err := multipart.NewReader(bytes.NewReader(r.Body), parameters["boundary"]).ReadForm(int64(len(r.Body)))
		if err == nil {
			return objectOf(form.Value)
		}
	}
	return nil
}

// batchOf returns the calls in a JSON body, which is one object or a list of them.
func batchOf(body any) (calls []*tree.Object, isBatch bool) {
	if call := tree.AsObject(body); call != nil {
		return []*tree.Object{call}, false
	}
	return tree.Objects(body)
}

// unbatch returns the answers to calls in the form in which the calls came.
func unbatch(answers []any, isBatch bool) any {
	if isBatch {
		return answers
	}
	return answers[0]
}
