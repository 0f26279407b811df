package verdict

import (
	"slices"
	"strings"
	"testing"

	"github.com/theseus/theseus/internal/page/outline"
)

// sightOf takes blocks in which "¦" is the edge of a word.
func sightOf(blocks ...string) outline.Sight {
	var sight outline.Sight
	for _, text := range blocks {
		sight.Blocks = append(sight.Blocks, outline.Block{Text: strings.ReplaceAll(text, "¦", string(outline.WordEdge))})
	}
	return sight
}

func wantPresence(t *testing.T, want presence, cases [][2]string) {
	t.Helper()
	for _, c := range cases {
		if got := levelPage(sightOf(c[1])).lookFor(c[0]).presence; got != want {
			t.Errorf("%q in %q has presence %d, want %d", c[0], c[1], got, want)
		}
	}
}

func TestAPhraseIsFoundAsAReaderWould(t *testing.T) {
	wantPresence(t, affirmed, [][2]string{
		{"Order placed", "Your\nORDER\u00a0 placed."},
		{"It's done", "It’s done"},
		{"Ada", "Ada's basket"},
		{"Straße", "STRASSE"},
		{"Total: 5", "Total : 5 EUR"},
		{"Total: $1", "Total: $1, thank you"},
		{"Total: $1,200.00", "Total: $1,200.00."},
		{"Total 12", "Total 12\n300 items"},
		{"Total 12", "Total 12 3 items"},
		{"12", "Order #12"},
		{"12", "Rope - 12"},
		{"1042", "SKU-1042"},
		{"-5", "Balance: −5"},
		{"5 EUR", "12.5 EUR, and 5 EUR to post"},
		{"Saved!", "Saved!Undo"},
		{"Soft hyphen", "Soft hy\u00adphen"},
		{"注文完了", "¦注文¦完了¦しま¦した¦"},
		{"支付成功", "订单支付成功了"},
		{"OK", "¦注文¦OK¦です¦"},
		{"저장", "저장되었습니다"},
		{"a a b", "aa a a b"},
	})
	wantPresence(t, nowhere, [][2]string{
		{"Order placed", "Order not placed"},
		{"Order placed", "Orderplaced"},
		{"notable", "not able"},
		{"Total 12", "Total 1 2"},
		{"a.c", "abc"},
	})
}

func TestAPhraseIsWholeWordsAndWholeNumbers(t *testing.T) {
	wantPresence(t, partOfAWord, [][2]string{
		{"Pass", "Password is wrong"},
		{"Saved", "Unsaved changes"},
		{"Active", "InActive"},
		{"Can", "Can't"},
		{"Оплачен", "Неоплаченный"},
		{"حفظ", "الحفظ"},
		{"कर", "करें"},
		{"京都", "¦東京¦都¦"},
		{"ログ", "¦ログイン¦"},
		{"2 items", "12 items"},
		{"Total 12", "Total 120"},
		{"Total: $1", "Total: $1,200.00"},
		{"Total: 1", "Total: 1\u202f200 €"},
		{"200 €", "1 200 €"},
		{"CHF 1", "CHF 1’200"},
		{"5 EUR", "12.5 EUR"},
		{"5 EUR", "Refund: -5 EUR"},
		{"$5", "−$5"},
		{"5 EUR", "Refund: − 5 EUR"},
		{"5.00", "-$5.00"},
		{"5 kg", ".5 kg"},
		{"Done: 10", "Done: 10%"},
		{"At 10", "At 10:30"},
		{"Step 1", "Step 1/3"},
		{"3件", "13¦件¦"},
		{"合计：100", "¦合计¦：100¦万¦元¦"},
		{"3万", "3¦万¦5000"},
		{"50,00 €", "Saldo: - 50,00 €"},
	})
}

func TestASentenceCanDenyItsPhrase(t *testing.T) {
	wantPresence(t, negated, [][2]string{
		{"Order placed", "No order placed"},
		{"Order placed", "Order placed: no"},
		{"Order placed", "Order placed unsuccessfully"},
		{"Saved", "Your changes could not be saved."},
		{"Saved", "Your changes haven’t been saved yet"},
		{"Saved", "NOT\nSAVED"},
		{"Saved", "Nothing was saved"},
		{"Sent", "This has yet to be sent"},
		{"Save changes", "Failed to save changes"},
		{"Connect", "Unable to connect"},
		{"Active", "This plan is no longer active"},
		{"Compliant", "Non-compliant"},
		{"Gluten", "Gluten-free"},
		{"Delete", "Do not delete"},
		{"Saving", "Closed without saving"},
		{"Dashboard", "Dashboard could not be loaded"},
		{"Payment", "Payment failed"},
		{"gespeichert", "Die Änderung wurde nicht gespeichert"},
		{"enregistré", "Le fichier n’a pas été enregistré"},
		{"guardado", "No se ha guardado"},
		{"сохранено", "Не сохранено"},
		{"成功", "¦支付¦不¦成功¦"},
		{"支付", "¦尚未¦支付¦"},
		{"保存", "¦保存¦でき¦ません¦でした¦"},
		{"저장", "저장되지 않았습니다"},
		{"완료", "미완료"},
		{"completato", "Il pagamento non è stato completato"},
		{"salvat", "Nu a fost salvat"},
		{"disponible", "Cet article n'est plus disponible"},
		{"cambios guardados", "Sin cambios guardados"},
		{"uloženo", "Nebylo uloženo"},
		{"Saved", "It could not be\nSaved"},
		{"Saved", "Changes Not\nSaved"},
		{"Order placed", "No\rOrder placed"},
		{"saved", "They were not, however, saved"},
		{"saved", "0 records saved"},
		{"Your order", "Your order #1234 was not placed"},
		{"Payment", "Payment of $12.50 failed"},
	})
	wantPresence(t, affirmed, [][2]string{
		{"opgeslagen", "Uw bestelling is nu opgeslagen"},
		{"com sucesso", "Item incluído no carrinho com sucesso"},
		{"added to cart", "No-Show Socks added to cart"},
		{"has been saved", "The page “Not found” has been saved"},
		{"Order placed", "Gift wrap: No\rOrder placed"},
		{"Order placed", "No\nOrder placed"},
		{"passed", "0 failed 5 passed"},
		{"saved", "10 records saved"},
		{"saved", "Version 2.0 saved"},
		{"Passed", "Passed 12 failed 0"},
		{"Order placed", "No worries, order placed"},
		{"Order placed", "Do not close this window: order placed"},
		{"Order placed", "No errors. Order placed"},
		{"Order placed", "No errors\nOrder placed"},
		{"Order placed", "Order placed, no further action needed"},
		{"Order placed", "Order placed without errors"},
		{"Order placed", "No order placed yesterday. Order placed today"},
		{"was placed", "No payment is due and your order was placed"},
		{"was placed", "Your order was placed and will not be charged"},
		{"confirmed", "Order no 123 confirmed"},
		{"confirmed", "Order No. 123 confirmed"},
		{"saved", "Not only saved but sent"},
		{"Paid", "Not paid\nPaid"},
		{"Signed in as Ada", "Signed in as Ada Not you?"},
		{"code 1234", "Please do not share your code 1234"},
		{"Error", "Error: could not save"},
		{"not be saved", "It could not be saved"},
		{"No results", "No results"},
		{"Welcome", "Welcome, nobody"},
		{"ningún pedido", "No hay ningún pedido"},
		{"成功", "¦非常¦成功¦"},
		{"保存", "¦保存¦しま¦した¦"},
	})
}

func TestACheckSaysWhyAPhraseIsMissing(t *testing.T) {
	struck := outline.Sight{Blocks: []outline.Block{{Text: "Price: $15", WithStruck: "Price: $20 $15"}}}
	for _, c := range []struct {
		phrase string
		sight  outline.Sight
		want   string
	}{
		{"Order placed", sightOf("Order", "Placed by"), "separate blocks"},
		{"Order placed", sightOf("No order placed"), "'No order placed' denies it"},
		{"Pass", sightOf("Password"), "in 'Password' it is only part"},
		{"Price: $20", struck, "struck out"},
		{"Done", outline.Sight{Partial: true}, "not all of the page"},
	} {
		if check := Shows(c.phrase).Check(c.sight); check.Met || !strings.Contains(check.Miss, c.want) {
			t.Errorf("%q: %+v", c.phrase, check)
		}
	}
	if check := Shows("Price: $15").Check(struck); !check.Met || check.Matched[0] != "Price: $15" {
		t.Errorf("the price that stands: %+v", check)
	}
}

func TestAbsenceNeedsTheWholeOfTheSitesOwnPage(t *testing.T) {
	for _, c := range []struct {
		name  string
		sight outline.Sight
		met   bool
	}{
		{"other text", sightOf("Welcome"), true},
		{"a longer word", sightOf("Wrong codec"), true},
		{"shown", sightOf("Wrong code"), false},
		{"shown in a denial", sightOf("Do not send a wrong code"), false},
		{"struck out", outline.Sight{Blocks: []outline.Block{{WithStruck: "Wrong code"}}}, false},
		{"our page", outline.Sight{Ours: true}, false},
		{"part of a page", outline.Sight{Partial: true}, false},
	} {
		if check := Lacks("Wrong code").Check(c.sight); check.Met != c.met {
			t.Errorf("%s: %+v", c.name, check)
		}
	}
}

func TestACheckQuotesWhatHolds(t *testing.T) {
	criterion, err := ParseCriterion(`shows 'Saved' or 'Sent', and shows 'Ada', and does not show 'Error'`)
	if err != nil {
		t.Fatal(err)
	}
	long := strings.Repeat("before ", 100) + "Ada " + strings.Repeat("after ", 100)
	check := criterion.Check(sightOf("It was sent.", long))
	if !check.Met || check.Shown != "shows 'Sent' and 'Ada' and does not show 'Error'" {
		t.Fatalf("got %+v", check)
	}
	if line := check.Matched[1]; check.Matched[0] != "It was sent." || len(line) > 200 ||
		!strings.HasPrefix(line, "… before") || !strings.HasSuffix(line, "after …") || !strings.Contains(line, " Ada ") {
		t.Errorf("matched %q", check.Matched)
	}
}

func TestASecretIsMaskedAcrossMarks(t *testing.T) {
	sight := sightOf("¦合¦言葉¦", "abc\u200a123", "¦東京¦都¦")
	sight = sight.Masked(strings.NewReplacer("合言葉", "***", "abc123", "***").Replace)
	if !slices.Equal(sight.Blocks, sightOf("***", "***", "¦東京¦都¦").Blocks) {
		t.Errorf("got %+v", sight.Blocks)
	}
}
