// Package client calls a running server, for the demo and the subcommands.
package client

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"net/http"

	"github.com/go-json-experiment/json"

	"github.com/rankcast/rankcast/rank"
)

// A Client calls one server as one caller.
type Client struct {
	URL        string // with no trailing slash
	Credential func() string
}

// Call sends body as JSON and decodes the response into reply. Either may be nil. An error from the API is a
// *rank.Error.
func (c *Client) Call(ctx context.Context, method, path string, body, reply any) error {
	var text []byte
	if body != nil {
		var err error
		if text, err = json.Marshal(body); err != nil {
			return err
		}
	}
	answer, err := c.Stream(ctx, method, path, bytes.NewReader(text))
	if err != nil {
		return err
	}
	defer answer.Body.Close()
	if reply == nil {
		_, err = io.Copy(io.Discard, answer.Body)
		return err
	}
	return json.UnmarshalRead(answer.Body, reply)
}

// Stream is Call for bodies of any size and kind. The caller closes the reply's body.
func (c *Client) Stream(ctx context.Context, method, path string, body io.Reader) (*http.Response, error) {
	request, err := http.NewRequestWithContext(ctx, method, c.URL+path, body)
	if err != nil {
		return nil, err
	}
	request.Header.Set("Authorization", "Bearer "+c.Credential())
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return nil, err
	}
	if response.StatusCode < http.StatusMultipleChoices {
		return response, nil
	}
	defer response.Body.Close()
	var refusal struct {
		Error *rank.Error `json:"error"`
	}
	if err = json.UnmarshalRead(response.Body, &refusal); err != nil || refusal.Error == nil {
		return nil, fmt.Errorf("%s answered %q, and not as Rankcast does", c.URL, response.Status)
	}
	return nil, refusal.Error
}
