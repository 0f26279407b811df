package words

// These lists tell the traffic that a page sends by itself from what a person asks for.
var (
	// Chatter names traffic that no person asks for.
	Chatter = NewSet(`heartbeat keepalive analytics telemetry beacon beacons rum vitals pageview pageviews presence
		impression impressions clickstream matomo piwik sentry`)
	// ChatterEnds name such traffic only as a path's last word: /track does, and /tracks/3/rename does not.
	ChatterEnds = NewSet(`ping poll collect track tracking metrics stats envelope pixel tick alive`)
	// Payloads may follow a word of chatter: /analytics/events is telemetry, and /analytics/goals is not.
	Payloads = NewSet(`event events batch hit hits log logs click clicks page view views ingest v php gif json`)
	// Choices show that a person asked, whatever else stands beside them.
	Choices = NewSet(`create add new save update edit delete remove rename set enable disable order orders checkout
		submit`)
	// Editing words tell an editor's own lock from one that a person sets.
	Editing = NewSet(`post edit editor draft refresh renew`)
)
