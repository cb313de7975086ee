package site

import (
	"maps"
	"testing"
)

func TestDropClientAddresses(t *testing.T) {
	kept := Values{
		"ip_country": "DE", "zip": "1234567", "vip": "1234567", "app_version": "10.2.0.1", "seen": "2025-03-05 10:00:00",
		"agent": "Chrome/120.0.0.0", "phone": "01.23.45.67.89", "scope": "std::", "born": "5.3.1990",
	}
	fields := Values{
		"OPTIN_IP": "192.0.2.1", "from": "2001:db8::7", "hops": "unknown, 192.0.2.1:443", "net": "192.0.2.0/24", "peer": "[2001:db8::7]:443",
		"note": "Signed up from 192.0.2.1.", "meta": `{"a":"::ffff:192.0.2.1"}`, "tags": "vip|ip:192.0.2.1",
		"lastLoginIp": "3221225985", "ip_address": "192.0.2.xxx", "remote_addr": "0xC0000201",
	}
	maps.Copy(fields, kept)
	if got := DropClientAddresses(fields); !maps.Equal(got, kept) {
		t.Errorf("kept %v", got)
	}
}
