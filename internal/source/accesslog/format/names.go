package format

import (
	"strings"
	"sync"
)

// A meaning is the field that a name stands for, and how far it is preferred to that field's other names.
type meaning struct {
	field field
	rank  uint8
	w3c   bool // the name is one of W3C's, whose values are encoded
}

// meanings knows nginx's variables, HTTP's headers, W3C's columns and the keys of JSON logs,
// as appendName writes them. A nested key is its parent's name and its own. The best name comes first.
var meanings = sync.OnceValue(func() map[string]meaning {
	names := [fieldCount]string{
		address: `clientip clienthost remoteip remoteaddr remoteaddress cip clientaddr clientaddress remotehost
			downstreamremoteaddress sourceip srcip ipaddress ip client remote`,
		forwarded: `httpxforwardedfor xforwardedfor requestxforwardedfor csxforwardedfor proxyaddxforwardedfor xff forwardedfor xforwardfor
			httpcfconnectingip cfconnectingip requestcfconnectingip cscfconnectingip httptrueclientip trueclientip
			httpxrealip xrealip requestxrealip csxrealip originalip`,
		host: `xhostheader clientrequesthost requesthost httphost cshost authority vhost virtualhost host servername domain`,
		moment: `edgestarttimestamp startutc startlocal timeiso8601 timelocal starttime msec timestampms ts timestamp
			time datetime eventtime`,
		date:        `date datelocal`,
		clock:       `clock`,
		requestLine: `requestline request`,
		method:      `clientrequestmethod requestmethod csmethod httpmethod method verb`,
		target: `clientrequesturi requesturi requesturl csuri requestpath clientrequestpath csuristem urloriginal
			url uri urlpath httppath path documenturi`,
		query:    `csuriquery querystring requestquery urlquery args query`,
		status:   `edgeresponsestatus downstreamstatus scstatus status statuscode responsestatus responsestatuscode responsecode httpstatus httpstatuscode response code`,
		referrer: `clientrequestreferer httpreferer httpreferrer requestreferer requestreferrer csreferer csreferrer referer referrer`,
		agent:    `clientrequestuseragent httpuseragent requestuseragent csuseragent useragent useragentoriginal agent ua`,
		purpose: `httpsecpurpose secpurpose requestsecpurpose cssecpurpose httppurpose purpose requestpurpose
			httpxmoz xmoz httpxpurpose xpurpose`,
		destination: `httpsecfetchdest secfetchdest requestsecfetchdest cssecfetchdest`,
		contentType: `edgeresponsecontenttype senthttpcontenttype respheaderscontenttype downstreamcontenttype sccontenttype responsecontenttype`,
		captures:    `haproxycaptures`,
		object:      `jsonobject`,
		message:     `log message textpayload msg line`,
		logger:      `logger`,
	}
	all := map[string]meaning{}
	for f, list := range names {
		for i, name := range strings.Fields(list) {
			all[name] = meaning{field(f), uint8(255 - i), strings.HasPrefix(name, "cs")}
		}
	}
	return all
})

// appendName keeps a name's letters and digits, in lower case, so that
// User-Agent, user_agent and userAgent are one.
func appendName(to, name []byte) []byte {
	for _, b := range name {
		if isLetter(b) || isDigit(b) {
			to = append(to, b|0x20)
		}
	}
	return to
}

func meaningOf(name string) meaning { return meanings()[string(appendName(nil, []byte(name)))] }
