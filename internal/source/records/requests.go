package records

import (
	"cmp"
	"errors"
	"io"
	"regexp"
	"strconv"
	"strings"

	"example.com/usher/internal/site"
	"example.com/usher/internal/source"
	"example.com/usher/internal/source/accesslog/format"
	"example.com/usher/internal/source/table"
)

const (
	requestTime = iota
	requestAddress
	requestVisitor
	requestUser
	requestTarget
	requestQuery
	requestMethod
	requestStatus
	requestHost
	requestReferrer
	requestAgent
	requestForwarded
	requestType
	requestGoal
)

func requestSchema() *table.Schema {
	return &table.Schema{
		Name: "requests",
		Columns: columns(
			timeNames+" timelocal edgestarttimestamp",
			"ip clientip ipaddress ipaddr remoteip remoteaddr remoteaddress clientaddr clientaddress remotehost sourceip srcip userip cip client remote",
			visitorNames, userNames,
			"page url "+plainPageNames+" requesturl requestpath clientrequesturi csuristem endpoint resource request",
			"querystring csuriquery",
			"method httpmethod requestmethod clientrequestmethod csmethod verb",
			"status statuscode httpstatus httpstatuscode responsestatus responsecode edgeresponsestatus scstatus response code",
			"host httphost requesthost clientrequesthost cshost vhost domain",
			referrerNames, agentNames,
			"xforwardedfor httpxforwardedfor forwardedfor xff",
			typeNames, goalNames,
		),
		Needs: [][]int{{requestTime}, {requestAddress, requestVisitor, requestUser}, {requestTarget}},
	}
}

var (
	httpMethod  = regexp.MustCompile(`^(?i:GET|HEAD|POST|PUT|PATCH|DELETE|OPTIONS)$`)
	httpStatus  = regexp.MustCompile(`^(10[01]|20[0-6]|30[0-8]|4[0-5]\d|499|5[0-3]\d)(\.0)?$`)
	requestLine = regexp.MustCompile(`^([A-Z]+) (\S+)( HTTP/\S+)?$`)
)

// LooksLikeRequests reports whether the start of a file is an access log in the form of a table:
// most rows have an HTTP method or status, or know their client by address, and none is a goal or the like.
func LooksLikeRequests(head []byte) bool {
	lead := 0
	for row := range headRows(head, requestSchema()) {
		if k, known := kindNamed(row.Cell(requestType)); known && k.EventType != site.View || !isNull(row.Cell(requestGoal)) {
			return false
		}
		byAddress := site.IsClientAddress(row.Cell(requestVisitor)) || site.IsClientAddress(row.Cell(requestUser)) ||
			!row.Has(requestVisitor) && isNull(row.Cell(requestUser)) && site.IsClientAddress(row.Cell(requestAddress))
		if byAddress || httpMethod.MatchString(row.Cell(requestMethod)) || httpStatus.MatchString(row.Cell(requestStatus)) {
			lead++
		} else {
			lead--
		}
	}
	return lead > 0
}

// Requests reads such a table. A row without a method or a status is a GET that succeeded.
func Requests(name string, r io.Reader, o table.Options, now site.Time, emit func([]format.Request) error) (source.Report, error) {
	f, err := open(name, r, requestSchema(), o, emit)
	if err != nil {
		return source.Report{}, err
	}
	defer f.Close()
	return f.finish(f.readDated(requestTime, o, now, func(row *table.Row, t site.Time, request *format.Request) error {
		cell := func(column int) string { return filled(row, column) }
		client := cmp.Or(cell(requestAddress), cell(requestVisitor), cell(requestUser)) // whatever tells clients apart
		method, target, status := strings.ToUpper(cmp.Or(cell(requestMethod), "GET")), withScheme(cell(requestTarget)), cmp.Or(cell(requestStatus), "200")
		if line := requestLine.FindStringSubmatch(target); line != nil {
			method, target = line[1], line[2]
		}
		switch {
		case t == 0:
			return errNoTime
		case client == "" || isGuest(client) || target == "":
			return errors.New("the client or the page is missing")
		case !httpStatus.MatchString(status):
			return source.SkipReason("failed")
		}
		if query := cell(requestQuery); query != "" && !strings.Contains(target, "?") {
			target += "?" + strings.TrimPrefix(query, "?")
		}
		*request = format.Request{
			Format: "table", Time: t, Address: []byte(client), Forwarded: []byte(cell(requestForwarded)), Host: []byte(cell(requestHost)),
			Method: []byte(method), Target: []byte(target), Referrer: []byte(withScheme(cell(requestReferrer))), Agent: []byte(cell(requestAgent)),
		}
		request.Status, _ = strconv.Atoi(status[:3])
		return (&site.Event{Time: t, Page: target}).Check(now)
	}))
}
