#!/usr/bin/env bash
# How the files beside this one were made, from simulated data, by the first release:
#
#     ./make.sh PATH/TO/usher 127.0.0.1:PORT
#
# usher.db.gz and usher.backup hold the same two sites. The rest is what that release said of them.
set -euo pipefail
usher=$1 address=$2 out=$PWD
cd "$(mktemp -d)"
export USHER_FORM_KEY=fixture

awk 'BEGIN {
	split("Savings Loans Cards", topic); split("Bari Turin Leeds", town)
	print "url,title,text,categories" >"pages.csv"
	for (p = 0; p < 24; p++) printf "/guide/%d,%s %d,About %s and chapter%d,%s\n", p, topic[p%3+1], p, topic[p%3+1], p, topic[p%3+1] >"pages.csv"
	print "user,email,town,age,lists" >"users.csv"
	print "time,visitor,user,type,page,query,goal,slot" >"events.csv"
	print "time,user,form,payee,amount" >"forms.csv"
	for (u = 0; u < 90; u++) {
		printf "u%d,u%d@example.com,%s,%d,all\n", u, u, town[u%3+1], 20+u%3*20+u%5 >"users.csv"
		at = sprintf("2025-03-%02d %02d:", 1+u%28, u%24)
		printf "%s00:00,v%d,,view,/,,,\n", at, u >"events.csv"
		for (n = 1; n < 7; n++) printf "%s%02d:00,v%d,u%d,view,/guide/%d,,,\n", at, n, u, u, u%3+3*((n+u)%4) >"events.csv"
		printf "%s07:00,v%d,u%d,view,/orders/%d,,,\n", at, u, u, 4400+u >"events.csv"
		printf "%s08:00,v%d,u%d,query,,%s rates,,\n", at, u, u, topic[u%3+1] >"events.csv"
		printf "%s09:00,v%d,u%d,impression,/guide/1,,,hero\n%s10:00,v%d,u%d,click,/guide/1,,,hero\n", at, u, u, at, u, u >"events.csv"
		printf "%s11:00,v%d,u%d,goal,,,signup,\n", at, u, u >"events.csv"
		for (n = 0; n < 4; n++) printf "%s%02d:00,u%d,transfer,Payee %d,%d\n", at, 20+n, u, u, 10+n >"forms.csv"
	}
	for (n = 0; n < 200; n++)
		printf "203.0.113.%d - - [05/Mar/2025:10:%02d:%02d +0000] \"GET %s HTTP/1.1\" 200 512 \"-\" \"Mozilla/5.0 (X11; Linux x86_64; rv:128.0) Gecko/20100101 Firefox/128.0\"\n",
			n/5, n/4, n*7%60, n == 199 ? "/robots.txt" : "/guide/" n%12 >"access.log"
	for (b = 0; b < 2; b++) {
		printf "{\"events\": [" >"batch" b
		for (n = 4200*b; n < 4200*(b+1); n++)
			printf "%s{\"id\": \"e%d\", \"visitor\": \"app%d\", \"page\": \"/guide/%d\", \"time\": \"2025-04-%02dT%02d:%02d:00Z\"}",
				n%4200 ? "," : "", n, n/20, n%12, 1+n/480, n/20%24, n%20 >"batch" b
		print "]}" >"batch" b
	}
}'
printf 'time,visitor,page\n2025-03-05 10:00,a,/a\n2025-03-05 10:05,a,/b\n' >"$out/day.csv"
"$usher" import --site second "$out/day.csv"
"$usher" import events.csv access.log --pages pages.csv --users users.csv --forms forms.csv
"$usher" settings apply <<<'site.origins = ["https://example.com"]
addresses.patterns = ["/orders/{id}"]
forms.history = 3'
secret=$("$usher" key create secret) public=$("$usher" key create public)
"$usher" key create identity
"$usher" erase --user u89

"$usher" serve --listen "$address" &
server=$!
trap 'kill $server' EXIT
call() { curl -fsS --retry 9 --retry-connrefused -X "$1" "http://$address$2" -H "Authorization: Bearer ${key:-$secret}" "${@:3}"; }
call POST /v1/events -d @batch0
call POST /v1/events -d @batch1
until [ "$(sqlite3 usher.db 'SELECT count(*) FROM blocks WHERE kind = 3')" -gt 0 ]; do sleep 1; done # sealed
call POST /v1/events -d '{"events": [{"id": "f1", "user": "u7", "type": "form", "form": "move", "values": {"to": "Rome", "when": "May"}},
	{"visitor": "phone", "user": "u7", "type": "identify"}]}'
key=$public call POST /v1/events -H 'Origin: https://example.com' -d '{"events": [{"visitor": "tag-0123456789abcdef0123456789abcdef", "page": "/guide/2"}]}'
call DELETE '/v1/users/u7/forms?field=when'
call PUT /v1/users/u7/interests -d '{"interests": {"Loans": 1}}'
kill $server && wait $server
trap - EXIT

"$usher" train
"$usher" settings apply <<<'site.usher_url = "https://example.com/usher"
mail.from = "news@example.com"
segments.names = {s1 = "Savers", s2 = "Borrowers", s3 = "Shoppers"}'
"$usher" mail --out mail --record --name spring

echo "$secret" >"$out/secret.txt"
"$usher" export events | gzip -9n >"$out/events.csv.gz"
"$usher" export users >"$out/users.csv"
"$usher" export segments >"$out/segments.csv"
"$usher" export person --user u7 >"$out/person.json"
"$usher" key list --json >"$out/keys.json"
"$usher" backup - >"$out/usher.backup"
gzip -9n <usher.db >"$out/usher.db.gz"
