package events

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"example.com/usher/internal/source/mapping"
)

var twoHoursEast = time.FixedZone("", 2*60*60)

func ga4(second int, name, page, rest string) string {
	return fmt.Sprintf(`{"event_date":"20240601","event_timestamp":"%d000000","event_name":%q,"user_pseudo_id":"17.1","event_params":[`+
		`{"key":"ga_session_id","value":{"string_value":null,"int_value":"5"}},{"key":"page_location","value":{"string_value":"https://shop.test%s","int_value":null}}%s}`+"\n",
		1717228800+second, name, page, rest)
}

// snowplow makes a line of the pipeline's 131 fields from pairs of a name and a value.
func snowplow(second int, pairs ...string) string {
	header := mapping.BuiltIn("snowplow").Header
	cells := make([]string, 131)
	cells[3], cells[13], cells[15] = fmt.Sprintf("2024-06-01 08:00:%02d.000", second), "192.0.2.7", "d1"
	for pair := range slices.Chunk(pairs, 2) {
		cells[slices.Index(header, pair[0])] = pair[1]
	}
	return strings.Join(cells, "\t") + "\n"
}

func described(name, data string) string {
	return `{"schema":"iglu:com.snowplowanalytics.snowplow/` + name + `/jsonschema/1-0-0","data":` + data + `}`
}

var exportCases = []exportCase{{
	name: "GA4", format: "json lines, ga4", skipped: `event "click":1 event "session_start":1 repeated:1`,
	text: ga4(0, "session_start", "/", `]`) +
		ga4(0, "page_view", "/tents?utm_source=x", `,{"key":"page_referrer","value":{"string_value":"https://shop.test/"}}]`) +
		ga4(1, "click", "/tents", `,{"key":"outbound","value":{"string_value":"true"}}],"items":[]`) +
		ga4(2, "page_view", "/find?q=Pegs", `]`) +
		ga4(2, "view_search_results", "/find?q=Pegs", `,{"key":"search_term","value":{"string_value":"Pegs"}}]`) +
		ga4(3, "add_to_cart", "/tents", `],"items":[{"item_id":"(not set)","item_name":"Peg","price":0.1,"quantity":"3"}]`) +
		ga4(4, "purchase", "/thanks", `],"user_id":"u","ecommerce":{"transaction_id":"T1","purchase_revenue":30.3},`+
			`"items":[{"item_id":"t1","price":20,"quantity":"2","item_revenue":30},{"item_id":"p","price":0.1,"quantity":"3"}]`) +
		ga4(5, "refund", "/", `],"ecommerce":{"transaction_id":"T1"},"items":[{"item_id":"t1","quantity":"1","item_refund":15}]`) +
		ga4(6, "purchase", "/thanks", `],"ecommerce":{"transaction_id":"T2","purchase_revenue":9},"items":[]`) +
		ga4(7, "generate_lead", "/ask", `,{"key":"value","value":{"int_value":"50"}}]`),
	want: `0 17.1/ view /tents </
		2 17.1/ query /find pegs
		3 17.1/ cart /item/Peg =0.3 x3
		4 17.1/u purchase /item/t1 =30 x2 #T1
		4 17.1/u purchase /item/p =0.3 x3 #T1
		5 17.1/ purchase /item/t1 =-15 x-1 #T1
		6 17.1/ goal /thanks purchase =9 #T2
		7 17.1/ goal /ask generate_lead =50`,
}, {
	name: "GA4 flattened", format: "csv, ga4", skipped: `event "click":1`,
	text: `event_date,event_timestamp,event_name,user_pseudo_id,user_id,page_location,transaction_id,item_id,price,quantity
20240601,1717228800000000,page_view,17.1,,https://shop.test/,,,,
20240601,1717228801000000,click,17.1,,https://shop.test/,,,,
20240601,1717228802000000,purchase,17.1,u,https://shop.test/thanks,T1,t1,20,2`,
	want: "0 17.1/ view /\n2 17.1/u purchase /item/t1 =40 x2 #T1",
}, {
	name: "GA4 with a row for each parameter", format: "csv, ga4", skipped: "another parameter:1",
	text: `event_timestamp,event_name,user_pseudo_id,key,string_value
1717228800000000,page_view,17.1,page_title,Tents
1717228800000000,page_view,17.1,page_location,https://shop.test/tents`,
	want: "0 17.1/ view /tents",
}, {
	name: "Matomo", format: "json, matomo", zone: twoHoursEast, skipped: `event "outlink":1 no events:1`,
	text: `[{"idVisit":1,"visitIp":"192.0.2.0","visitorId":"f1","userId":null,"actionDetails":[
		{"type":"action","url":"https:\/\/shop.test\/tents","timestamp":1717236000},
		{"type":"outlink","url":"https://elsewhere.test/","timestamp":1717236001},
		{"type":"search","url":null,"siteSearchKeyword":"Pegs","timestamp":1717236002},
		{"type":"goal","goalName":"Newsletter","revenue":0,"url":"https://shop.test/","timestamp":1717236003},
		{"type":"ecommerceOrder","orderId":"9","revenue":45,"timestamp":1717236004,"itemDetails":[{"itemSKU":"t1","price":20,"quantity":2},{"itemSKU":"p","price":"5","quantity":"1"}]}]},
		{"idVisit":2,"visitorId":"f2","userId":"u","actionDetails":[]},
		{"idVisit":3,"visitorId":"f2","userId":"u","actionDetails":[{"type":"action","url":"https://shop.test/","timestamp":1717236005}]},
		{"idVisit":4,"visitorId":false,"userId":false,"actionDetails":[{"type":"action","url":"https://shop.test/","timestamp":1717236006}]}]`,
	want: `0 f1/ view /tents
		2 f1/ query pegs
		3 f1/ goal / Newsletter =0
		4 f1/ purchase /item/t1 =40 x2 #9
		4 f1/ purchase /item/p =5 x1 #9
		5 f2/u view /
		6 4/ view /`,
}, {
	name: "Matomo as CSV", format: "csv, matomo",
	text: `idVisit,visitIp,visitorId,type (actionDetails 0),url (actionDetails 0),timestamp (actionDetails 0),actionDetails_1_type,actionDetails_1_timestamp,actionDetails_1_itemDetails_0_itemSKU
1,192.0.2.0,f1,action,https://shop.test/,1717228800,ecommerceOrder,1717228801,t1
2,192.0.2.0,f2,action,https://shop.test/a,1717228802,,,`,
	want: "0 f1/ view /\n1 f1/ purchase /item/t1\n2 f2/ view /a",
}, {
	name: "Umami", format: "csv, umami", zone: twoHoursEast, skipped: `event "5":1`,
	text: `session_id,hostname,url_path,url_query,referrer_path,referrer_domain,event_type,event_name,distinct_id,created_at
s,shop.test,/,,/,search.test,1,,,2024-06-01 08:00:00
s,shop.test,/find,q=pegs,/,shop.test,1,,,2024-06-01 08:00:01
s,shop.test,/find,,,,5,,,2024-06-01 08:00:02
s,shop.test,/join,,,,2,joined,u,2024-06-01 08:00:03`,
	want: "0 s/ view /\n1 s/ query /find </ pegs\n3 s/u goal /join joined",
}, {
	name: "Plausible", format: "csv, plausible", skipped: `event "Outbound Link: Click":1 event "engagement":1`,
	text: `timestamp,name,user_id,session_id,hostname,pathname,revenue_reporting_amount
2024-06-01 08:00:00,pageview,18446744073709551001,5,shop.test,/,\N
2024-06-01 08:00:01,engagement,18446744073709551001,5,shop.test,/,\N
2024-06-01 08:00:02,Outbound Link: Click,18446744073709551001,5,shop.test,/,\N
2024-06-01 08:00:03,Purchase,18446744073709551001,5,shop.test,/thanks,19.900`,
	want: "0 18446744073709551001/ view /\n3 18446744073709551001/ goal /thanks Purchase =19.9",
}, {
	name: "PostHog", format: "json lines, posthog", skipped: `event "$autocapture":1 robot:1`,
	text: `{"event":"$pageview","distinct_id":"d","timestamp":"2024-06-01T08:00:00Z","properties":{"$current_url":"https://shop.test/","$device_id":"d","$ip":"192.0.2.7","$referrer":"$direct","title":"cut \ud83d"}}
{"event":"$autocapture","distinct_id":"d","timestamp":"2024-06-01T08:00:01Z","properties":{"$current_url":"https://shop.test/","$device_id":"d"}}
{"event":"$pageview","distinct_id":"b","timestamp":"2024-06-01T08:00:01Z","properties":{"$current_url":"https://shop.test/","$raw_user_agent":"Googlebot/2.1"}}
{"event":"$pageview","distinct_id":"u","timestamp":"2024-06-01T08:00:02Z","properties":"{\"$current_url\":\"https://shop.test/a\",\"$device_id\":\"d\"}"}
{"event":"$pageview","distinct_id":"after reset","timestamp":"2024-06-01T08:00:03Z","properties":{"$current_url":"https://shop.test/b","$device_id":"d","$is_identified":false}}
{"event":"Order Completed","distinct_id":"u","timestamp":"2024-06-01T08:00:04Z","properties":{"order_id":1,"revenue":9,"products":[{"product_id":"t1","url":"https://shop.test/tents/1","price":4},{"sku":"p","price":5}]}}
{"event":"plan upgraded","distinct_id":"u","timestamp":"2024-06-01T08:00:05Z","properties":{"revenue":12}}`,
	want: `0 d/ view /
		2 d/u view /a
		3 d/ view /b
		4 /u purchase /tents/1 =4 #1
		4 /u purchase /item/p =5 #1
		5 /u goal plan upgraded =12`,
}, {
	name: "Mixpanel", format: "json lines, mixpanel", skipped: `event "Clicked":1 repeated:1`,
	text: strings.Repeat(`{"event":"$mp_web_page_view","properties":{"time":1717228800,"distinct_id":"$device:d","$insert_id":"1","$current_url":"https://shop.test/"}}`+"\n", 2) +
		`{"event":"Clicked","properties":{"time":1717228801,"distinct_id":"$device:d","$device_id":"d","$current_url":"https://shop.test/"}}
{"event":"Sign Up","properties":{"time":1717228802,"distinct_id":"u","$device_id":"d","$user_id":"u"}}
{"event":"Purchase","properties":{"time":1717228803,"distinct_id":"u","product_id":"t1","amount":20}}`,
	want: "0 d/ view /\n2 d/u goal Sign Up\n3 /u purchase /item/t1 =20",
}, {
	name: "Amplitude", format: "json lines, amplitude", zone: twoHoursEast, skipped: `event "unverified_revenue":1`,
	text: `{"amplitude_id":1,"device_id":"d","user_id":null,"ip_address":"192.0.2.7","data":{"path":"/2/httpapi"},"event_time":"2024-06-01 08:00:00.000000","event_type":"[Amplitude] Page Viewed","event_properties":{"[Amplitude] Page Location":"https://shop.test/a"}}
{"amplitude_id":1,"device_id":"d","user_id":"u","event_time":"2024-06-01 08:00:01.000000","event_type":"revenue_amount","event_properties":{"$productId":"t1","$price":20,"$quantity":2,"$revenue":40}}
{"amplitude_id":1,"device_id":"d","user_id":"u","event_time":"2024-06-01 08:00:01.000000","event_type":"unverified_revenue","event_properties":{"$revenue":40}}`,
	want: "0 d/ view /a\n1 d/u purchase /item/t1 =40 x2",
}, {
	name: "Snowplow", format: "csv, snowplow", skipped: `event "page_ping":1`,
	text: snowplow(0, "event", "page_view", "page_url", "https://shop.test/a", "page_title", `"Best" tents`) +
		snowplow(1, "event", "page_ping", "page_url", "https://shop.test/a") +
		snowplow(2, "event", "unstruct", "event_name", "site_search", "unstruct_event", described("unstruct_event", described("site_search", `{"terms":["red","pegs"]}`))) +
		snowplow(3, "event", "transaction", "tr_orderid", "9", "tr_total", "45") +
		snowplow(3, "event", "transaction_item", "user_id", "u", "ti_orderid", "9", "ti_sku", "t1", "ti_price", "20", "ti_quantity", "2") +
		snowplow(4, "event", "unstruct", "unstruct_event", described("unstruct_event", described("snowplow_ecommerce_action", `{"type":"transaction"}`)),
			"contexts", described("contexts", "["+described("web_page", `{"id":"w"}`)+","+described("product", `{"id":"a","price":1,"quantity":2}`)+","+
				described("product", `{"id":"b","price":3}`)+","+described("transaction", `{"transaction_id":"10","revenue":5}`)+"]")),
	want: `0 d1/ view /a
		2 d1/ query red pegs
		3 d1/ goal transaction #9
		3 d1/u purchase /item/t1 =40 x2 #9
		4 d1/ purchase /item/a =2 x2 #10
		4 d1/ purchase /item/b =3 #10`,
}, {
	name: "Snowplow from a warehouse", format: "csv, snowplow",
	text: "COLLECTOR_TSTAMP,DERIVED_TSTAMP,EVENT,USER_ID,USER_IPADDRESS,DOMAIN_USERID,PAGE_URL\n2024-06-01 08:00:09,2024-06-01 08:00:00,page_view,,192.0.2.7,d1,https://shop.test/a",
	want: "0 d1/ view /a",
}, {
	name: "Shopify", format: "csv, shopify", skipped: "cancelled:2",
	text: `Name,Email,Financial Status,Total,Created at,Lineitem quantity,Lineitem name,Lineitem price,Lineitem sku,Cancelled at
#1,Ann@mail.test,paid,45.00,2024-06-01 10:00:00 +0200,2,Tent,20.00,'007,
#1,Ann@mail.test,,,,1,Peg,5.00,,
#2,bo@mail.test,refunded,9,2024-06-01 10:00:01 +0200,1,Peg,5.00,p,2024-06-02 10:00:00 +0200
#2,bo@mail.test,,,2024-06-01 10:00:01 +0200,1,Rope,4.00,r,
#3,bo@mail.test,refunded,5,2024-06-01 10:00:02 +0200,1,Peg,5.00,p,`,
	want: `0 /41 purchase /item/007 =40 x2 ##1
		0 /41 purchase /item/Peg =5 x1 ##1
		2 /bo@mail.test purchase /item/p =5 x1 ##3
		2 /bo@mail.test purchase /item/p =-5 x-1 ##3`,
}, {
	name: "Shopify's API", format: "json, shopify",
	text: `{"orders":[{"id":5,"name":"#1","browser_ip":"192.0.2.7","created_at":"2024-06-01T10:00:00+02:00","financial_status":"paid","cancelled_at":null,"customer":{"id":70},"line_items":[{"sku":"t1","price":"20.00","quantity":2}]}]}`,
	want: "0 /70 purchase /item/t1 =40 x2 ##1",
}, {
	name: "Shopify's partial refunds", format: "json, shopify",
	text: `[{"name":"#1","created_at":"2024-06-01T08:00:00Z","financial_status":"partially_refunded","customer":{"id":70},"line_items":[
		{"sku":"t1","price":"20.00","quantity":3,"current_quantity":1},{"sku":"p","price":"5.00","quantity":1,"current_quantity":1}]},
		{"name":"#2","created_at":"2024-06-01T08:00:01Z","financial_status":"refunded","customer":{"id":70},"line_items":[{"sku":"p","price":"5.00","quantity":1,"current_quantity":0}]}]`,
	want: `0 /70 purchase /item/t1 =60 x3 ##1
		0 /70 purchase /item/t1 =-40 x-2 ##1
		0 /70 purchase /item/p =5 x1 ##1
		1 /70 purchase /item/p =5 x1 ##2
		1 /70 purchase /item/p =-5 x-1 ##2`,
}, {
	name: "WooCommerce's partial refunds", format: "csv, woocommerce",
	text: `order_id,order_date,status,customer_id,order_total,item_product_id,item_quantity,item_total,item_refunded_qty
5,2024-06-01 08:00:00,completed,3,10.00,93,3,9.00,-1
5,2024-06-01 08:00:00,completed,3,10.00,94,1,1.00,0`,
	want: "0 /3 purchase /item/93 =9 x3 #5\n0 /3 purchase /item/93 =-3 x-1 #5\n0 /3 purchase /item/94 =1 x1 #5",
}, {
	name: "WooCommerce's API", format: "json, woocommerce", skipped: `event "failed":1`,
	text: `[{"id":5,"status":"completed","date_created":"2024-06-01T10:00:00","date_created_gmt":"2024-06-01T08:00:00","customer_id":0,"customer_ip_address":"192.0.2.7","billing":{"email":"ann@mail.test"},"line_items":[{"product_id":93,"quantity":2,"total":"6.00"}]},
		{"id":6,"status":"failed","date_created":"2024-06-01T10:00:01","customer_id":3,"line_items":[{"product_id":93,"quantity":1,"total":"3.00"}]}]`,
	want: "0 /41 purchase /item/93 =6 x2 #5",
}, {
	name: "WooCommerce with numbered lines", format: "csv, woocommerce",
	text: `order_id,order_date,status,customer_id,customer_email,line_item_1,line_item_2,Product Item 1 id,Product Item 1 Quantity,Product Item 2 id,Product Item 2 Quantity
5,2024-06-01 08:00:00,completed,3,bo@mail.test,name:Tent|product_id:93|quantity:2|total:6.00,name:Peg|product_id:94|quantity:1|total:1.00,93,2,94,1
6,2024-06-01 08:00:01,wc-processing,3,bo@mail.test,name:Peg|product_id:94|quantity:1|total:1.00,,94,1,,`,
	want: "0 /3 purchase /item/93 =6 x2 #5\n0 /3 purchase /item/94 =1 x1 #5\n1 /3 purchase /item/94 =1 x1 #6",
}, {
	name: "WooCommerce with lines in a cell", format: "csv, woocommerce",
	text: `order_id,order_date,status,customer_id,line_items
5,2024-06-01 08:00:00,completed,3,id:1|name:Tent &amp; peg|product_id:93|quantity:2|total:6.00;id:2|product_id:94|quantity:1|total:1.00
6,2024-06-01 08:00:01,completed,3,id:3|product_id:94|quantity:1|total:1.00`,
	want: "0 /3 purchase /item/93 =6 x2 #5\n0 /3 purchase /item/94 =1 x1 #5\n1 /3 purchase /item/94 =1 x1 #6",
}, {
	name: "WooCommerce with lines as rows", format: "csv, woocommerce", zone: twoHoursEast,
	text: `Order Number,Order Status,Order Date,Email (Billing),SKU,Item #,Item Name,Quantity (- Refund),Item Cost
5,Completed,2024-06-01 10:00,ann@mail.test,t1,1,Tent,2,3
,,,,p,2,Peg,1,1`,
	want: "0 /41 purchase /item/t1 =6 x2 #5\n0 /41 purchase /item/p =1 x1 #5",
}}
