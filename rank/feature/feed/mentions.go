package feed

import (
	"bytes"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// personalMembers are the members, beside "player", that an erase removes from an object.
var personalMembers = []string{"name", "meta"}

var null = jsontext.Value("null")

// A member is a name and a value of a JSON object.
type member struct {
	name  string
	value jsontext.Value
}

// A mention is an object in an event's data whose "player" is a string.
type mention struct {
	player  string // an id, or in stored data an alias
	members []member
}

// anonymize replaces each player in data with an alias, and moves their personal members to their person.
func (l *logTx) anonymize(data jsontext.Value) (stored jsontext.Value, players []string, mentioned []alias) {
	stored, err := editMentions(data, func(m *mention) {
		a, p := l.aliasOf(m.player)
		players, mentioned = append(players, m.player), append(mentioned, a)
		m.player = string(a)
		for i, field := range m.members {
			if slices.Contains(personalMembers, field.name) {
				if p.Fields == nil {
					p.Fields = map[string]jsontext.Value{}
				}
				p.Fields[field.name], m.members[i].value = field.value, null
			}
		}
		p.Refs++
		l.savePerson(a, p)
	})
	l.note(err)
	return stored, players, mentioned
}

// restore is the inverse of anonymize. An alias that has no person becomes a null player with no personal members.
func restore(stored jsontext.Value, persons map[alias]person) (jsontext.Value, error) {
	return editMentions(stored, func(m *mention) {
		p := persons[alias(m.player)]
		m.player = p.Player
		for i, field := range m.members {
			if slices.Contains(personalMembers, field.name) {
				m.members[i].value = p.Fields[field.name]
			}
		}
	})
}

// editMentions copies a JSON value, and passes each mention to edit. An empty player
// becomes null, and a member with no value is left out. Mentions do not nest.
func editMentions(value jsontext.Value, edit func(*mention)) (jsontext.Value, error) {
	switch value.Kind() {
	case '[':
		var items []jsontext.Value
		err := json.Unmarshal(value, &items)
		for i := 0; err == nil && i < len(items); i++ {
			items[i], err = editMentions(items[i], edit)
		}
		if err != nil {
			return nil, err
		}
		return json.Marshal(items)
	case '{':
		members, err := parseObject(value)
		if err == nil {
			err = editObject(members, edit)
		}
		if err != nil {
			return nil, err
		}
		return formatObject(members)
	default:
		return value, nil
	}
}

func editObject(members []member, edit func(*mention)) (err error) {
	player := slices.IndexFunc(members, func(m member) bool { return m.name == "player" && m.value.Kind() == '"' })
	if player < 0 {
		for i := 0; err == nil && i < len(members); i++ {
			members[i].value, err = editMentions(members[i].value, edit)
		}
		return err
	}
	m := mention{members: members}
	if err = json.Unmarshal(members[player].value, &m.player); err != nil {
		return err
	}
	edit(&m)
	if members[player].value = null; m.player != "" {
		members[player].value, err = json.Marshal(m.player)
	}
	return err
}

func parseObject(value jsontext.Value) (members []member, err error) {
	decoder := jsontext.NewDecoder(bytes.NewBuffer(value))
	_, err = decoder.ReadToken()
	for err == nil && decoder.PeekKind() != '}' {
		var m member
		if err = json.UnmarshalDecode(decoder, &m.name); err == nil {
			err = json.UnmarshalDecode(decoder, &m.value)
		}
		members = append(members, m)
	}
	return members, err
}

func formatObject(members []member) (_ jsontext.Value, err error) {
	text := []byte{'{'}
	for _, m := range members {
		if m.value == nil {
			continue
		}
		if len(text) > 1 {
			text = append(text, ',')
		}
		if text, err = jsontext.AppendQuote(text, m.name); err != nil {
			return nil, err
		}
		text = append(append(text, ':'), m.value...)
	}
	return append(text, '}'), nil
}
