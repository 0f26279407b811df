package words

import "github.com/theseus/theseus/internal/text/lazy"

// These lists tell what the name of a POST or of a remote call says.
var (
	// Fetching verbs only read, whichever end of a name they stand at.
	Fetching = NewSet(`get mget describe fetch find lookup autocomplete suggest typeahead`)
	// Listing words read when they lead a name, and are nouns too: list_add changes a list.
	Listing = NewSet(`list search msearch qsearch query preview filter browse count stats view`)
	// Inspecting verbs read when an object follows. Alone, they may mark something: /messages/3/read.
	Inspecting = NewSet(`read show check retrieve is has can exists compare estimate calculate render inspect`)
	// Checked things are only looked at by a "check" or a "test": item_check ticks a box, and test_email sends one.
	Checked = NewSet(`health sanity spell version status session availability permission permissions`)
	// Marking words, alone after an item, record that it was seen or chosen.
	Marking = NewSet(`view count filter stats`)
	// Searching words name the few pages whose forms only read.
	Searching = NewSet(`search find lookup preview`)
	// Qualifiers stand before the verb of a name: BatchGetItem.
	Qualifiers = NewSet(`batch bulk admin multi api wp`)
	// Joiners lead to a second deed: GetOrCreate.
	Joiners = NewSet(`and or then`)
	// Carriers run whatever their body says.
	Carriers = NewSet(`query sql execute exec run batch`)

	// GluedFetch parts a name such as getfeedtree. GluedOther finds, in its rest, a second deed or a word's own end.
	GluedFetch = lazy.Compile(`^(?:batch)?(get|list|describe|search|fetch)([a-z]{4,}|$)`)
	GluedOther = lazy.Compile(`^(t?ing|en|away|or|and)|add|create|update|save|set$|delete|remove|clear|lock`)

	// Storing verbs change something when they stand in the name of a POST. [Phrase.Verb] knows others.
	Storing = NewSet(`add create update save saved insert put patch edit write append replace upsert modify rename
		submit store new attach associate disassociate deregister untag autosave`)
	// Places end the name of a folder or a service that only looks like a verb: /store/graphql, DeleteService.
	Places = NewSet(`service store center`)
	// QueryStores are collections to which a POST with a query adds that query.
	QueryStores = NewSet(`queries snippets history drafts favorites bookmarks templates documents operations`)
	// LeaveTraces are objects whose fetching changes them: get_lock, check_in.
	LeaveTraces = NewSet(`lock lease in out off`)
	// Minted are things that a server makes anew each time that they are fetched.
	Minted = NewSet(`credentials token otp presigned signed nonce`)

	// KindNames may say what kind of message a body is, and so what the server is to do with it.
	KindNames = NewSet(`type kind event intent cmd command mode step t topic msg opcode target route path`)
	// OverrideNames are the headers and fields that ask for another method, in lower case and with _ for a hyphen.
	OverrideNames = NewSet(`_method _httpmethod x_http_method_override x_http_method x_method_override $httpmethod`)
	// OperationHeaders name the operation of a request, in lower case.
	OperationHeaders = NewSet(`x-amz-target soapaction x-action x-operation x-rpc-method x-method-name x-command`)
)
