package main

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/golang-jwt/jwt/v5"

	"github.com/rankcast/rankcast/cmd/server/servertest"
)

// The secrets of this run's servers.
var adminKey, writeKey, tokenSecret = rand.Text(), rand.Text(), rand.Text() + rand.Text()

// sign returns a token that stays valid for the whole run. Its length depends only on the length of the claims, which
// templates rely on.
func sign(secret string, claims jwt.MapClaims) string {
	claims["exp"] = time.Now().Add(24 * time.Hour).Unix()
	token, _ := jwt.NewWithClaims(jwt.SigningMethodHS256, claims).SignedString([]byte(secret)) // HMAC takes any key
	return token
}

// adminClient sets boards up and checks them. Timed requests use the faster client type.
var adminClient = &http.Client{Transport: &http.Transport{DisableKeepAlives: true}}

// adminCall calls a node with the admin key. A reply may be nil, an io.Writer, or something to decode JSON into.
func adminCall(ctx context.Context, node *servertest.Node, method, path, body string, reply any) error {
	ctx, cancel := context.WithTimeout(ctx, ioTimeout)
	defer cancel()
	if err := fetch(ctx, method, node.URL()+path, adminKey, strings.NewReader(body), reply); err != nil {
		return fmt.Errorf("%w\n%s", err, node.Logs())
	}
	return nil
}

func fetch(ctx context.Context, method, url, bearer string, body io.Reader, reply any) error {
	request, err := http.NewRequestWithContext(ctx, method, url, body)
	if err != nil {
		return err
	}
	request.Header.Set("Authorization", "Bearer "+bearer)
	response, err := adminClient.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if response.StatusCode/100 != 2 {
		text, err := io.ReadAll(response.Body)
		return errors.Join(fmt.Errorf("%s %s: %s: %s", method, url, response.Status, text), err)
	}
	switch reply := reply.(type) {
	case nil:
	case io.Writer:
		_, err = io.Copy(reply, response.Body)
	default:
		err = json.UnmarshalRead(response.Body, reply)
	}
	return err
}

// errTimeout means that pollUntil reached its time limit.
var errTimeout = errors.New("waited too long")

// pollUntil calls done, at growing intervals, until it returns true or an error.
func pollUntil(ctx context.Context, limit time.Duration, done func() (bool, error)) error {
	for start := time.Now(); time.Since(start) < limit; {
		if ok, err := done(); ok || err != nil {
			return err
		}
		if err := sleep(ctx, 5*time.Millisecond+time.Since(start)/50); err != nil {
			return err
		}
	}
	return errTimeout
}

func sleep(ctx context.Context, length time.Duration) error {
	if length <= 0 {
		return nil
	}
	select {
	case <-ctx.Done():
		return context.Cause(ctx)
	case <-time.After(length):
		return nil
	}
}
