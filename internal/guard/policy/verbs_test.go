package policy_test

import (
	"testing"

	"github.com/theseus/theseus/internal/guard/policy"
)

func TestVerbs(t *testing.T) {
	verbs := policy.Verbs{Extra: []string{"Buy now", "削除", "Löschen"}}
	for label, want := range map[string]string{
		"Save and Publish": "publish", "Move to Trash": "trash", "DELETE": "delete", "Send  Request": "send request",
		"Ｄｅｌｅｔｅ": "delete", "De\u200blete": "delete", "Delete\u200bnow": "delete", "Dеlеtе": "delete",
		"Délete":     "delete",
		"delete_row": "delete", "View & approve": "approve", "Trash (3)": "trash", "BUY NOW!": "Buy now",
		"投稿を削除する": "削除", "LOSCHEN": "Löschen",
		"Published (33)": "", "Open publish panel": "", "Show archive": "", "Undeleted": "", "Send": "", "Buy": "",
		"": "",
	} {
		if got, _ := verbs.Forbidden(label, false); got != want {
			t.Errorf("button %q: got %q, want %q", label, got, want)
		}
	}
	for label, want := range map[string]bool{"Trash (3)": false, "Archive (1,204)": false, "Trash": true,
		"Delete (forever)": true} {
		if _, got := verbs.Forbidden(label, true); got != want {
			t.Errorf("link %q: got %v", label, got)
		}
	}
	if _, found := verbs.Named("Open items will be lost. Delete?"); !found {
		t.Error("a confirm text got a label's exemption")
	}
}
