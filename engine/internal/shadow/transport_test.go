package shadow

import "testing"

func TestATransportGetsItsOwnEmptySuccess(t *testing.T) {
	const status = "\x80\x00\x00\x00\x0fgrpc-status:0\r\n"
	for media, want := range map[string]string{
		"application/grpc-web+proto": "\x00\x00\x00\x00\x00" + status,
		"application/grpc-web+json":  "\x00\x00\x00\x00\x02{}" + status,
		"application/grpc-web-text":  "AAAAAACAAAAAD2dycGMtc3RhdHVzOjANCg==",
		"application/proto":          "",
	} {
		answer := newRig(t, nil).write("POST /notes.v1.Notes/CreateNote x", "Content-Type", media)
		if string(answer.Body) != want || answer.Header.Get("Content-Type") != media {
			t.Errorf("%s got %q as %s", media, answer.Body, answer.Header.Get("Content-Type"))
		}
	}
}
