package format

import "regexp"

// An Other is a kind of line that servers write among their requests.
type Other uint8

const (
	Unknown    Other = iota
	Connection       // a load balancer's record of TCP or TLS, with no HTTP in it
	Message          // of the server about itself, as in an error log
)

// These are not anchored, so that they hold within syslog's and containers' wrappers too.
var (
	connectionLine = regexp.MustCompile(`"- - - ?" ["0]` + // AWS classic load balancer, and Envoy
		`|\btls \d\.\d \S+ net/` + // AWS network load balancer
		`|:\d+ \[\d\d/[^]]+\] \S+(: | \S+/\S+ [-+\d]+/[-+\d]+/[-+\d]+ \+?\d+ \S\S )|\bConnect from \S+ to ` + // HAProxy
		`|\] (TCP|UDP) \d{3} `) // nginx's stream module
	messageLine = regexp.MustCompile(`(?i)\[(\w+:)?` + levels + `\]|\blevel"?[=:] ?"?` + levels + `\b|[\dZ\]m]\s(\x1b\[\d+m)?` + levels + `(\x1b\[0m)?[\s:]` +
		`|(?-i)\bAH\d{5}: |\b[IWEF]\d{4} \d\d:\d\d:\d\d\.\d+ ` + // Apache, and Kubernetes' controllers
		`|docker-entrypoint|\.sh: |message repeated \d+ times` +
		`|\b(Proxy \S+ (started|stopped)|Stopping (frontend|backend|proxy) |Server \S+/\S+ (is|was) |backend \S+ has no server)`) // HAProxy
	// A request in an unknown format may have a level too, and must be reported.
	hasStatus    = regexp.MustCompile(`(?i)HTTP/[\d.]+\\?"? \d{3}\b|status(_?code)?\\?"?[=:] ?\\?"?\d{3}\b`)
	caddyHandler = regexp.MustCompile(`http\.handlers\.\w+`)
)

const levels = `(trace|debug|dbg|info|inf|notice|warn|warning|wrn|error|err|crit|critical|alert|emerg|fatal)`

// Classify says what a line is that Parse could not read.
func Classify(line []byte) Other {
	const reach = 4 << 10
	switch line = line[:min(len(line), reach)]; {
	case connectionLine.Match(line):
		return Connection
	case messageLine.Match(line) && (!hasStatus.Match(line) || caddyHandler.Match(line)):
		return Message
	}
	return Unknown
}
