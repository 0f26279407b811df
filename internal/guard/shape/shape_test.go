package shape

import (
	"math/rand/v2"
	"strings"
	"testing"
)

func check(t *testing.T, is func(string) bool, yes, no string) {
	t.Helper()
	for want, list := range map[bool]string{true: yes, false: no} {
		for text := range strings.FieldsSeq(list) {
			if is(text) != want {
				t.Errorf("%q: want %v", text, want)
			}
		}
	}
}

func TestRouteWords(t *testing.T) {
	check(t, IsRouteWord,
		`orders sign-in getUser v2 v1beta1 2.0 2024-01 save.json .well-known admin-ajax.php GetList oauth2 $batch -
		shop.v1.OrderService google.cloud.pubsub.v1.Publisher listAPIKeys Special:UserLogout Default.aspx
			POST __data.json
		DynamoDB.GetItem describecomputeenvironments getUserById`,
		`1042 ada@shop.test SAVE20 a1b2c3 deadbeefcafe xKqPzLmWnRtY caf%C3%A9 550e8400-e29b-41d4-a716-446655440000
		user123456 qwertyuiopasdfghjklzxcv aBcDeFgH 10.0.0.5 Zk3j9Qw8Lm2Xp7Rt5Vb1Nc4Yd6Hs0Ga a*b`)
}

func TestFewRandomTokensPassForRouteWords(t *testing.T) {
	const alphabet = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789"
	for length, most := range map[int]int{12: 20, 22: 1} {
		random := rand.New(rand.NewPCG(1, 1))
		passed := 0
		for range 2000 {
			token := make([]byte, length)
			for i := range token {
				token[i] = alphabet[random.IntN(len(alphabet))]
			}
			if IsRouteWord(string(token)) {
				passed++
			}
		}
		if passed > most {
			t.Errorf("%d of 2000 tokens of %d characters passed", passed, length)
		}
	}
}

func TestIDs(t *testing.T) {
	check(t, IsID,
		`7 1042 PROJ-12 5d41402 550e8400-e29b-41d4-a716-446655440000 01ARZ3NDEKTSV4RRFFQ69G5FAV ckx3f9a2b0000qw8r
		cus_NffrFeUfNV2Hib`,
		`purge v2 defaced DeleteAll2 purge_v2 Delete2024Orders html2pdf 7,8 7;delete`)
}

func TestFieldNames(t *testing.T) {
	check(t, IsFieldName,
		`title post[] do[save] addressLine2 user.first_name __RequestVerificationToken utf8`,
		`550e8400-e29b-41d4-a716-446655440000 5d41402abc4b2a76b9719d911017c592 aB3dE9xQ 4111111111111111 ada@shop.test
		{"a":1} `+strings.Repeat("n", 41))
}

func TestPath(t *testing.T) {
	if got := Path("/api/2.0/Orders/1042/GetList/"); got != "/api/2.0/Orders/:param/GetList/" {
		t.Errorf("got %s", got)
	}
}
