{{define "begin" -}}
<?xml version="1.0" encoding="UTF-8"?>
<vxml version="2.1" xmlns="http://www.w3.org/2001/vxml" xml:lang="en-GB">
<catch event="noinput nomatch" count="3">Goodbye.<exit/></catch>
{{- end}}

{{define "home"}}{{template "begin"}}
<menu dtmf="true">
  <prompt>Welcome to Larkmoor, a simulated bank. <enumerate>For <value expr="_prompt"/>, press <value expr="_dtmf"/>.</enumerate></prompt>
  <choice next="/accounts">your balance</choice>
  <choice next="/news">news</choice>
  <choice next="/transfer">a transfer</choice>
</menu>
</vxml>
{{end}}

{{define "signin"}}{{template "begin"}}
<form>
  <var name="back" expr="'{{js .Data | text}}'"/>
  <field name="customer">
    <prompt>Which simulated customer are you?{{range $i, $c := .Customers}} {{text .Name}}, press {{key $i}}.{{end}}</prompt>
    {{- range $i, $c := .Customers}}
    <option dtmf="{{key $i}}" value="{{text .Name}}">{{text .Name}}</option>
    {{- end}}
  </field>
  <field name="consent">
    <prompt>May we use your history to choose news and propose payments? Press 1 for yes, or 2 for no.</prompt>
    <option dtmf="1" value="yes">yes</option>
    <option dtmf="2" value="no">no</option>
  </field>
  <block><submit next="/signin" method="post" namelist="customer consent back"/></block>
</form>
</vxml>
{{end}}

{{define "accounts"}}{{template "begin"}}
<form>
  <block>
    {{- if .Query "paid"}}
    <prompt>Your payment has been made.</prompt>
    {{- end}}
    <prompt>These balances are simulated.</prompt>
    {{- range .Accounts}}
    <prompt>Your {{text .Name}} holds {{.Balance}}.</prompt>
    {{- end}}
    <goto next="/"/>
  </block>
</form>
</vxml>
{{end}}

{{define "menu"}}{{template "begin"}}
<menu dtmf="true" accept="approximate">
  <prompt>Simulated news. <enumerate>For <value expr="_prompt"/>, press <value expr="_dtmf"/>.</enumerate></prompt>
  {{- range .}}
  <choice next="{{.Path}}">{{text .Title}}</choice>
  {{- end}}
</menu>
</vxml>
{{end}}

{{define "news"}}{{template "menu" slice .Library.News 0 5}}{{end}}
{{define "category"}}{{template "menu" .Data.News}}{{end}}

{{define "article"}}{{template "begin"}}
<form>
  <block>
    <prompt>{{text .Data.Title}}.</prompt>
    {{- range .Data.Paragraphs}}
    <prompt>{{text .}}</prompt>
    {{- end}}
    <goto next="/news"/>
  </block>
</form>
</vxml>
{{end}}

{{define "transfer"}}{{template "begin"}}
<var name="payer" expr="'{{js .Customer.ID | text}}'"/>
<var name="payment" expr="'{{.Data.ID}}'"/>
{{- $v := .Data.Values}}
{{- if .Data.Complaint}}
<form><block>{{text .Data.Complaint}} Nothing was sent.<goto next="#other"/></block></form>
{{- else if and $v.from $v.payee $v.sort_code $v.account $v.amount}}
<form id="usual">
  {{- range $name, $value := $v}}
  <var name="{{text $name}}" expr="'{{js $value | text}}'"/>
  {{- end}}
  <field name="agreed" type="boolean">
    <prompt>Send £{{text $v.amount}} of simulated money to {{text $v.payee}}, as usual?</prompt>
    <filled>
      <if cond="agreed"><submit next="/transfer" method="post" namelist="payer payment {{range $name, $_ := $v}}{{text $name}} {{end}}"/></if>
      <goto next="#other"/>
    </filled>
  </field>
</form>
{{- end}}
<form id="other">
  <var name="from" expr="'{{js (index .Accounts 0).Name | text}}'"/>
  <field name="sort_code" type="digits?length=6"><prompt>Key in the sort code.</prompt></field>
  <field name="account" type="digits?length=8"><prompt>Key in the account number.</prompt></field>
  <field name="amount" type="number"><prompt>How many simulated pounds?</prompt></field>
  <field name="agreed" type="boolean">
    <prompt>Send <value expr="amount"/> pounds to account <value expr="account.split('').join(' ')"/>?</prompt>
    <filled>
      <var name="payee" expr="'Account ' + account"/>
      <if cond="agreed"><submit next="/transfer" method="post" namelist="payer payment from payee sort_code account amount"/></if>
      <goto next="/"/>
    </filled>
  </field>
</form>
</vxml>
{{end}}

{{define "missing"}}{{template "begin"}}
<form><block>That is not available by telephone.<goto next="/"/></block></form>
</vxml>
{{end}}
