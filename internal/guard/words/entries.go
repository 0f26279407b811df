package words

// The words that say how narrow a profile's entry must be to pick out one operation.
var (
	// SharedEndpoints end the routes through which an application does many things.
	SharedEndpoints = NewSet(`index default main app api rest rpc jsonrpc json-rpc xmlrpc rpc2 graphql gql ajax
		admin-ajax backend batch bulk execute exec command cmd action actions service services soap endpoint handler
		gateway call invoke dispatch server sql query message request api_jsonrpc`)
	// RoutingFields say which part of an application a request is for.
	RoutingFields = NewSet(`controller module route r rest_route service wsfunction methodname resource`)
	// Rehearsing words name a switch between trying something and doing it, as in dryRun.
	Rehearsing = NewSet(`dry dryrun simulate simulation validate confirm confirmed commit apply force preview`)
	// Triggers are the words in the name of a field that says which button was pressed, or which handler is to run.
	Triggers = NewSet(`btn button submit oper handler what verb intent eventtarget eventargument faces`)
	// ModeFields may say what a request is to do.
	ModeFields = NewSet(`type kind mode event intent step job a sa m c page view`)
)
