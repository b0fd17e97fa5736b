// Package input decodes and validates what clients send. It is strict, and each of its errors names the field at fault.
package input

import (
	"bytes"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/rankcast/rankcast/rank/internal/fault"
)

var rejectUnknown = json.RejectUnknownMembers(true)

// Decode decodes one JSON object into the struct at dst, whose other fields keep their
// values. It refuses unknown and repeated fields, invalid UTF-8 and trailing text. It
// refuses null too, except in the top-level fields that nullable lists, and at the JSON pointers that it lists.
func Decode(data []byte, dst any, nullable ...string) error {
	if kind := jsontext.Value(data).Kind(); kind != '{' {
		return fault.InvalidJSON.New("expected a JSON object, {…}")
	}
	if err := json.Unmarshal(data, dst, rejectUnknown); err != nil {
		return explain(err)
	}
	return refuseNull(data, nullable)
}

// refuseNull refuses a null, which the decoder would read as a zero value.
func refuseNull(data []byte, nullable []string) error {
	if !bytes.Contains(data, []byte("null")) {
		return nil
	}
	dec := jsontext.NewDecoder(bytes.NewBuffer(data))
	for {
		token, err := dec.ReadToken()
		if err != nil {
			return nil //nolint:nilerr // the text is known to be valid, so this is its end
		}
		_, read := dec.StackIndex(dec.StackDepth())
		switch isField := dec.StackDepth() == 1 && read%2 == 1; {
		case isField && slices.Contains(nullable, token.String()):
			_ = dec.SkipValue() // cannot fail on valid text
		case token.Kind() == 'n' && !slices.Contains(nullable, string(dec.StackPointer())):
			return fault.Invalid.New("%s must not be null; give it a value or leave it out", fieldAt(dec.StackPointer()))
		}
	}
}

func explain(err error) error {
	if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		if errors.Is(err, jsontext.ErrDuplicateName) {
			return fault.InvalidJSON.New("field %q is given twice", fieldAt(syntax.JSONPointer))
		}
		return fault.InvalidJSON.New("broken JSON at byte %d: %v", syntax.ByteOffset, syntax.Err)
	}
	semantic, ok := errors.AsType[*json.SemanticError](err)
	if !ok {
		return err
	}
	field := fieldAt(semantic.JSONPointer)
	if errors.Is(err, json.ErrUnknownName) {
		return fault.Invalid.New("unknown field %q; the fields are %s", field, strings.Join(fieldsOf(semantic.GoType), ", "))
	}
	if errors.Is(err, strconv.ErrRange) {
		return fault.Invalid.New("%s is too large a number", field)
	}
	return fault.Invalid.New("%s must be %s", field, expected(semantic.GoType))
}

// fieldAt formats a JSON pointer for an error message, as in windows.0.name.
func fieldAt(pointer jsontext.Pointer) string {
	return fmt.Sprintf("%.100s", strings.Join(slices.Collect(pointer.Tokens()), "."))
}

// FieldsOf returns the JSON names of a struct's fields.
func FieldsOf[T any]() []string { return fieldsOf(reflect.TypeFor[T]()) }

func fieldsOf(object reflect.Type) (names []string) {
	for _, field := range reflect.VisibleFields(object) {
		if name, _, _ := strings.Cut(field.Tag.Get("json"), ","); name != "" && name != "-" {
			names = append(names, name)
		}
	}
	return names
}

func expected(t reflect.Type) string {
	if t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	if described, ok := reflect.Zero(t).Interface().(interface{ Expected() string }); ok {
		return described.Expected()
	}
	switch t.Kind() {
	case reflect.Bool:
		return "true or false"
	case reflect.String:
		return "a string"
	case reflect.Slice:
		return "a list"
	case reflect.Struct, reflect.Map:
		return "an object"
	default:
		return "a whole number"
	}
}
