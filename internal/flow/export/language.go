package export

import (
	"fmt"
	"strings"
	"unicode"

	"github.com/theseus/theseus/internal/text/lazy"
	"github.com/theseus/theseus/internal/text/termsafe"
)

// A language says how one of Playwright's languages spells what the two have in common.
type language struct {
	// extension is that of the language's files, and names its templates.
	extension string
	// spell turns a method's or option's name from JavaScript's spelling.
	spell   func(string) string
	options func(pairs []string) string
	// The rest are formats for fmt.Sprintf.
	pair, yes, statement, comment, variable, codePoint string
	// nameless matches a control with no accessible name.
	nameless string
	// or is the method that joins two locators.
	or string
	// resolve makes an address absolute, and inNewTab runs an action and moves to the tab it opens.
	resolve, inNewTab, newPage, lastPage string
	// loading runs an action and waits for the page that it loads.
	loading string
	// handler is a function that takes a dialog.
	handler string
	// end closes a statement, and found is the assertion that a locator's count is not the one given.
	end, found string
}

var typescript = language{
	extension: "ts",
	spell:     func(name string) string { return name },
	options:   func(pairs []string) string { return "{ " + strings.Join(pairs, ", ") + " }" },
	pair:      "%s: %s", yes: "true", statement: "await %s;", comment: "// %s",
	variable: "values.%s", codePoint: `\u{%x}`,
	nameless: "/^$/", or: "or",
	resolve:  "new URL(%s, page.url()).href",
	inNewTab: `[page] = await Promise.all([context.waitForEvent("page"), %s]);`,
	loading:  `await Promise.all([page.waitForEvent("domcontentloaded"), %s]);`,
	newPage:  "{\n  const address = %s;\n  page = await context.newPage();\n  await page.goto(address);\n}",
	lastPage: "if (page.isClosed()) page = context.pages().at(-1)!;",
	handler:  "(dialog) => %s", end: ";", found: "not.toHaveCount",
}

var hump = lazy.Compile(`[A-Z]`)

var python = language{
	extension: "py",
	spell:     func(name string) string { return strings.ToLower(hump.ReplaceAllString(name, "_$0")) },
	options:   func(pairs []string) string { return strings.Join(pairs, ", ") },
	pair:      "%s=%s", yes: "True", statement: "%s", comment: "# %s",
	variable: `values["%s"]`, codePoint: `\U%08x`,
	nameless: `re.compile("^$")`, or: "or_",
	resolve:  "urljoin(page.url, %s)",
	inNewTab: "with context.expect_page() as opened:\n    %s\npage = opened.value",
	loading:  "with page.expect_event(\"domcontentloaded\"):\n    %s",
	newPage:  "address = %s\npage = context.new_page()\npage.goto(address)",
	lastPage: "if page.is_closed():\n    page = context.pages[-1]",
	handler:  "lambda dialog: %s", found: "notToHaveCount",
}

// An option is a named argument: the name as JavaScript spells it, and code for the value.
type option struct{ name, value string }

// call writes receiver.method(arguments), where each argument is code or an [option].
func (l *language) call(receiver, method string, arguments ...any) string {
	var code, pairs []string
	for _, argument := range arguments {
		if named, ok := argument.(option); ok {
			pairs = append(pairs, fmt.Sprintf(l.pair, l.spell(named.name), named.value))
		} else {
			code = append(code, fmt.Sprint(argument))
		}
	}
	if len(pairs) > 0 {
		code = append(code, l.options(pairs))
	}
	return receiver + "." + l.spell(method) + "(" + strings.Join(code, ", ") + ")"
}

// quote writes a string literal. All text from a page or a flow becomes code through it.
func (l *language) quote(text string) string {
	var literal strings.Builder
	for _, r := range text {
		switch {
		case r == '"' || r == '\\':
			literal.WriteString(`\` + string(r))
		case r == '\n':
			literal.WriteString(`\n`)
		case unicode.IsPrint(r):
			literal.WriteRune(r)
		default:
			fmt.Fprintf(&literal, l.codePoint, r)
		}
	}
	// A test may be printed into a CI log, where page text must not be a command.
	return `"` + string(termsafe.JSON([]byte(literal.String()))) + `"`
}
