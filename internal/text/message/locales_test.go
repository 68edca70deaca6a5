package message

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"maps"
	"os"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
)

var verb = regexp.MustCompile(`%(\[\d\])?v`)

func arguments(code string) int { return len(verb.FindAllString(English.Format(code), -1)) }

func TestEveryCodeHasEveryLanguage(t *testing.T) {
	english := English.formats()
	if len(english) == 0 || len(Languages) < 2 {
		t.Fatalf("%d codes in %d languages", len(english), len(Languages))
	}
	for _, l := range Languages {
		for code := range l.formats() {
			if english[code] == "" {
				t.Errorf("locales/%s has %s, which locales/en lacks", l.Tag, code)
			}
		}
		for code := range english {
			if l.Format(code) == "" {
				t.Errorf("locales/%s lacks %s", l.Tag, code)
				continue
			}
			args := make([]any, arguments(code))
			for i := range args {
				args[i] = fmt.Sprintf("<%d>", i)
			}
			got := fmt.Sprintf(l.Format(code), args...)
			if strings.Contains(got, "%!") || slices.ContainsFunc(args, func(arg any) bool { return !strings.Contains(got, arg.(string)) }) {
				t.Errorf("%s in locales/%s does not use each argument once: %s", code, l.Tag, got)
			}
			if words := l.Words(code, args...); words != got && english[code+".one"] == "" {
				t.Errorf("%s in locales/%s comes out as %q", code, l.Tag, words)
			}
		}
	}
}

// sayers are the functions that take a code: how many arguments come before it, and how many they add to those after it.
var sayers = map[string]struct{ before, added int }{
	"message.New": {}, "say": {}, "And": {}, "c.warn": {},
	"NewError": {}, "Words": {}, "Fail": {}, "Lack": {}, "Need": {}, "Reject": {added: 1},
	"unusable": {before: 1}, "refused": {before: 1}, "revise": {before: 1}, "Warn": {before: 2},
}

// usedCodes reads the module's source. It returns every string that might be a code, and checks each call that is given one.
func usedCodes(t *testing.T) map[string]bool {
	used, module := map[string]bool{}, os.DirFS("../../..")
	inTemplate := regexp.MustCompile(`[{(]t "([^"]*)"`)
	err := fs.WalkDir(module, ".", func(name string, _ fs.DirEntry, err error) error {
		if err != nil || !strings.HasPrefix(name, "internal/") && !strings.HasPrefix(name, "pkg/") || strings.HasSuffix(name, "_test.go") {
			return err
		}
		text, _ := fs.ReadFile(module, name) // a folder has none
		if path.Ext(name) == ".html" {
			for _, match := range inTemplate.FindAllSubmatch(text, -1) {
				if used[string(match[1])] = true; English.Format(string(match[1])) == "" {
					t.Errorf("%s: locales/en lacks %q", name, match[1])
				}
			}
		}
		if path.Ext(name) != ".go" {
			return nil
		}
		file, err := parser.ParseFile(token.NewFileSet(), name, text, 0)
		ast.Inspect(file, func(n ast.Node) bool {
			if call, ok := n.(*ast.CallExpr); ok {
				checkCall(t, name, string(text[call.Fun.Pos()-1:call.Fun.End()-1]), call)
			}
			used[literal(n)] = true
			return true
		})
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return used
}

func literal(n ast.Node) (text string) {
	if lit, ok := n.(*ast.BasicLit); ok && lit.Kind == token.STRING {
		text, _ = strconv.Unquote(lit.Value)
	}
	return text
}

func checkCall(t *testing.T, file, function string, call *ast.CallExpr) {
	sayer, known := sayers[function]
	if !known {
		sayer, known = sayers[function[strings.LastIndex(function, ".")+1:]]
	}
	if !known || len(call.Args) <= sayer.before || literal(call.Args[sayer.before]) == "" {
		return
	}
	code, given := literal(call.Args[sayer.before]), len(call.Args)-sayer.before-1+sayer.added
	if English.Format(code) == "" {
		t.Errorf("%s: locales/en lacks %q", file, code)
	} else if given != arguments(code) {
		t.Errorf("%s: %s takes %d arguments, and is given %d", file, code, arguments(code), given)
	}
}

func TestTheSourceAndTheLocalesHaveTheSameCodes(t *testing.T) {
	used, groups := usedCodes(t), map[string]bool{}
	for _, code := range slices.Sorted(maps.Keys(English.formats())) {
		group, _, _ := strings.Cut(code, ".")
		groups[group] = true
		if computed := group == "state" || group == "weekday"; !used[strings.TrimSuffix(code, ".one")] && !computed {
			t.Errorf("nothing uses %s", code)
		}
	}
	for text := range used {
		group, name, _ := strings.Cut(text, ".")
		if groups[group] && token.IsIdentifier(name) && English.Format(text) == "" && text != "page.html" && text != "keda.sh" {
			t.Errorf("locales/en lacks %q", text)
		}
	}
}
