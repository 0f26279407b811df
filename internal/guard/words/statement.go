package words

import "regexp"

// A statement begins a text or follows a mark, so that a search for "how to drop table legs" is none.
var changingStatement = regexp.MustCompile(`(?is)(^|[;()\n]|\*/)\s*(explain\s+analyze\s+)?(` +
	`(drop|alter|create|rename)\s+(\w+\s+){0,3}?` +
	`(table|database|schema|view|index|user|role|function|procedure|trigger|sequence|extension|measurement|series)\b|` +
	`(truncate|optimize|repair|grant|revoke|kill|flush|vacuum|exec|execute)\s|call\s+[\w.]+\s*\(|` +
	`delete\s+(\w+\s+)?from\b|(insert|replace|upsert|merge)\s+(\w+\s+){0,2}into\b|` +
	`update\s+(\S+\s+){1,4}set\b|(insert|delete)\s+(data|where)\s*\{)`)

// HasChangingStatement reports whether text holds a statement of SQL, or of a language like it, that changes data.
func HasChangingStatement(text string) bool { return changingStatement.MatchString(text) }
