// Package yamlfile reads files that people write, as YAML or JSON, into structs
// with json tags. Field names match in any letter case, with dashes or
// underscores; an unknown or repeated field is an error that names its line.
package yamlfile

import (
	"bytes"
	"encoding"
	"errors"
	"fmt"
	"io"
	"maps"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"
)

// Lines maps the path of each value, such as "evidence.1.format", to its line.
type Lines map[string]int

// Find returns the line of path or of its nearest ancestor, or 0.
func (l Lines) Find(path string) int {
	for l[path] == 0 && strings.Contains(path, ".") {
		path = path[:strings.LastIndex(path, ".")]
	}
	return l[path]
}

// maxExpansion bounds how far aliases and long names can blow a file up, in bytes.
const maxExpansion = 16 << 20

// pasteMarks are what an editor or a web page leaves in a file, unseen or unexplained by the parser.
var pasteMarks = []struct{ starts, advice string }{
	{"(```|~~~)", "is a code fence; remove it"},
	{` *\t[ \t]*[^\s#"{}\[\]]`, "is indented with a tab; use spaces"}, // JSON may have tabs
	{` *(-|[\w -]+:)? *\x{a0}`, "has a no-break space; use a plain one"},
}

// Decode fills the struct that target points to.
func Decode(data []byte, target any) (Lines, error) {
	lines, err := decode(data, target)
	if err == nil {
		return lines, nil
	}
	for _, mark := range pasteMarks {
		if at := regexp.MustCompile(`(?m)^\x{feff}?` + mark.starts).FindIndex(data); at != nil {
			return lines, fmt.Errorf("%w (line %d %s)", err, 1+bytes.Count(data[:at[0]], []byte("\n")), mark.advice)
		}
	}
	return lines, err
}

func decode(data []byte, target any) (Lines, error) {
	var document, extra yaml.Node
	stream := yaml.NewDecoder(bytes.NewReader(data))
	if err := stream.Decode(&document); errors.Is(err, io.EOF) {
		return nil, errors.New("the file is empty")
	} else if err != nil {
		return nil, err
	}
	if err := stream.Decode(&extra); !errors.Is(err, io.EOF) && (err != nil || extra.Content[0].Tag != "!!null") {
		return nil, errors.New("the file holds more than one document")
	}
	d := decoder{lines: Lines{}}
	for line := range strings.Lines(strings.TrimPrefix(string(data), "\ufeff")) {
		d.text = append(d.text, []rune(line))
	}
	return d.lines, d.value(document.Content[0], reflect.ValueOf(target).Elem(), "")
}

// DecodeFields fills a flat struct from the fields of a form. A list's field may be repeated.
func DecodeFields(form map[string][]string, target any) error {
	root, fields := &yaml.Node{Kind: yaml.MappingNode}, fieldsOf(reflect.ValueOf(target).Elem())
	for _, name := range slices.Sorted(maps.Keys(form)) {
		value := &yaml.Node{Kind: yaml.SequenceNode}
		for _, text := range form[name] {
			value.Content = append(value.Content, &yaml.Node{Kind: yaml.ScalarNode, Value: text})
		}
		if len(value.Content) == 1 && fields[name].Kind() != reflect.Slice {
			value = value.Content[0]
		}
		root.Content = append(root.Content, &yaml.Node{Kind: yaml.ScalarNode, Value: name}, value)
	}
	d := decoder{lines: Lines{}}
	return d.value(root, reflect.ValueOf(target).Elem(), "")
}

type decoder struct {
	lines    Lines
	text     [][]rune
	expanded int
}

func mistake(node *yaml.Node, path, format string, args ...any) error {
	if path != "" {
		path += ": "
	}
	if node.Line > 0 {
		path = fmt.Sprintf("line %d: %s", node.Line, path)
	}
	return errors.New(path + fmt.Sprintf(format, args...))
}

func join(path, name string) string { return strings.TrimPrefix(path+"."+name, ".") }

func (d *decoder) value(node *yaml.Node, v reflect.Value, path string) error {
	if node.Kind == yaml.AliasNode {
		node = node.Alias
	}
	const perValue = 64
	if d.expanded += perValue + len(path) + len(node.Value); d.expanded > maxExpansion {
		return errors.New("the file is too large once its aliases and names are written out")
	}
	if d.lines[path] == 0 {
		d.lines[path] = node.Line
	}
	if d.negated(node) {
		return mistake(node, path, "YAML drops a leading !, so put the value in quotes")
	}
	// A list that is left blank could mean everything or nothing.
	if node.Tag == "!!null" && (node.Value != "" || v.Kind() != reflect.Slice) {
		return nil
	}
	if v.Kind() == reflect.Pointer {
		v.Set(reflect.New(v.Type().Elem()))
		v = v.Elem()
	}
	if own, ok := v.Addr().Interface().(yaml.Unmarshaler); ok {
		if err := own.UnmarshalYAML(node); err != nil {
			return mistake(node, path, "%v", err)
		}
		return nil
	}
	_, isText := v.Addr().Interface().(encoding.TextUnmarshaler)
	switch {
	case !isText && v.Kind() == reflect.Slice:
		return d.list(node, v, path)
	case !isText && (v.Kind() == reflect.Struct || v.Kind() == reflect.Map):
		return d.mapping(node, v, path)
	case node.Kind != yaml.ScalarNode:
		return mistake(node, path, "expected a single value")
	}
	if err := scalar(node, v); err != nil {
		return mistake(node, path, "%v", err)
	}
	return nil
}

// negated reports whether YAML read the start of a value, such as "! done", as a tag.
func (d *decoder) negated(node *yaml.Node) bool {
	if node.Kind != yaml.ScalarNode || node.Line == 0 || node.Line > len(d.text) {
		return false
	}
	line := d.text[node.Line-1]
	rest := string(line[min(node.Column-1, len(line)):min(node.Column+1, len(line))])
	return strings.HasPrefix(rest, "!") && rest != "!!"
}

func scalar(node *yaml.Node, v reflect.Value) error {
	if text, ok := v.Addr().Interface().(encoding.TextUnmarshaler); ok {
		return text.UnmarshalText([]byte(strings.TrimSpace(node.Value)))
	}
	if v.Kind() == reflect.String {
		v.SetString(node.Value)
		return nil
	}
	if node.Tag == "!!str" && v.Kind() != reflect.Bool {
		// Quoted digits are decimal, whatever zeros lead them.
		if number, err := strconv.ParseInt(strings.TrimSpace(node.Value), 10, 64); err == nil {
			node = &yaml.Node{Kind: yaml.ScalarNode, Value: strconv.FormatInt(number, 10)}
		}
	}
	// The library would cut a fraction off.
	if node.Tag == "!!float" || node.Decode(v.Addr().Interface()) != nil {
		if v.Kind() == reflect.Bool {
			return fmt.Errorf("%q is not true or false", node.Value)
		}
		return fmt.Errorf("%q is not a whole number in range", node.Value)
	}
	return nil
}

func (d *decoder) list(node *yaml.Node, v reflect.Value, path string) error {
	if node.Kind != yaml.SequenceNode {
		return mistake(node, path, "expected a list, such as [a, b]")
	}
	v.Set(reflect.MakeSlice(v.Type(), len(node.Content), len(node.Content)))
	for i, element := range node.Content {
		if err := d.value(element, v.Index(i), join(path, strconv.Itoa(i+1))); err != nil {
			return err
		}
	}
	return nil
}

func (d *decoder) mapping(node *yaml.Node, v reflect.Value, path string) error {
	if node.Kind != yaml.MappingNode {
		return mistake(node, path, "expected fields, such as name: value")
	}
	isMap := v.Kind() == reflect.Map
	if isMap {
		v.Set(reflect.MakeMap(v.Type()))
	}
	seen := map[string]bool{}
	for pair := range slices.Chunk(node.Content, 2) {
		key, name := pair[0], pair[0].Value
		if key.Kind != yaml.ScalarNode {
			return mistake(key, path, "expected a name")
		}
		// It looks indented, and would be read one level too high.
		if key.Style == 0 && strings.HasPrefix(name, "\u00a0") {
			return mistake(key, path, "%q is not indented", name)
		}
		var field reflect.Value
		if isMap {
			field = reflect.New(v.Type().Elem()).Elem()
		} else {
			name = strings.NewReplacer("-", "_", " ", "_").Replace(strings.ToLower(strings.TrimSpace(name)))
			fields := fieldsOf(v)
			if field = fields[name]; !field.IsValid() {
				known := strings.Join(slices.Sorted(maps.Keys(fields)), ", ")
				return mistake(key, path, "unknown field %q; the fields are %s", key.Value, known)
			}
		}
		if seen[name] {
			return mistake(key, path, "%q is given twice", key.Value)
		}
		seen[name] = true
		d.lines[join(path, name)] = key.Line
		if err := d.value(pair[1], field, join(path, name)); err != nil {
			return err
		}
		if isMap {
			v.SetMapIndex(reflect.ValueOf(name), field)
		}
	}
	return nil
}

func fieldsOf(v reflect.Value) map[string]reflect.Value {
	fields := map[string]reflect.Value{}
	for _, field := range reflect.VisibleFields(v.Type()) {
		if name, _, _ := strings.Cut(field.Tag.Get("json"), ","); name != "" {
			fields[name] = v.FieldByIndex(field.Index)
		}
	}
	return fields
}
