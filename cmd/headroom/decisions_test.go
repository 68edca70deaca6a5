package main

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"
)

// decisionCase is one entry of testdata/decisions: ScaledObjects in namespace shop, and what explain makes of them.
type decisionCase struct {
	caseObject `yaml:",inline"` // its name is the case's; the object is called app
	Objects    []caseObject

	Config, At          string
	LastScaled          string `yaml:"lastScaled"`
	Replicas, Pods, Set []string
	Answers             map[string]any // by query: a value, a list of labeled values, or {status, body}

	Want  map[string]any // by [OBJECT/]PATH; "absent" for no such field, and warns is a pattern
	Error []string       // patterns, with exit status 1
}

type caseObject struct {
	Name, Policy string
	Metadata     map[string]string
	Min, Max     *int
	Behavior     map[string]any
	Annotations  map[string]string
	Spec         map[string]any // more keys
}

func TestDecisions(t *testing.T) {
	for group, cases := range decisionCases(t) {
		for _, c := range cases {
			t.Run(group+"/"+c.Name, func(t *testing.T) {
				got := c.explain(t)
				if c.Error != nil {
					if got.code != 1 {
						t.Errorf("exit status %d, want 1", got.code)
					}
					wantMatches(t, got.stderr, c.Error...)
					return
				}
				var list struct{ Decisions []map[string]any }
				if err := json.Unmarshal([]byte(got.stdout), &list); err != nil || got.code != 0 {
					t.Fatalf("exit status %d: %v\n%s", got.code, err, got.stderr)
				}
				for key, want := range c.Want {
					checkField(t, list.Decisions, key, want)
				}
			})
		}
	}
}

func decisionCases(t *testing.T) map[string][]decisionCase {
	t.Helper()
	files, _ := filepath.Glob("testdata/decisions/*.yaml")
	if len(files) == 0 {
		t.Fatal("no cases")
	}
	groups := map[string][]decisionCase{}
	for _, file := range files {
		data, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		var cases []decisionCase
		decoder := yaml.NewDecoder(bytes.NewReader(data))
		decoder.KnownFields(true)
		if err := decoder.Decode(&cases); err != nil {
			t.Fatal(file, err)
		}
		groups[strings.TrimSuffix(filepath.Base(file), ".yaml")] = cases
	}
	return groups
}

func (c decisionCase) explain(t *testing.T) outcome {
	prometheus := httptest.NewServer(http.HandlerFunc(c.answer))
	defer prometheus.Close()
	fill := strings.NewReplacer("$PROMETHEUS", prometheus.URL).Replace

	args := []string{"explain", "-f", "-", "-o", "json", "--at", cmp.Or(c.At, "2026-06-15T04:00:00Z"), "--last-scaled", c.LastScaled}
	if c.Config != "" {
		args = append(args, "--config", tempFile(t, "headroom.yaml", fill(c.Config)))
	} else {
		args = append(args, "--prometheus", prometheus.URL)
	}
	for flag, values := range map[string][]string{"--replicas": c.Replicas, "--pod": c.Pods, "--set": c.Set} {
		for _, v := range values {
			args = append(args, flag, v)
		}
	}
	if c.Objects == nil {
		c.Objects = []caseObject{c.caseObject}
		c.Objects[0].Name = "app"
	}
	var documents []string
	for _, o := range c.Objects {
		documents = append(documents, fill(o.json()))
	}
	return headroom(t, strings.Join(documents, "\n---\n"), args...)
}

func (o caseObject) json() string {
	metadata := map[string]string{"scalerAddress": "headroom:9090"}
	if maps.Copy(metadata, o.Metadata); o.Policy != "" {
		metadata["policy"] = o.Policy
	}
	type object = map[string]any
	spec := object{
		"scaleTargetRef": object{"name": o.Name}, "minReplicaCount": cmp.Or(o.Min, new(1)), "maxReplicaCount": cmp.Or(o.Max, new(1000)),
		"advanced": object{"horizontalPodAutoscalerConfig": object{"behavior": o.Behavior}},
		"triggers": []object{{"type": "external", "metadata": metadata}},
	}
	maps.Copy(spec, o.Spec)
	data, _ := json.Marshal(object{"kind": "ScaledObject", "metadata": object{"namespace": "shop", "name": o.Name, "annotations": o.Annotations}, "spec": spec})
	return string(data)
}

// answer is a stand-in for Prometheus.
func (c decisionCase) answer(w http.ResponseWriter, r *http.Request) {
	var series []any
	switch answer := c.Answers[r.FormValue("query")].(type) {
	case nil:
		http.Error(w, "the case has no answer to this query", http.StatusBadRequest)
		return
	case map[string]any:
		w.WriteHeader(cmp.Or(answer["status"], any(200)).(int))
		fmt.Fprint(w, answer["body"])
		return
	case []any:
		series = answer
	default:
		series = []any{map[string]any{"value": answer}}
	}
	result := []any{}
	for _, s := range series {
		labels := maps.Clone(s.(map[string]any))
		value := fmt.Sprint(labels["value"])
		delete(labels, "value")
		result = append(result, map[string]any{"metric": labels, "value": []any{1781496000, value}})
	}
	_ = json.NewEncoder(w).Encode(map[string]any{"status": "success", "data": map[string]any{"resultType": "vector", "result": result}})
}

func checkField(t *testing.T, decisions []map[string]any, key string, want any) {
	t.Helper()
	name, path, named := strings.Cut(key, "/")
	if !named {
		name, path = "app", key
	}
	var got any
	for _, d := range decisions {
		if d["name"] == name {
			got = d
		}
	}
	if path == "warns" {
		wantMatches(t, fmt.Sprint(got.(map[string]any)["warnings"]), want.(string))
		return
	}
	for part := range strings.SplitSeq(path, ".") {
		if i, err := strconv.Atoi(part); err == nil {
			got = got.([]any)[i]
		} else {
			got = cmp.Or(got.(map[string]any)[part], any("absent"))
		}
	}
	number, isNumber := got.(float64)
	if wanted, err := strconv.ParseFloat(fmt.Sprint(want), 64); isNumber && err == nil && math.Abs(number-wanted) <= 1e-4*wanted {
		return
	}
	if got != want {
		t.Errorf("%s is %v, want %v", key, got, want)
	}
}
