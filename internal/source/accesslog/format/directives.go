package format

import (
	"regexp"
	"strings"
	"time"

	"example.com/usher/internal/site"
)

var (
	nginxVariable   = regexp.MustCompile(`\$(\w+|\{\w+\})`)
	apacheDirective = regexp.MustCompile(`%[<>]?!?[0-9,]*(?:\{([^}]*)\})?[<>]?(\^..|[a-zA-Z%])`)
	directiveStart  = regexp.MustCompile(`^(LogFormat\s+|(Custom|Global)Log\s+("[^"]*"|\S+)\s+|log_format\s+\S+\s+(escape=\w+\s+)?)`)
	quotedPiece     = regexp.MustCompile(`^\s*(?:"((?:[^"\\]|\\.)*)"|'((?:[^'\\]|\\.)*)'|([^\s;]*\$[^\s;]*))`)
	directiveEnd    = regexp.MustCompile(`^\s*([\w-]+|;)?\s*$`)
)

// bareFormat takes the format out of the directive, quotes and escapes of a configuration file.
func bareFormat(directive string) string {
	text := strings.NewReplacer("\\\r\n", "", "\\\n", "").Replace(strings.TrimSpace(directive))
	start := directiveStart.FindString(text)
	text = text[len(start):]
	var pieces []string
	rest := text
	for piece := quotedPiece.FindStringSubmatch(rest); piece != nil; piece = quotedPiece.FindStringSubmatch(rest) {
		pieces, rest = append(pieces, piece[1]+piece[2]+piece[3]), rest[len(piece[0]):]
	}
	// A bare format may begin with a quoted field, as "$remote_addr" "$time_local" does.
	enclosed := strings.HasPrefix(text, "'") || strings.HasPrefix(text, `"`) && len(pieces) == 1
	if pieces != nil && (start != "" || enclosed && directiveEnd.MatchString(rest)) {
		text = strings.Join(pieces, "")
	}
	return strings.NewReplacer(`\"`, `"`, `\'`, `'`, `\t`, "\t", `\n`, "", `\\`, `\`).Replace(text)
}

func nginxSteps(format string) []step {
	steps, from := newStepList(), 0
	for _, at := range nginxVariable.FindAllStringIndex(format, -1) {
		steps.text(format[from:at[0]])
		from = at[1]
		s := step{meaning: meaningOf(format[at[0]:at[1]])}
		if strings.Contains(format[at[0]:at[1]], "time_local") {
			s.least = len("02/Jan/2006:15:04:05 -0700")
		} else if strings.Contains(format[at[0]:at[1]], "time_iso8601") {
			s.least = len("2006-01-02T15:04:05-07:00")
		}
		steps.field(s)
	}
	steps.text(format[from:])
	return steps
}

// apacheName is nginx's name for what a directive of mod_log_config logs.
func apacheName(letter, argument string) string {
	switch letter {
	case "a":
		if argument == "" {
			return "client_ip"
		}
		return "remote_addr"
	case "i":
		return "http_" + argument
	case "o":
		return "sent_http_" + argument
	}
	return map[string]string{
		"h": "remote_addr", "r": "request", "m": "method", "U": "uri", "q": "args", "s": "status", "V": "host", "v": "server_name",
	}[letter]
}

func apacheSteps(format string) (_ []step, timeLayout string, _ error) {
	steps, from := newStepList(), 0
	var timeLayouts []string
	for _, at := range apacheDirective.FindAllStringSubmatchIndex(format, -1) {
		steps.text(format[from:at[0]])
		from = at[1]
		letter, argument := format[at[4]:at[5]], ""
		if at[2] >= 0 {
			argument = strings.TrimPrefix(strings.TrimPrefix(format[at[2]:at[3]], "begin:"), "end:")
		}
		switch {
		case letter == "%":
			steps.text("%")
		case letter != "t":
			steps.field(step{meaning: meaningOf(apacheName(letter, argument))})
		case argument == "" || argument == "begin" || argument == "end":
			steps.field(step{meaning: meaningOf("time_local"), least: len("[02/Jan/2006:15:04:05 -0700]")})
		case argument == "sec" || argument == "msec" || argument == "usec" || argument == "%s":
			steps.field(step{meaning: meaningOf("time")})
		case strings.HasSuffix(argument, "_frac"):
			steps.field(step{})
		default:
			layout, err := goLayout(argument)
			if err != nil {
				return nil, "", err
			}
			timeLayouts = append(timeLayouts, layout)
			shortest := time.Date(2001, time.May, 4, 1, 1, 1, 0, time.UTC).Format(layout) // a Friday, whose hour may lack its zero
			steps.field(step{meaning: meaning{field: clock}, least: len(shortest) - 1})
		}
	}
	steps.text(format[from:])
	return steps, strings.Join(timeLayouts, " "), nil
}

// goLayout translates a format of strftime.
func goLayout(strftime string) (string, error) {
	layout := strings.NewReplacer(
		"_%d", "_02", // or Go would take the underscore for padding
		"%Y", "2006", "%y", "06", "%m", "1", "%b", "Jan", "%h", "Jan", "%B", "January", "%d", "2", "%e", "_2", "%j", "002",
		"%a", "Mon", "%A", "Monday", "%H", "15", "%I", "03", "%p", "PM", "%M", "04", "%S", "05", "%z", "-0700", "%Z", "MST",
		"%F", "2006-01-02", "%D", "1/2/06", "%T", "15:04:05", "%X", "15:04:05", "%R", "15:04", "%c", time.ANSIC, "%t", "\t",
	).Replace(strftime)
	if at := strings.IndexByte(layout, '%'); at >= 0 {
		return "", site.Errorf(site.ErrInvalid, "--log-format has %.2s in its time, which Usher cannot read", layout[at:])
	}
	return layout, nil
}
