{{define "begin" -}}
<?xml version="1.0" encoding="UTF-8"?>
<!DOCTYPE wml PUBLIC "-//WAPFORUM//DTD WML 1.3//EN" "http://www.wapforum.org/DTD/wml13.dtd">
<wml>
<card title="{{text .Title}}" newcontext="true">
{{- end}}

{{define "end" -}}
<p><a href="/">Larkmoor Bank</a> (simulated)</p>
</card>
</wml>
{{end}}

{{define "home"}}{{template "begin" .}}
<p><a href="/accounts" accesskey="1">Balance</a><br/>
<a href="/news" accesskey="2">News</a><br/>
<a href="/transfer" accesskey="3">Transfer</a></p>
{{template "end"}}{{end}}

{{define "signin"}}{{template "begin" .}}
<p>Customer: <select name="customer">{{range .Customers}}<option value="{{text .Name}}">{{text .Name}}</option>{{end}}</select>
Use your history to choose news and fill in forms? <select name="consent"><option value="no">No</option><option value="yes">Yes</option></select>
<anchor>Sign in<go href="/signin" method="post">
  <postfield name="customer" value="$(customer)"/>
  <postfield name="consent" value="$(consent)"/>
  <postfield name="back" value="{{text .Data}}"/>
</go></anchor></p>
{{template "end"}}{{end}}

{{define "accounts"}}{{template "begin" .}}
{{- if .Query "paid"}}
<p>Your payment has been made.</p>
{{- end}}
{{- range .Accounts}}
<p>{{text .Name}}<br/><b>{{.Balance}}</b></p>
{{- end}}
{{template "end"}}{{end}}

{{define "menu"}}{{range .}}
<p><a href="{{.Path}}">{{text .Title}}</a></p>
{{- end}}
{{template "end"}}{{end}}

{{define "news"}}{{template "begin" .}}{{template "menu" slice .Library.News 0 5}}{{end}}
{{define "category"}}{{template "begin" .}}{{template "menu" .Data.News}}{{end}}

{{define "article"}}{{template "begin" .}}
{{- range .Data.Paragraphs}}
<p>{{text .}}</p>
{{- end}}
{{template "end"}}{{end}}

{{define "transfer"}}{{template "begin" .}}
{{- $v := .Data.Values}}
{{- with .Data.Complaint}}
<p><b>{{text .}}</b></p>
{{- end}}
<p>Payee: <input name="payee" value="{{text $v.payee}}" maxlength="60"/>
Sort code: <input name="sort_code" value="{{text $v.sort_code}}" maxlength="8"/>
Account: <input name="account" value="{{text $v.account}}" format="8N"/>
Amount in £: <input name="amount" value="{{text $v.amount}}"/>
Reference: <input name="reference" value="{{text $v.reference}}" maxlength="30" emptyok="true"/>
<anchor>Send<go href="/transfer" method="post" accept-charset="UTF-8">
  <postfield name="payer" value="{{text .Customer.ID}}"/>
  <postfield name="payment" value="{{.Data.ID}}"/>
  <postfield name="from" value="{{text (index .Accounts 0).Name}}"/>
  <postfield name="payee" value="$(payee)"/>
  <postfield name="sort_code" value="$(sort_code)"/>
  <postfield name="account" value="$(account)"/>
  <postfield name="amount" value="$(amount)"/>
  <postfield name="reference" value="$(reference)"/>
</go></anchor></p>
{{template "end"}}{{end}}

{{define "missing"}}{{template "begin" .}}
<p>That is not available on this phone.</p>
{{template "end"}}{{end}}
