# Templates that use every field.
notifyDefaults:
  templates:
    title: '{{.Kind}} {{.Time}} {{.Time.Unix}} {{.ID}} {{.App}} {{.Environment}} {{.Cluster}} {{.Namespace}} {{.Name}} {{.Labels.team}} {{.Help}}'
    scaled: '{{template "title" .}} {{.From}} {{.To}} {{.Wanted}} {{if eq .BoundBy "signal/qps"}}qps{{end}} {{.Budget}} {{printf "%.20s" .Detail}} {{template "object" .}} {{template "foot" .}}'
    trouble: '{{.Allowed}} {{.Ready}} {{.Ended}} {{.Lasted}} {{if eq .Detail ""}}none{{end}} {{template "cause" .}} {{template "place" .}}'
    line: '-{{with .Window}}{{.Name}} {{.Start}} {{.End}} {{.Closed}}{{end}}{{with .Signal}}{{.Name}} {{.Kind}} {{.Value}} {{.Threshold}} {{.DrainWithin}}{{end}}'
    digest: '{{.Objects}} {{.Up}} {{.Down}} {{.Troubles}} {{.Ended}} {{.More}} {{.Environment}} {{.Cluster}} {{.Time}} {{.Help}} {{range .Messages}}{{template "line" .}}{{end}}'
notify:
  - {name: sre, type: webhook, urlFile: url}
