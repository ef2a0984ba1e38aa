package config

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/shopspring/decimal"

	"github.com/reframe/reframe/internal/value"
)

// Has reports whether name has a value that is not empty, or is an asset.
func (c *Config) Has(name string) bool {
	s := c.state()
	if e, err := s.lookup(name); err == nil && (e.credential != nil || !e.value.Blank()) {
		return true
	}
	_, isAsset := s.asset(strings.TrimSpace(name))
	return isAsset
}

// String returns a value as text, with any spaces around it. An empty cell is "".
func (c *Config) String(name string) (string, error) { return get[string](c, name) }

// Int returns a whole number, which may have been typed as text.
func (c *Config) Int(name string) (int, error) { return get[int](c, name) }

// Bool returns TRUE or FALSE, yes or no, 1 or 0. An empty cell is false.
func (c *Config) Bool(name string) (bool, error) { return get[bool](c, name) }

// Duration returns a number of seconds, an Excel time, or text such as 90s.
func (c *Config) Duration(name string) (time.Duration, error) { return get[time.Duration](c, name) }

// Decimal returns a number exactly, as money needs.
func (c *Config) Decimal(name string) (decimal.Decimal, error) { return get[decimal.Decimal](c, name) }

// Path returns a path with this system's separators, whichever were typed.
// A relative path stays relative, to the working folder.
func (c *Config) Path(name string) (string, error) {
	s, err := get[string](c, name)
	return nativePath(s), err
}

// Credential returns a credential asset. Without one it returns the two
// settings <name>_Username and <name>_Password, if both exist.
func (c *Config) Credential(name string) (user, password string, err error) {
	s := c.state()
	e, err := s.lookup(name)
	if err == nil && e.credential != nil {
		return e.credential.Username, e.credential.Password, nil
	}
	user, userErr := c.String(name + "_Username")
	password, passwordErr := c.String(name + "_Password")
	if userErr == nil && passwordErr == nil {
		return user, password, nil
	}
	if err == nil {
		err = e.errorf("it is not a credential; list it on the Assets sheet, and keep the user name and password in an asset")
	}
	return "", "", err
}

func get[T any](c *Config, name string) (T, error) {
	var zero T
	s := c.state()
	e, err := s.lookup(name)
	if err != nil {
		return zero, err
	}
	if e.credential != nil {
		return zero, e.errorf("it is a credential; read it with Credential")
	}
	v, err := decode[T](e.value)
	if err != nil {
		return zero, s.valueError(e, err)
	}
	return v, nil
}

func decode[T any](v value.Value) (T, error) {
	var out T
	err := v.Decode(&out)
	return out, err
}

// valueError says where e was set and what is wrong with its value, without showing a secret.
func (s *state) valueError(e entry, err error) error {
	text := err.Error()
	if cell, ok := errors.AsType[value.CellError](err); ok && cell.Ambiguous {
		text = cell.Advising("Enter it as a true number or date, not as text").Problem
	}
	if len(e.secrets()) > 0 {
		text = "its value, which is secret, is not of the type that the bot asks for"
	}
	return e.errorf("%s", s.redactor.Redact(text))
}

// Decode fills the struct that target points to. A field takes the setting
// named by its col tag, else its json tag, else its name, in any case or
// spacing. It may be a string, number, bool, decimal.Decimal, time.Time,
// time.Duration or Credential. A setting must exist unless the tag says
// `col:",optional"`. The error names every wrong cell.
func (c *Config) Decode(target any) error {
	s := c.state()
	entries := withoutUnset(s.all(), target)
	data := make(value.Data, len(entries))
	for i, e := range entries {
		data[i] = value.Field{Name: e.name, Value: e.value}
		if e.credential != nil {
			data[i].Value = e.credential.nested()
		}
	}
	for _, name := range value.Columns(target) {
		if _, set := data.Get(name); set {
			continue
		}
		if user, password, err := c.Credential(name); err == nil {
			data = append(data, value.Field{Name: name, Value: Credential{user, password}.nested()})
		}
	}
	err := data.Decode(target, value.Origin{})
	var cells value.CellErrors
	if !errors.As(err, &cells) {
		if err == nil {
			restoreSpaces(target, data)
		}
		return err
	}
	errs := make([]error, len(cells))
	for i, cell := range cells {
		errs[i] = s.explain(cell, entries, value.Columns(target))
	}
	return errors.Join(errs...)
}

// withoutUnset drops the framework keys that have no value, where target's field for them is optional. That
// field then keeps the bot's own default, as it must for a bot whose setting has the name of a later release's key.
func withoutUnset(entries []entry, target any) []entry {
	fields, _ := value.RowFields(target) // decoding reports a target that cannot be used
	for _, f := range fields {
		if k := keyNamed(f.Name); k != nil && f.Optional {
			entries = slices.DeleteFunc(entries, func(e entry) bool { return e.key == k && e.isBlank() })
		}
	}
	return entries
}

// nested is c as a value that decodes into a Credential.
func (c Credential) nested() value.Value {
	raw, _ := json.Marshal(c.plain()) // two strings cannot fail
	return value.Value{Kind: value.Nested, Text: string(raw)}
}

// explain words a fault that Decode found in terms of the workbook.
func (s *state) explain(cell value.CellError, entries []entry, wanted []string) error {
	if i := slices.IndexFunc(entries, func(e entry) bool { return value.Origin{}.Cell(e.name) == cell.Where }); i >= 0 {
		cell.Where = ""
		return s.valueError(entries[i], cell)
	}
	for _, name := range wanted {
		if strings.HasPrefix(cell.Problem, "there is no field "+strconv.Quote(name)) {
			if _, err := s.lookup(name); err != nil {
				return err
			}
		}
	}
	return fmt.Errorf("%s: %s", cmp.Or(s.file, "the configuration"), cell.Problem)
}

// restoreSpaces undoes the trimming that suits a row's cells: a log prefix or
// a password may end in a space.
func restoreSpaces(target any, data value.Data) {
	v := reflect.ValueOf(target)
	for v.Kind() == reflect.Pointer {
		v = v.Elem()
	}
	if v.Kind() != reflect.Struct {
		return
	}
	for _, f := range reflect.VisibleFields(v.Type()) {
		col, _, _ := strings.Cut(f.Tag.Get("col"), ",")
		jsonName, _, _ := strings.Cut(f.Tag.Get("json"), ",")
		field, err := v.FieldByIndexErr(f.Index)
		field = reflect.Indirect(field)
		if err != nil || field.Kind() != reflect.String || !field.CanSet() {
			continue
		}
		if v, ok := data.Get(cmp.Or(col, jsonName, f.Name)); ok && strings.TrimSpace(v.Text) == field.String() {
			field.SetString(v.Text)
		}
	}
}
